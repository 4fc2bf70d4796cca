"""Builds the table of a long CSV file column by column.

`build_table` takes a tenth of a millisecond for a cell, so it gets only a sample of the rows: some from all over, and
every row that may be read otherwise than those. The other rows follow the sample.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from tercet import limits
from tercet.document import Cell, Location, Quantity, Table
from tercet.document.columns import NO_CELL, CellColumns, CodedColumn, Entry, positions_of, style_of
from tercet.language.dates import infer_day_first
from tercet.language.layout import split_part_marker
from tercet.language.text import masked_digits, tidy
from tercet.readers.drafts import CellDraft, ListDraft, TableDraft, leading_space
from tercet.readers.structure.table_units import DITTO, bears_on_unit
from tercet.readers.structure.tables import build_table, quantity_in

FIRST_ROWS, SPREAD_ROWS, LAST_ROWS = 60, 120, 10
MAX_MEASURES = 2000
"""A column with more different labels holds names, and one of those states a unit only in brackets or by a sign."""
ANCHOR = "line "
_PLAIN = {mark: re.compile(rf"-?[0-9]{{1,15}}(?:[{mark}][0-9]{{1,14}})?") for mark in ".,"}
_BRACKET_OR_SIGN = re.compile(r"[(（%]")

Labels = tuple[str, ...] | None
"""Those labels of a row that bear on its unit. None for a row of headers."""


class _Number(NamedTuple):
    """A cell's number, before its row and column give it a unit."""

    value: float
    digits: str
    dress: tuple[str, bool] = ("", False)
    """Its own unit, and whether a percentage follows it in brackets."""


def build_list(draft: TableDraft, decimal_mark: str) -> Table:
    """Gives the table that `build_table` would make of all the rows. The draft must be trimmed."""
    assert draft.whole
    rows = _Rows(draft, draft.whole)
    if table := _from_sample(rows, decimal_mark):
        return table
    limits.CELLS.check(rows.height * len(rows.columns))
    return build_table(rows.draft_of(range(rows.height)), decimal_mark)


class _Rows:
    """All rows of a trimmed draft, whose own cells are only those of its first and last rows."""

    def __init__(self, draft: TableDraft, whole: ListDraft) -> None:
        origins = [(cell, cell.origin) for cell in draft.cells if cell.origin]
        widths = Counter(cell.row for cell in draft.cells)
        # A line with one value, such as a heading, stays where it is when the columns are put in another order.
        places = {field: cell.column for cell, (_, field) in sorted(origins, key=lambda pair: widths[pair[0].row])}
        self._draft, self._raw = draft, [whole.fields[field] for field in sorted(places, key=places.__getitem__)]
        columns = [_tidied(raw) for raw in self._raw]
        within = range(origins[0][1][0], origins[-1][1][0] + 1)
        self._records = [at for at, row in enumerate(zip(*columns, strict=True)) if at in within and any(row)]
        self.columns = [[column[at] for at in self._records] for column in columns]
        self.lines, self.height = [whole.lines[at] for at in self._records], len(self._records)

    def draft_of(self, rows: Iterable[int]) -> TableDraft:
        """Returns the draft of a table that has only these rows."""
        cells = []
        for number, row in enumerate(rows):
            place = Location(anchor=f"{ANCHOR}{self.lines[row]}")
            for at, (column, raw) in enumerate(zip(self.columns, self._raw, strict=True)):
                if column[row]:
                    indent = leading_space(raw[self._records[row]])
                    cells.append(CellDraft(number, at, column[row], indent=indent, location=place))
        return replace(self._draft, cells=cells, whole=None)


def _tidied(texts: Sequence[str]) -> list[str]:
    tidied = {text: tidy(text) for text in set(texts)}
    return [tidied[text] for text in texts]


def _from_sample(rows: _Rows, decimal_mark: str) -> Table | None:
    """None if the sample shows that the rows are no plain list, as where some are parts of others."""
    chosen = set(_from_all_over(rows))
    first = build_table(rows.draft_of(sorted(chosen)), decimal_mark)
    if first.unit_column and any(map(DITTO.fullmatch, set(rows.columns[first.unit_column]))):
        return None
    labels = _unit_labels(rows, first)
    columns = [
        _Column(texts, labels, decimal_mark if at >= first.header_columns else None)
        for at, texts in enumerate(rows.columns)
    ]
    chosen.update(_unusual(rows, first), *(column.telling_rows() for column in columns))
    sample = sorted(_with_rows_above(chosen, rows.columns[: first.header_columns - 1]))
    table = build_table(rows.draft_of(sample), decimal_mark) if 2 * len(sample) < rows.height else None
    if table is None or table.row_parents:
        return None
    known = {(sample[cell.row], cell.column): cell.model_copy(update={"row": sample[cell.row]}) for cell in table.cells}
    merged = tuple(cell for cell in known.values() if cell.row_span * cell.column_span > 1)
    coded = tuple(column.coded(at, known, merged) for at, column in enumerate(columns))
    cells = CellColumns(coded, (ANCHOR,) * len(coded), tuple(rows.lines), merged)
    if any(cells.at(*position) != cell for position, cell in known.items()):
        return None
    day_first = infer_day_first(text for column in coded for text in column.texts)[0]
    return table.with_cells(cells).model_copy(update={"day_first": day_first})


def _from_all_over(rows: _Rows) -> Iterator[int]:
    yield from range(min(FIRST_ROWS, rows.height))
    yield from range(max(0, rows.height - LAST_ROWS), rows.height)
    yield from range(0, rows.height, rows.height // SPREAD_ROWS + 1)
    for column in rows.columns:  # A column that is mostly empty must still show what it holds.
        filled = [row for row, text in enumerate(column) if text]
        yield from filled[:: len(filled) // LAST_ROWS + 1]


def _unusual(rows: _Rows, table: Table) -> Iterator[int]:
    """Rows that may head others, be part of another, or take their label from the row above."""
    count, above = table.header_columns, None
    parts = {text for text in set(rows.columns[0]) if split_part_marker(text)[0]}
    for row, texts in enumerate(zip(*rows.columns, strict=True)):
        if texts[0] in parts or ("" in texts and (texts.count("") == len(texts) - 1 or not any(texts[:count]))):
            yield from range(max(0, row - 1), min(row + 2, rows.height))
        elif above and "" in texts[: count - 1]:
            lefts = zip(texts[: texts.index("")], above, strict=False)
            yield from [row] if all(upper in ("", own) for own, upper in lefts) else []
        above = texts


def _with_rows_above(chosen: set[int], labels: Sequence[Sequence[str]]) -> set[int]:
    """A blank label takes the one above it, which must be the same in the sample as in the file."""
    for row in sorted(chosen):
        while row and row - 1 not in chosen and not all(column[row] for column in labels):
            chosen.add(row := row - 1)
    return chosen


def _unit_labels(rows: _Rows, table: Table) -> list[Labels]:
    stating = []
    for at, column in enumerate(rows.columns):
        if at == table.unit_column:
            stating.append(column)
        elif at < table.header_columns:
            texts = set(column[table.header_rows :])
            likely = texts if len(texts) <= MAX_MEASURES else filter(_BRACKET_OR_SIGN.search, texts)
            if telling := set(filter(bears_on_unit, likely)):
                stating.append([text if text in telling else "" for text in column])
    labels: list[Labels] = list(zip(*stating, strict=True)) if stating else [()] * rows.height
    labels[: table.header_rows] = [None] * table.header_rows
    return labels


class _Column:
    def __init__(self, texts: Sequence[str], labels: Sequence[Labels], decimal_mark: str | None) -> None:
        """A column of labels, which holds no numbers, has no `decimal_mark`."""
        found: dict[tuple[str, Labels], int] = {}
        self._codes = [
            found.setdefault(key, len(found)) if key[0] else NO_CELL for key in zip(texts, labels, strict=True)
        ]
        self._keys = list(found)
        parse = _Parser(decimal_mark).number if decimal_mark else None
        self._numbers = [parse(text) if parse and own is not None else None for text, own in found]
        self._examples: dict[object, int] = {}
        """The first row of each kind of number. Numbers of a kind get the same unit."""
        for row, code in enumerate(self._codes if parse else ()):
            if code != NO_CELL and (number := self._numbers[code]):
                self._examples.setdefault((self._keys[code][1], number.dress), row)

    def telling_rows(self) -> list[int]:
        """Returns a row for each kind of number, and that of the largest, which may show that none is a percentage."""
        sizes = {code: abs(number.value) for code, number in enumerate(self._numbers) if number}
        return [*self._examples.values(), self._codes.index(max(sizes, key=sizes.__getitem__))] if sizes else []

    def coded(self, at: int, known: dict[tuple[int, int], Cell], merged: Iterable[Cell]) -> CodedColumn:
        """`known` has the cells of the sample, by their positions in the whole table."""
        styles: dict[object, Quantity | None] = {}
        for kind, row in self._examples.items():
            quantity = cell.quantity if (cell := known.get((row, at))) else None
            styles[kind] = quantity and style_of(quantity)
        entries: list[Entry] = [
            (text, number.value, number.digits, "", style)
            if number and (style := styles[labels, number.dress])
            else (text, None, text, "", None)
            for (text, labels), number in zip(self._keys, self._numbers, strict=True)
        ]
        for cell in merged:
            if rows := [row for row, column in positions_of(cell) if column == at]:
                self._codes[rows[0] : rows[-1] + 1] = [len(entries)] * len(rows)
                entries.append((cell.text, None, cell.text, "", None))
        return CodedColumn.of_entries(self._codes, entries)


class _Parser:
    def __init__(self, decimal_mark: str) -> None:
        self._mark = decimal_mark
        self._may_be_number = cache(lambda masked: quantity_in(masked, decimal_mark) is not None)

    def number(self, text: str) -> _Number | None:
        if _PLAIN[self._mark].fullmatch(text):
            return _Number(float(text.replace(",", ".")), text)
        # Codes and timestamps all differ, but in their digits alone.
        if not any(map(str.isdigit, text)) or not self._may_be_number(masked_digits(text)):
            return None
        quantity = quantity_in(text, self._mark)
        return _Number(quantity.value, quantity.text, (quantity.unit, text.endswith("%)"))) if quantity else None
