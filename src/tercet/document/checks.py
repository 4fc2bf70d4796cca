"""Checks that the parts of a stored document fit together, since its JSON may have been edited by hand."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tercet import limits
from tercet.document.chart import Chart
from tercet.document.columns import CellColumns
from tercet.document.table import Table

if TYPE_CHECKING:
    from tercet.document.document import Document

# An id becomes part of the names of exported files and sheets.
_ID = re.compile(r"(?:h|p|table|img)\d{1,9}(?:-\d{1,9})?")


def invalid_fields(document: "Document") -> Iterator[str]:
    """Yields the path of each field whose value is impossible, such as a cell outside its table."""
    yield from ["reports"] * (not document.reports)
    yield from ["decimal_mark"] * (document.decimal_mark not in (".", ","))
    seen = set()
    for index, block in enumerate(document.blocks):
        own = {
            "id": not _ID.fullmatch(block.id) or block.id in seen,
            "report": block.report not in range(len(document.reports)),
        }
        seen.add(block.id)
        own |= _of_table(block) if isinstance(block, Table) else _of_chart(block) if isinstance(block, Chart) else {}
        yield from (f"blocks.{index}.{name}" for name, is_faulty in own.items() if is_faulty)


def _of_table(table: Table) -> dict[str, bool]:
    cells = table.cells
    if isinstance(cells, CellColumns):  # Only tercet writes these.
        limits.LIST_CELLS.check(table.height * table.width)
        return {}
    if not cells or any(min(cell.row, cell.column) < 0 or min(cell.row_span, cell.column_span) < 1 for cell in cells):
        return {"cells": True}
    rows = range(max(cell.row + cell.row_span for cell in cells))
    columns = range(max(cell.column + cell.column_span for cell in cells))
    limits.CELLS.check(max(rows.stop * columns.stop, sum(cell.row_span * cell.column_span for cell in cells)))
    return {
        "cells": any(cell.quantity and not math.isfinite(cell.quantity.value * cell.quantity.scale) for cell in cells),
        "header_rows": not 0 <= table.header_rows <= len(rows),
        "header_columns": not 0 <= table.header_columns <= len(columns),
        "unit_column": table.unit_column is not None and table.unit_column not in columns,
        "row_parents": any(row not in rows or parent not in rows for row, parent in table.row_parents.items()),
    }


def _of_chart(chart: Chart) -> dict[str, bool]:
    marks = [mark for series in chart.series for mark in series.marks]
    categories = range(len(chart.categories))
    return {"series": any(mark.category not in categories or not math.isfinite(mark.quantity.value) for mark in marks)}
