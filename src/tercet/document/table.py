"""Tables: cells with spans, and the headers that say what each cell means."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import GetPydanticSchema, computed_field
from pydantic_core import CoreSchema, core_schema

from tercet.document.blocks import CaptionedBlock
from tercet.document.cell import Cell
from tercet.document.columns import LONG_TABLE, CellColumns, CodedColumn, Grid, Row
from tercet.document.display import table_html
from tercet.extras import require

if TYPE_CHECKING:
    import pandas


def _schema_of_cells(_: Any, handler: Any) -> CoreSchema:
    """JSON always lists the cells. Those of a long table are made one by one as they are written."""

    def listed(cells: Sequence[Cell], info: core_schema.SerializationInfo) -> object:
        return iter(cells) if info.mode == "json" and isinstance(cells, CellColumns) else tuple(cells)

    serialization = core_schema.plain_serializer_function_ser_schema(listed, info_arg=True)
    return core_schema.tuple_variable_schema(handler.generate_schema(Cell), serialization=serialization)


class Table(CaptionedBlock):
    type: Literal["table"] = "table"
    cells: Annotated[Sequence[Cell], GetPydanticSchema(_schema_of_cells)]
    header_rows: int = 1
    header_columns: int = 1
    row_parents: dict[int, int] = {}  # noqa: RUF012 (pydantic copies defaults)
    """For a row that is part of another, or stands under a group's heading: that row."""
    unit: str = ""
    """One unit stated for the whole table."""
    unit_column: int | None = None
    """The column that gives each row's unit."""
    day_first: bool | None = None
    """Whether its dates put the day before the month, where it has dates that tell."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def visual_kind(self) -> str:
        """Returns the table's type in MStructQA's taxonomy, which depends on the cells that are truly merged."""
        merged = [cell for cell in self.merged_cells if not cell.implied_span]
        across, down = any(cell.column_span > 1 for cell in merged), any(cell.row_span > 1 for cell in merged)
        if across and down:
            return "Mixed-Spanning Table"
        return "Column-Spanning Table" if across else "Row-Spanning Table" if down else "Simple Table"

    @cached_property
    def grid(self) -> Sequence[Row]:
        """Returns the cell that covers each position. A merged cell stands at all of its positions."""
        if isinstance(self.cells, CellColumns):
            return Grid(self.cells, range(len(self.cells.lines)))
        height = max((cell.row + cell.row_span for cell in self.cells), default=0)
        width = max((cell.column + cell.column_span for cell in self.cells), default=0)
        rows: list[list[Cell | None]] = [[None] * width for _ in range(height)]
        for cell in self.cells:
            for row in rows[cell.row : cell.row + cell.row_span]:
                row[cell.column : cell.column + cell.column_span] = [cell] * cell.column_span
        return tuple(map(tuple, rows))

    @property
    def height(self) -> int:
        return len(self.grid)

    @property
    def width(self) -> int:
        if isinstance(self.cells, CellColumns):
            return len(self.cells.columns)
        return len(self.grid[0]) if self.grid else 0

    @property
    def body_rows(self) -> Sequence[int]:
        """Returns the numbers of the rows under the headers."""
        return range(self.header_rows, self.height)

    @property
    def columns(self) -> tuple[CodedColumn, ...]:
        """Returns what each column holds. On a long table, this is far quicker than going through the cells."""
        if isinstance(self.cells, CellColumns):
            return self.cells.columns
        return tuple(map(CodedColumn.of_cells, zip(*self.grid, strict=True)))

    @property
    def merged_cells(self) -> Sequence[Cell]:
        if isinstance(self.cells, CellColumns):
            return self.cells.merged
        return [cell for cell in self.cells if cell.row_span * cell.column_span > 1]

    def cell_at(self, row: int, column: int) -> Cell | None:
        return self.cells.at(row, column) if isinstance(self.cells, CellColumns) else self.grid[row][column]

    def with_cells(self, cells: Sequence[Cell]) -> "Table":
        """Returns a copy with other cells, and without the grid of the old ones."""
        copy = self.model_copy(update={"cells": cells})
        vars(copy).pop("grid", None)
        return copy

    def compacted(self) -> "Table":
        """Returns the same table, kept in columns if it is long and they can hold its cells."""
        if self.height <= LONG_TABLE or isinstance(self.cells, CellColumns):
            return self
        columns = CellColumns.of_grid(self.grid, self.cells)
        return self if columns is None else self.with_cells(columns)

    def column_path(self, column: int) -> tuple[str, ...]:
        """Returns the headers above a column, outermost first."""
        return _distinct_texts([row[column] for row in self.grid[: self.header_rows]])

    def row_path(self, row: int) -> tuple[str, ...]:
        """Returns the headers of a row, after those of the rows that it is part of."""
        rows = [row]
        while (parent := self.row_parents.get(rows[0])) is not None and parent not in rows:
            rows.insert(0, parent)
        columns = [column for column in range(self.header_columns) if column != self.unit_column]
        return _distinct_texts([self.grid[index][column] for index in rows for column in columns])

    def cell_id(self, cell: Cell) -> str:
        return f"{self.id}.r{cell.row}c{cell.column}"

    def to_pandas(self) -> "pandas.DataFrame":
        """Returns the numbers as printed, under their header paths. `attrs["units"]` holds each value's unit."""
        require("pandas", "to_pandas", "pandas")
        from tercet.document.frames import table_frame

        return table_frame(self)

    def _repr_html_(self) -> str:
        return table_html(self)


def _distinct_texts(cells: list[Cell | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(cell.text for cell in cells if cell and cell.text))
