"""Excel workbooks: stored values, shown as their number formats show them."""

import io
import re
import warnings
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.xml.functions import tostring

from tercet.document import Location
from tercet.errors import ReadError
from tercet.language.periods import parse_period
from tercet.readers.drafts import CellDraft, Contents, FigureDraft, TableDraft, TextDraft, leading_space
from tercet.readers.number_formats import shown
from tercet.readers.office_chart import native_figure
from tercet.readers.source import Source

_DEFAULT_SHEET_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja|工作表|表) ?\d*", re.IGNORECASE)
MAX_TITLE_ROWS = 2


def read(source: Source) -> Contents:
    values, formulas = (_load(source.data, stored_values) for stored_values in (True, False))
    contents = Contents()
    for sheet in values.worksheets:
        place = Location(anchor=sheet.title)
        if not _DEFAULT_SHEET_NAME.fullmatch(sheet.title):
            contents.drafts.append(TextDraft(sheet.title, place, level=2))
        contents.drafts += [TableDraft(cells, location=place) for cells in _tables(_cells(sheet))]
        contents.drafts += [
            FigureDraft(f"a picture on {sheet.title}", image._data(), location=place) for image in sheet._images
        ]
        for chart in sheet._charts:
            figure = native_figure(
                f"a chart on {sheet.title}", tostring(chart._write()), partial(_range_values, values)
            )
            contents.drafts.append(replace(figure, location=place))
        stored = formulas[sheet.title]._cells.values()
        if blank := [
            cell.coordinate for cell in stored if cell.data_type == "f" and sheet[cell.coordinate].value is None
        ]:
            contents.warnings.append(
                f"{len(blank)} formulas on {sheet.title} have no stored value (the first is {blank[0]}); "
                "open the workbook in a spreadsheet program and save it"
            )
    return contents


def _load(data: bytes, stored_values: bool) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(data), data_only=stored_values)
    except Exception as error:  # openpyxl passes on whatever zipfile, zlib and its XML parser raise.
        raise ReadError(
            "the XLSX is damaged or cut short; open it in a spreadsheet program and save it again"
        ) from error


def _cells(sheet: Any) -> list[CellDraft]:
    spans = {(area.min_row, area.min_col): area.size for area in sheet.merged_cells.ranges}
    cells = []
    # Only the stored cells: one formatted cell far out would make the sheet's rectangle enormous.
    for (row, column), cell in sorted(sheet._cells.items()):
        if cell.value is None:
            continue
        text, value = shown(cell.value, cell.number_format or "General")
        size = spans.get((row, column), {"rows": 1, "columns": 1})
        indent = leading_space(text) + 2 * (cell.alignment.indent or 0)
        location = Location(anchor=f"{sheet.title}!{cell.coordinate}")
        cells.append(CellDraft(row, column, text, size["rows"], size["columns"], indent, value, location))
    return cells


def _range_values(workbook: Any, reference: str) -> list[Any]:
    name, _, cells = reference.rpartition("!")
    try:
        left, top, right, bottom = range_boundaries(cells.replace("$", ""))
        sheet = workbook[name.strip("'").replace("''", "'")]
    except (KeyError, ValueError):
        return []
    rows = sheet.iter_rows(top, min(bottom or sheet.max_row, sheet.max_row), left, right, values_only=True)
    return [value for row in rows for value in row]


def _tables(cells: list[CellDraft]) -> list[list[CellDraft]]:
    """Blank rows part two tables where values stand above them and a row of headers follows."""
    tables: list[list[CellDraft]] = [[]]
    bottom = 0
    for row, group in groupby(cells, lambda cell: cell.row):
        own = list(group)
        heads = row > bottom and any(cell.value is not None for cell in tables[-1])
        following = [cell for cell in cells if row <= cell.row <= row + MAX_TITLE_ROWS] if heads else []
        first_wide = next((cell.row for cell in following if cell.column > own[0].column), None)
        if first_wide and all(
            cell.value is None or parse_period(cell.text) for cell in following if cell.row == first_wide
        ):
            tables.append([])
        tables[-1] += own
        bottom = max(bottom, *(cell.row + cell.row_span for cell in own))
    return tables
