"""Makes a fact of each cell.

Its labels are its row's and column's headers and, since those may be misjudged, its neighbours.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from tercet.document import Cell, Table
from tercet.facts.excerpts import TableExcerpt
from tercet.facts.fact import Fact, FamilyKind, Label, Membership, Origin, Tie
from tercet.facts.header_roles import meaning_of, spaced_unit, with_implied_unit
from tercet.facts.headers import Header, dated_header, read_header
from tercet.facts.record_tables import records_of
from tercet.facts.summed_rows import summed_row
from tercet.language.layout import is_missing, is_total

MAX_ROWS_ACROSS = 200
"""A longer table is a list of records: its rows are compared, not the cells within one."""
MIN_NUMBERS = 8
MAX_BLANKS = 200
MAX_COLUMN_WORDS = 30
"""Rows. A short table may be laid on its side, so that a cell is named by others in its column."""
_PART_NUMBER = re.compile(r"[（(](?:[一二三四五六七八九十\d]|续|cont[^)]*)[)）]$")


@dataclass(frozen=True)
class _Row:
    index: int
    cells: list[Cell]
    """Those that label it."""
    own: tuple[Header, ...]
    parents: tuple[Header, ...]
    name: str

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        own = [Label(h.name, Tie.NAME if h.name == self.name else Tie.GROUP) for h in reversed(self.own)]
        return *own, *(Label(header.name, Tie.GROUP) for header in reversed(self.parents))

    @cached_property
    def printed(self) -> str:
        return " / ".join(header.name for header in (*self.parents, *self.own) if header.name)


def table_facts(table: Table, origin: Origin, context: tuple[Label, ...]) -> Iterator[Fact]:
    facts = (fact for own in _panels(table) for fact in _Panel(table, origin, context, *own).facts())
    records = table.records if isinstance(table, TableExcerpt) else records_of(table)
    yield from (replace(first, records=records) for first in islice(facts, 1))
    yield from facts


class _Panel:
    def __init__(
        self, table: Table, origin: Origin, context: tuple[Label, ...], labelling: list[int], columns: list[int]
    ) -> None:
        self._table, self._origin, self._labelling, self._columns = table, origin, labelling, columns
        self._caption, self._paths = read_header(table.caption), _column_headers(table)
        self._key = _key_column(table, labelling)
        self._first_paths = tuple(self._paths)
        cells = (
            {cell for row in table.body_rows for cell in table.grid[row] if cell}
            if isinstance(table, TableExcerpt)
            else table.cells
        )
        data = [cell for cell in cells if cell.row >= table.header_rows and cell.column >= table.header_columns]
        # Above a field of numbers the headers are surely headers. In a form, they may be answers.
        self._is_numeric = sum(cell.quantity is not None for cell in data) > max(MIN_NUMBERS, len(data) / 2)
        self._headings = [" / ".join(table.column_path(column)) for column in range(table.width)]
        body = table.body_rows
        # Parts of one list, side by side or in tables （一） and （二）, make one family.
        self._list = (origin.document, table.report, table.number, _PART_NUMBER.sub("", table.caption) or table.id)
        totals = [row for row in body if any(map(is_total, table.row_path(row)[-1:]))]
        self._summed_row = None if totals else summed_row(table, columns)
        self._total_row = totals[0] if len(totals) == 1 else self._summed_row
        corner = [name for column in labelling for name in table.column_path(column)]
        # Without a caption, the first row of a breakdown tends to say what the table is about.
        first_row = table.row_path(body[0]) if body and table.row_parents and not table.caption else ()
        self._shared = (*(Label(text, Tie.TITLE) for text in (self._caption.name, *corner, *first_row)), *context)
        short = table.grid if table.height <= MAX_COLUMN_WORDS else ()
        self._column_words = {
            column: " | ".join(dict.fromkeys(_words(line[column]) for line in short)).strip(" |")
            for column in (*labelling, *columns)
        }

    def facts(self) -> Iterator[Fact]:
        table = self._table
        for index in (*range(table.header_rows), *table.body_rows):
            line, row = table.grid[index], self._row(index)
            cells = [cell for column in (*self._labelling, *self._columns) if (cell := line[column])]
            around = " | ".join(cell.text for cell in cells)
            labelling = {cell.column for cell in row.cells}
            wordy = [cell for cell in cells if cell.column not in labelling and _words(cell)]
            for cell in {cell.column: cell for cell in cells}.values():
                is_header = index < table.header_rows or cell.column in labelling
                listed = is_header and index >= table.header_rows and table.height > MAX_ROWS_ACROSS
                heads = self._is_numeric and (index < table.header_rows or not any(c.quantity for c in cells))
                if heads and index >= table.header_rows and not row.cells and cell.column_span > 1:
                    self._head_anew(cell)
                if not (
                    is_missing(cell.text)
                    or listed
                    or (is_header and cell.row != index)
                    or (heads and (is_header or not row.cells))
                ):
                    yield self._fact(cell, row, wordy, around, is_header)

    @cached_property
    def _blanks(self) -> tuple[tuple[str, str], ...]:
        table, headings = self._table, set(self._table.row_parents.values())
        empty = (
            (self._row(row).name, self._headings[column] if len(self._columns) > 1 else "")
            for row in table.body_rows
            for column in self._columns
            if row not in headings and ((cell := table.grid[row][column]) is None or is_missing(cell.text))
        )
        return tuple(islice(empty, MAX_BLANKS))

    def _head_anew(self, band: Cell) -> None:
        """A merged cell in the body, such as "number" after "percent", takes the place of the merged one above it."""
        for column in range(band.column, band.column + band.column_span):
            last = self._table.grid[self._table.header_rows - 1][column]
            kept = self._first_paths[column][: -1 if last and last.column_span > 1 else None]
            self._paths[column] = (*kept, read_header(band.text))

    def _row(self, index: int) -> _Row:
        line = self._table.grid[index]
        cells = [cell for column in self._labelling if (cell := line[column])]
        if all(cell.text.isdecimal() and not read_header(cell.text).period for cell in cells):
            # A row that opens with a serial number is named by its words, wherever they stand.
            cells += [cell for column in self._columns if (cell := line[column]) and _words(cell)][:1]
        own = tuple(dated_header(cell.text, self._table.day_first) for cell in cells)
        above = self._table.row_path(index)[: -len(own) or None] if self._labelling[:1] == [0] else ()
        # Of several labels in a row, such as a code and a name, any one identifies it.
        names = [header.name for header in own if header.names_something] or [header.name for header in own]
        key = next((h.name for h, cell in zip(own, cells, strict=True) if cell.column == self._key and h.name), "")
        return _Row(index, cells, own, tuple(map(read_header, above)), key or (names[-1] if names else ""))

    def _fact(self, cell: Cell, row: _Row, wordy: Sequence[Cell], around: str, is_header: bool) -> Fact:
        table, column = self._table, cell.column
        itself = read_header(cell.text).name if is_header else None
        path = tuple(header for header in self._paths[column] if header.name != itself)
        dated = any(header.period for header in row.own) or not any(header.names_something for header in row.own)
        # All rows whose labels only name something mean the same, so their cells share one cached meaning.
        beside = (*reversed(row.own), *reversed(row.parents)) if dated else (replace(row.own[-1], name=""),)
        beside += () if dated else tuple(header for header in row.parents if header.period)
        unit = cell.quantity.unit if cell.quantity else ""
        meaning = meaning_of((*reversed(path), *beside), self._caption, self._origin.report_period, unit, False)
        heading = self._headings[column]
        whole_row = table.row_parents.get(row.index, self._total_row)
        return Fact(
            id=table.cell_id(cell),
            origin=self._origin,
            text=f"{' / '.join(filter(None, (row.printed, heading)))}: {cell.text}{_unit_beside(cell, heading)}",
            location=cell.location or table.location,
            labels=(
                *(label for label in row.labels if label.text != itself),
                *_column_labels(path),
                *self._shared,
                *self._neighbours(cell, row, wordy, around),
            ),
            quantity=cell.quantity and with_implied_unit(cell.quantity, meaning),
            words="" if cell.quantity else cell.text,
            confidence=cell.confidence,
            image_box=cell.image_box,
            mark=f"row {row.printed}" + (f", column {heading}" if heading else ""),
            context=around,
            whole=f"{table.id}.r{whole_row}c{column}" if whole_row not in (None, row.index) else "",
            memberships=tuple(self._memberships(row, path, heading)) if row.index >= table.header_rows else (),
            partial_families=table.partial_families(row.index) if isinstance(table, TableExcerpt) else frozenset(),
            is_example=isinstance(table, TableExcerpt) and row.index in table.examples,
            place=(row.index, column),
            blanks=self._blanks,
            is_header=is_header,
            **vars(meaning),
        )

    def _neighbours(self, cell: Cell, row: _Row, wordy: Sequence[Cell], around: str) -> Iterator[Label]:
        grid = self._table.grid
        yield Label(cell.quantity.unit, Tie.UNIT) if cell.quantity else Label(cell.text, Tie.SELF)
        yield from (Label(other.text, Tie.NEARBY) for other in wordy if other is not cell)
        if len(grid) <= MAX_ROWS_ACROSS:
            yield Label(around, Tie.LINE)
            yield Label(self._column_words.get(cell.column, ""), Tie.DISTANT)
            yield Label(_words(grid[row.index][cell.column - 1]) if cell.column else "", Tie.BEFORE)
            yield Label(_words(grid[cell.row - 1][cell.column]) if cell.row else "", Tie.ABOVE)

    def _memberships(self, row: _Row, path: Sequence[Header], heading: str) -> Iterator[Membership]:
        table = self._table
        column = (*self._list, heading, tuple(header.name for header in path))
        parent, parents = table.row_parents.get(row.index), table.row_parents
        heads_table = (
            row.index == table.header_rows
            and parents.get(row.index + 1) == row.index
            and table.height - table.header_rows - len(parents) <= 2 < len(parents)
        )
        names = tuple(header.name for header in (*row.parents, *row.own))
        if row.name and not is_total(row.name) and not heads_table and row.index != self._summed_row:
            yield Membership((*column, parent), row.name, "siblings")
            if parents:
                yield Membership((*column, "all"), row.name, "all")
        if table.height <= MAX_ROWS_ACROSS:
            yield from _varying(names, column, "cousins") if row.index != self._summed_row else ()
            yield from _varying([header.name for header in path], (self._origin, row.index, *names), "across")


def _varying(names: Sequence[str], rest: tuple[object, ...], kind: FamilyKind) -> Iterator[Membership]:
    """For each level of a path: the family in which only that level differs."""
    for level, name in enumerate(names):
        if name and not is_total(name):
            yield Membership((*rest, tuple(names[:level]), tuple(names[level + 1 :])), name, kind)


def _key_column(table: Table, labelling: Sequence[int]) -> int | None:
    """Of several columns of labels, the first whose words tell all rows apart: the plant, not its manager."""
    for column in labelling if len(labelling) > 1 else ():
        texts = [cell.text if (cell := table.cell_at(row, column)) else "" for row in table.body_rows]
        if len(set(texts)) == len(texts) and all(any(map(str.isalpha, text)) for text in texts):
            return column
    return None


def _words(cell: Cell | None) -> str:
    return cell.text if cell and not cell.quantity and not is_missing(cell.text) else ""


def _column_labels(path: Sequence[Header]) -> Iterator[Label]:
    named = [header for header in reversed(path) if header.name]
    return (Label(h.name, Tie.SERIES_GROUP if at or h.borrowed else Tie.SERIES) for at, h in enumerate(named))


def _panels(table: Table) -> list[tuple[list[int], list[int]]]:
    """Each list's label columns and value columns. A long list is often set as two, side by side."""
    first = table.column_path(0)
    starts = [0] + [
        column
        for column in range(table.header_columns + 1, table.width)
        if first and table.column_path(column) == first
    ]
    panels = []
    for start, end in zip(starts, [*starts[1:], table.width], strict=True):
        columns = [column for column in range(start, end) if column != table.unit_column]
        labelling = [column for column in columns if column < start + table.header_columns]
        panels.append((labelling, [column for column in columns if column not in labelling]))
    return panels


def _column_headers(table: Table) -> list[tuple[Header, ...]]:
    """A column headed only "growth" or "share" speaks of the column before it."""
    paths: list[tuple[Header, ...]] = []
    for column in range(table.width):
        path = tuple(dated_header(text, table.day_first) for text in table.column_path(column))
        derived = path and (path[-1].moves or path[-1].is_share) and not path[-1].names_something
        before = paths[-1] if column > table.header_columns else ()
        if derived and column > table.header_columns + 1 and _is_later(paths[-2], before):
            before = paths[-2]
        if derived and before and before[: len(path) - 1] == path[:-1]:
            path = (
                *(replace(header, moves=False, is_share=False, baseline=None, borrowed=True) for header in before),
                path[-1],
            )
        paths.append(path)
    return paths


def _is_later(path: Sequence[Header], other: Sequence[Header]) -> bool:
    """A change that is printed after "2024" and "2023" is that of 2024."""
    years = [[own.period.year for own in each if own.period and own.period.year] for each in (path, other)]
    return all(years) and years[0] > years[1] and len(path) == len(other) and not (path[-1].moves or path[-1].is_share)


def _unit_beside(cell: Cell, heading: str) -> str:
    unit = cell.quantity.unit if cell.quantity else ""
    unit = unit[1:].strip() if unit[:1] in cell.text else unit
    return "" if unit in cell.text or unit in heading else spaced_unit(unit)
