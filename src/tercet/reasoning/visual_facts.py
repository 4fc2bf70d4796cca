"""Facts from tables and charts. A cell has its row's and column's headers; a mark, its category and series."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from tercet.document import Cell, Chart, Period, Quantity, Table
from tercet.language.layout import is_missing, is_total, split_caption_subjects
from tercet.language.numbers import with_unit
from tercet.language.units import PERCENT
from tercet.reasoning.facts import (
    CONTEXT,
    DISTANT,
    OWN,
    PARENT,
    Baseline,
    Fact,
    Label,
    Membership,
    Origin,
    Role,
)
from tercet.reasoning.headers import Header, join_periods, read_header, role_of, unit_kind

MAX_ROWS_ACROSS = 200
"""A longer table is a list of records: its rows are compared, not the cells within one."""
_PART_NUMBER = re.compile(r"[（(](?:[一二三四五六七八九十\d]|续|cont[^)]*)[)）]$")


@dataclass(frozen=True)
class _Meaning:
    period: Period | None
    period_text: str
    role: Role
    baseline: Baseline | None
    base_period: Period | None
    neutral: float | None


def table_facts(table: Table, origin: Origin, context: tuple[Label, ...]) -> Iterator[Fact]:
    caption = read_header(table.caption)
    paths = _column_headers(table)
    # Parts of one list, side by side or in tables （一） and （二）, make one family.
    whole = (origin.document, table.report, table.number, _PART_NUMBER.sub("", table.caption) or table.id)
    totals = [row for row in range(table.header_rows, table.height) if any(map(is_total, table.row_path(row)[-1:]))]
    for labelling, columns in _panels(table):
        corner = tuple(Label(name, CONTEXT) for column in labelling for name in table.column_path(column))
        # Without a caption, the first row tends to say what the table is about.
        first_row = table.row_path(table.header_rows) if not table.caption and table.header_rows < table.height else ()
        shared = (Label(caption.name, CONTEXT), *corner, *(Label(name, CONTEXT) for name in first_row), *context)
        for row in range(table.header_rows, table.height):
            yield from _row_facts(
                table,
                origin,
                row,
                labelling,
                {column: paths[column] for column in columns},
                caption,
                shared,
                whole,
                totals[0] if len(totals) == 1 else None,
            )


def chart_facts(chart: Chart, origin: Origin, context: tuple[Label, ...]) -> Iterator[Fact]:
    caption = read_header(chart.caption)
    subject = split_caption_subjects(chart.caption)[0]
    categories = _dated_categories(chart.categories)
    named = [header for series in chart.series if (header := read_header(series.name)).names_something]
    for index, series in enumerate(chart.series):
        header = read_header(series.name)
        # "Growth" beside one series of bars is the growth of those.
        name = (
            header.name
            if header.names_something
            else f"{named[0].name if len(named) == 1 else subject} {header.name}".strip()
        )
        values = ", ".join(f"{chart.categories[mark.category]} {mark.quantity.text}" for mark in series.marks)
        for mark in series.marks:
            category, printed = categories[mark.category], chart.categories[mark.category]
            meaning = _meaning(
                (category, header), caption, origin.report_period, mark.quantity.unit, series.shape == "slice"
            )
            labels = (
                Label(category.name, OWN),
                Label(name, OWN if named or not category.names_something else PARENT),
                Label(caption.name, CONTEXT),
                Label(mark.colour or series.colour, DISTANT),
                *context,
            )
            memberships = []
            if category.names_something and not is_total(category.name):
                memberships.append(Membership((origin, index), printed, "siblings"))
            if header.names_something:
                memberships.append(Membership((origin, "at", mark.category), header.name, "across"))
            quantity = _with_implied_unit(mark.quantity, meaning)
            yield Fact(
                id=chart.mark_id(index, mark),
                origin=origin,
                text=f"{' / '.join(filter(None, (name, printed)))}: {quantity.text}{_spaced(quantity.unit)}",
                location=chart.location,
                labels=labels,
                quantity=quantity,
                reading=mark.reading,
                bound=mark.bound,
                confidence=mark.confidence,
                image_box=mark.image_box,
                mark=f"{'point' if series.shape == 'line' else series.shape} {printed}",
                context=values,
                memberships=tuple(memberships),
                **vars(meaning),
            )


def _row_facts(
    table: Table,
    origin: Origin,
    row: int,
    labelling: Sequence[int],
    paths: dict[int, tuple[Header, ...]],
    caption: Header,
    shared: tuple[Label, ...],
    whole: tuple[object, ...],
    total_row: int | None,
) -> Iterator[Fact]:
    line = table.grid[row]
    cells = [cell for column in labelling if (cell := line[column])]
    if all(cell.text.isdecimal() and not read_header(cell.text).period for cell in cells):
        # A row that opens with a serial number is named by its words, wherever they stand.
        cells += [
            cell for column in paths if (cell := line[column]) and not cell.quantity and not is_missing(cell.text)
        ][:1]
    own = tuple(read_header(cell.text) for cell in cells)
    parents = tuple(map(read_header, table.row_path(row)[: -len(own) or None])) if labelling[0] == 0 else ()
    # Of several labels in a row, such as a code and a name, any one identifies it.
    name = next((header.name for header in reversed(own) if header.names_something), "")
    labels = (
        *(Label(header.name, OWN if header.name == name else PARENT) for header in own),
        *(Label(header.name, PARENT) for header in parents),
    )
    printed = " / ".join(header.name for header in (*parents, *own) if header.name)
    around = " | ".join(cell.text for column in (*labelling, *paths) if (cell := line[column]))
    whole_row = table.row_parents.get(row, total_row)
    for column, path in paths.items():
        cell = line[column]
        if cell is None or is_missing(cell.text) or cell in cells or cell.column != column:
            continue
        meaning = _meaning(
            (*reversed(path), *reversed(own), *reversed(parents))
            if _dated(own) or not name
            else (*reversed(path), _undated(own[-1])),
            caption,
            origin.report_period,
            cell.quantity.unit if cell.quantity else "",
            False,
        )
        names = tuple(header.name for header in path if header.names_something)
        heading = " / ".join(table.column_path(column))
        yield Fact(
            id=table.cell_id(cell),
            origin=origin,
            text=f"{' / '.join(filter(None, (printed, heading)))}: {cell.text}{_unit_beside(cell, heading)}",
            location=cell.location or table.location,
            labels=(*labels, *(Label(header.name, PARENT if header.borrowed else OWN) for header in path), *shared),
            quantity=cell.quantity and _with_implied_unit(cell.quantity, meaning),
            words="" if cell.quantity else cell.text,
            confidence=cell.confidence,
            image_box=cell.image_box,
            mark=f"row {printed}" + (f", column {heading}" if heading else ""),
            context=around,
            whole=f"{table.id}.r{whole_row}c{column}" if whole_row not in (None, row) else "",
            memberships=_memberships(table, row, name, names, (*whole, heading, names)) if cell.quantity else (),
            **vars(meaning),
        )


def _memberships(
    table: Table, row: int, name: str, names: tuple[str, ...], column: tuple[object, ...]
) -> tuple[Membership, ...]:
    found = []
    parent = table.row_parents.get(row)
    heads_table = (
        row == table.header_rows and table.row_parents.get(row + 1) == row and len(table.row_parents) > table.height / 2
    )
    if name and not is_total(name) and not (heads_table and parent is None and _only_root(table)):
        found.append(Membership((*column, parent), name, "siblings"))
        if table.row_parents:
            found.append(Membership((*column, "all"), name, "all"))
    for level, varying in enumerate(names if table.height <= MAX_ROWS_ACROSS else ()):
        if not is_total(varying):
            found.append(Membership((column[0], table.id, row, names[:level], names[level + 1 :]), varying, "across"))
    return tuple(found)


def _only_root(table: Table) -> bool:
    return table.height - table.header_rows - len(table.row_parents) <= 2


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
        path = tuple(map(read_header, table.column_path(column)))
        derived = path and (path[-1].moves or path[-1].is_share) and not path[-1].names_something
        before = paths[-1] if column > table.header_columns else ()
        if derived and before and before[: len(path) - 1] == path[:-1]:
            path = (
                *(replace(header, moves=False, is_share=False, baseline=None, borrowed=True) for header in before),
                path[-1],
            )
        paths.append(path)
    return paths


def _dated(headers: Sequence[Header]) -> bool:
    return any(header.period for header in headers)


def _undated(header: Header) -> Header:
    """All rows whose labels only name something mean the same, so their cells share one cached meaning."""
    return replace(header, name="")


def _dated_categories(categories: Sequence[str]) -> list[Header]:
    """Months take the year last printed before them."""
    headers: list[Header] = []
    year = None
    for header in map(read_header, categories):
        year = header.period.year or year if header.period else year
        if header.period and header.period.month and year:
            header = replace(header, period=header.period.model_copy(update={"year": year}))
        headers.append(header)
    return headers


@lru_cache(maxsize=4096)
def _meaning(
    headers: tuple[Header, ...], caption: Header, report: Period | None, unit: str, is_slice: bool
) -> _Meaning:
    """`headers` are innermost first. The caption speaks only where they are silent."""
    quantity = Quantity(value=0, text="", unit=unit)
    relative = unit_kind(quantity) in ("", PERCENT)
    index = next((header for header in (*headers, caption) if header.is_index), None)
    is_share = is_slice or any(header.is_share for header in headers)
    compared = any(header.moves or (header.baseline and relative and not header.year_offset) for header in headers)
    if unit_kind(quantity) == PERCENT and not is_share and not compared:
        is_share, compared = caption.is_share, caption.moves and not caption.is_share
    moves = compared and not (index and unit_kind(quantity) != PERCENT)
    role = role_of(quantity, moves, is_share)
    dated = [header for header in headers if header.period]
    baseline = next((header.baseline for header in (*headers, caption) if header.baseline), None)
    period = join_periods([*(header.period for header in dated), caption.period, report])
    if period and period.year and not moves and any(header.year_offset for header in headers):
        period = period.model_copy(update={"year": period.year + min(header.year_offset for header in headers)})
    return _Meaning(
        period=period,
        period_text=" ".join(dict.fromkeys(header.period_text for header in reversed(dated))),
        role=role,
        baseline=baseline if moves or index else None,
        base_period=index.base_period if index else None,
        neutral=0 if role in ("growth", "change") else 100 if index else None,
    )


def _with_implied_unit(quantity: Quantity, meaning: _Meaning) -> Quantity:
    return with_unit(quantity, "%") if meaning.role == "growth" else quantity


def _spaced(unit: str) -> str:
    return f" {unit}" if unit[:1].isascii() and unit[:1].isalpha() else unit


def _unit_beside(cell: Cell, heading: str) -> str:
    unit = cell.quantity.unit if cell.quantity else ""
    return "" if unit in cell.text or unit in heading else _spaced(unit)
