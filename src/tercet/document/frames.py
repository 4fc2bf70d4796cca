"""Tables and charts as pandas data frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas

if TYPE_CHECKING:
    from tercet.document.cell import Cell
    from tercet.document.chart import Chart
    from tercet.document.table import Table


def table_frame(table: "Table") -> pandas.DataFrame:
    rows = range(table.header_rows, table.height)
    columns = [at for at in range(table.width) if at >= table.header_columns or at == table.unit_column]
    frame = pandas.DataFrame([[_content(table.grid[row][column]) for column in columns] for row in rows])
    frame = frame.reindex(columns=range(len(columns)))
    frame.index = _index([table.row_path(row) for row in rows])
    frame.columns = _index([table.column_path(column) for column in columns])
    units = [[_unit(table.grid[row][column]) for column in columns] for row in rows]
    frame.attrs = {"title": table.title, "notes": table.notes, "units": units}
    return frame


def chart_frame(chart: "Chart") -> pandas.DataFrame:
    marks = [{mark.category: mark for mark in series.marks} for series in chart.series]
    grid = [[own.get(at) for own in marks] for at in range(len(chart.categories))]
    frame = pandas.DataFrame(
        [[mark.quantity.value if mark else None for mark in row] for row in grid],
        pandas.Index(chart.categories, name=chart.category_title or None),
        [series.name or "value" for series in chart.series],
        dtype=float,
    )
    units = [[mark.quantity.unit if mark else "" for mark in row] for row in grid]
    frame.attrs = {"title": chart.title, "notes": chart.notes, "units": units}
    return frame


def _content(cell: "Cell | None") -> float | str | None:
    return None if cell is None else cell.quantity.value if cell.quantity else cell.text or None


def _unit(cell: "Cell | None") -> str:
    return cell.quantity.unit if cell and cell.quantity else ""


def _index(paths: Sequence[tuple[str, ...]]) -> pandas.Index:
    depth = max(map(len, paths), default=0)
    padded = [(*path, *[""] * (depth - len(path))) for path in paths]
    if depth > 1:
        return pandas.MultiIndex.from_tuples(padded)
    return pandas.Index([path[0] for path in padded]) if depth else pandas.RangeIndex(len(paths))
