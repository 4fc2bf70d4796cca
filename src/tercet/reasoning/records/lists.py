"""Which tables are lists of records, and what their columns hold."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tercet.document import Cell, Location, Period, Table
from tercet.language.layout import is_missing, is_total
from tercet.reasoning.headers import dated_header

MOSTLY = 0.8
SAMPLED = 20
"""Cells of a column that tell what it holds."""
MIN_LABELS = 2
"""Columns of words or times. With fewer, a row has one name."""

Kind = Literal["words", "time", "code", "measure"]


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    heading: str
    kind: Kind
    cells: dict[int, Cell]
    """By row. Empty for a measure, whose cells are facts."""
    day_first: bool | None

    @cached_property
    def rows_of(self) -> dict[str, list[int]]:
        """By each text. Case tells no two apart."""
        rows: defaultdict[str, list[int]] = defaultdict(list)
        printed: dict[str, str] = {}
        for row, cell in self.cells.items():
            rows[printed.setdefault(cell.text.casefold(), cell.text)].append(row)
        return dict(rows)

    @cached_property
    def periods(self) -> dict[str, Period | None]:
        return {text: dated_header(text, self.day_first).period for text in self.rows_of}

    @property
    def repeats(self) -> bool:
        return len(self.rows_of) < len(self.cells)


@dataclass(frozen=True, eq=False)
class Records:
    rows: tuple[int, ...]
    """Without totals."""
    columns: tuple[Column, ...]
    location: Location

    def of_kind(self, *kinds: Kind) -> list[Column]:
        return [column for column in self.columns if column.kind in kinds]

    @cached_property
    def key(self) -> Column:
        """The column that names a record."""
        wordy = self.of_kind("words")
        return next((column for column in wordy if not column.repeats), wordy[0])


def records_of(table: Table) -> Records | None:
    headings = [" ".join(table.column_path(column)) for column in range(table.width)]
    is_flat = table.header_rows == 1 and not table.row_parents and all(cell.column_span == 1 for cell in table.cells)
    if not is_flat or table.height < 3 or not all(headings[1:]) or len(set(headings)) < len(headings):
        return None
    kinds = {column: _kind_of(table, column) for column in range(table.width) if column != table.unit_column}
    wordy = [column for column, kind in kinds.items() if kind == "words"]
    if not wordy or sum(kind in ("words", "time") for kind in kinds.values()) < MIN_LABELS:
        return None
    labelling = range(table.header_columns)
    rows = tuple(
        row
        for row, line in enumerate(table.grid[1:], 1)
        if any(_is_filled(cell) for cell in line)
        and not any((cell := line[column]) and is_total(cell.text) for column in labelling)
    )

    def cells(column: int) -> dict[int, Cell]:
        return {row: cell for row in rows if (cell := table.grid[row][column]) and _is_filled(cell)}

    columns = (
        Column(at, headings[at], kind, {} if kind == "measure" else cells(at), table.day_first)
        for at, kind in kinds.items()
    )
    return Records(rows, tuple(columns), table.location) if rows else None


def _kind_of(table: Table, column: int) -> Kind:
    lines = table.grid[1 :: max(table.height // SAMPLED, 1)]
    cells = [cell for line in lines if (cell := line[column]) and _is_filled(cell)]

    def mostly(count: int) -> bool:
        return count >= MOSTLY * len(cells)

    if not cells or mostly(sum(cell.quantity is not None for cell in cells)):
        return "measure"
    if mostly(sum(_is_time(table, cell) for cell in cells)):
        return "time"
    return "words" if 2 * sum(any(map(str.isalpha, cell.text)) for cell in cells) > len(cells) else "code"


def _is_time(table: Table, cell: Cell) -> bool:
    header = dated_header(cell.text, table.day_first)
    return header.period is not None and 2 * len(header.period_text) > len(cell.text)


def _is_filled(cell: Cell | None) -> bool:
    return cell is not None and not is_missing(cell.text)
