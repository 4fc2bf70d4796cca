"""A table's cells, kept by column. A long table takes little memory so, and makes a `Cell` only on demand."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import overload

from tercet.document.cell import Cell
from tercet.document.values import Location, Quantity

LONG_TABLE = 1000
"""Rows. A table of more is kept in columns, and a question looks at an excerpt of it."""
NO_CELL = -1
_NUMBERED = re.compile(r"(.*?)([1-9]\d*)")

Row = tuple[Cell | None, ...]
Entry = tuple[str, float | None, str, str, Quantity | None]
"""A cell's text, and of its quantity the value, the digits, what is shown and the style."""


@dataclass(frozen=True)
class CodedColumn:
    """What the cells of one column hold. Cells that hold the same share an entry."""

    codes: tuple[int, ...]
    """The entry of each row, or `NO_CELL`. A merged cell stands in all of its rows."""
    texts: tuple[str, ...]
    values: tuple[float | None, ...]
    """For each entry: its quantity's value, or None if it has no quantity."""
    digits: dict[int, str]
    """The quantity's text, for the entries where that is not the cell's."""
    shown: dict[int, str]
    styles: tuple[Quantity | None, ...]
    """The different units and scales, each as a quantity without a number."""
    style_codes: tuple[int, ...]
    """The style of each entry."""

    @classmethod
    def of_entries(cls, codes: Iterable[int], entries: Sequence[Entry]) -> "CodedColumn":
        texts, values, digits, shown, own_styles = zip(*entries, strict=True) if entries else [()] * 5
        # A quantity is slow to hash, and most entries share the very same one.
        by_identity = {id(style): style for style in own_styles}
        styles = tuple(dict.fromkeys(by_identity.values()))
        style_codes = {key: styles.index(style) for key, style in by_identity.items()}
        return cls(
            codes=tuple(codes),
            texts=texts,
            values=values,
            digits={code: own for code, own in enumerate(digits) if own != texts[code]},
            shown={code: own for code, own in enumerate(shown) if own},
            styles=styles,
            style_codes=tuple(style_codes[id(style)] for style in own_styles),
        )

    @classmethod
    def of_cells(cls, cells: Iterable[Cell | None]) -> "CodedColumn":
        found: dict[tuple[str, Quantity | None], int] = {}
        codes = [found.setdefault((cell.text, cell.quantity), len(found)) if cell else NO_CELL for cell in cells]
        entries = [
            (text, number.value, number.text, number.shown, style_of(number))
            if number
            else (text, None, text, "", None)
            for text, number in found
        ]
        return cls.of_entries(codes, entries)

    def quantity(self, code: int) -> Quantity | None:
        if (style := self.styles[self.style_codes[code]]) is None:
            return None
        digits = self.digits.get(code, self.texts[code])
        return style.model_copy(update={"value": self.values[code], "text": digits, "shown": self.shown.get(code, "")})

    def numbers(self) -> Iterator[tuple[str, float, Quantity]]:
        """Yields the digits, the value and the style of each entry that has a quantity."""
        for code, value in enumerate(self.values):
            if value is not None and (style := self.styles[self.style_codes[code]]):
                yield self.digits.get(code, self.texts[code]), value, style

    def words(self) -> Iterator[str]:
        """Yields the text of each entry that has no quantity."""
        return (text for text, value in zip(self.texts, self.values, strict=True) if value is None)


def style_of(quantity: Quantity) -> Quantity:
    """Returns the quantity without its number."""
    return quantity.model_copy(update={"value": 0.0, "text": "", "shown": ""})


@dataclass(frozen=True, eq=False, repr=False)
class CellColumns(Sequence[Cell]):
    """The cells of a long table, in reading order."""

    columns: tuple[CodedColumn, ...]
    anchors: tuple[str | None, ...]
    """For each column, how its cells' anchors begin: `line `, `Sheet1!B`. None if its cells have no location."""
    lines: tuple[int, ...]
    """For each row, the number that its anchors end in."""
    merged: tuple[Cell, ...] = ()
    """The cells that cover several positions."""

    @classmethod
    def of_grid(cls, grid: Sequence[Row], cells: Sequence[Cell]) -> "CellColumns | None":
        """Returns the same cells in columns, or None if those cannot hold them, as with cells that have a box."""
        anchors: list[str | None] = [None] * len(grid[0])
        lines = [0] * len(grid)
        for cell in cells:
            if cell.location and (found := _NUMBERED.fullmatch(cell.location.anchor or "")):
                anchors[cell.column], lines[cell.row] = found[1], int(found[2])
        columns = tuple(map(CodedColumn.of_cells, zip(*grid, strict=True)))
        merged = tuple(cell for cell in cells if cell.row_span * cell.column_span > 1)
        made = cls(columns, tuple(anchors), tuple(lines), merged)
        return made if made == cells else None

    def row(self, row: int) -> Row:
        """Returns the cell that covers each position of the row."""
        return tuple(self.at(row, column) for column in range(len(self.columns)))

    def at(self, row: int, column: int) -> Cell | None:
        own, anchor = self.columns[column], self.anchors[column]
        if (code := own.codes[row]) == NO_CELL:
            return None
        return self._covering.get((row, column)) or Cell(
            row=row,
            column=column,
            text=own.texts[code],
            quantity=own.quantity(code),
            location=None if anchor is None else Location(anchor=f"{anchor}{self.lines[row]}"),
        )

    def __iter__(self) -> Iterator[Cell]:
        return (cell for row in range(len(self.lines)) for cell in self._beginning_in(row))

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Cell]: ...
    def __getitem__(self, index: int | slice) -> Cell | Sequence[Cell]:
        if isinstance(index, slice):
            return tuple(self[at] for at in range(len(self))[index])
        index = range(len(self))[index]
        row = bisect_right(self._starts, index) - 1
        return self._beginning_in(row)[index - self._starts[row]]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, CellColumns) and self._parts == other._parts:
            return True
        if not isinstance(other, Sequence) or len(self) != len(other):
            return False
        return all(own == cell for own, cell in zip(self, other, strict=True))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"<cells in {len(self.lines)} rows and {len(self.columns)} columns>"

    @property
    def _parts(self) -> tuple[object, ...]:
        return self.columns, self.anchors, self.lines, self.merged

    def _beginning_in(self, row: int) -> list[Cell]:
        return [cell for at, cell in enumerate(self.row(row)) if cell and (cell.row, cell.column) == (row, at)]

    @cached_property
    def _covering(self) -> dict[tuple[int, int], Cell]:
        return {position: cell for cell in self.merged for position in positions_of(cell)}

    @cached_property
    def _starts(self) -> list[int]:
        """How many cells come before each row."""
        rows = zip(*(column.codes for column in self.columns), strict=True)
        counts = [len(codes) - codes.count(NO_CELL) for codes in rows]
        for (row, column), cell in self._covering.items():
            counts[row] -= (row, column) != (cell.row, cell.column)
        return [0, *accumulate(counts)]


def positions_of(cell: Cell) -> Iterator[tuple[int, int]]:
    """Yields the row and column of each position that the cell covers."""
    for row in range(cell.row, cell.row + cell.row_span):
        for column in range(cell.column, cell.column + cell.column_span):
            yield row, column


class Grid(Sequence[Row]):
    """Some rows of a long table, each made when it is asked for."""

    def __init__(self, cells: CellColumns, rows: range) -> None:
        self._cells, self._rows = cells, rows
        self._last: tuple[int, Row] | None = None

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> "Grid": ...
    def __getitem__(self, index: int | slice) -> "Row | Grid":
        if isinstance(index, slice):
            return Grid(self._cells, self._rows[index])
        # A row is mostly asked for once for each of its cells.
        last = self._last
        if last is None or last[0] != index:
            last = self._last = index, self._cells.row(self._rows[index])
        return last[1]
