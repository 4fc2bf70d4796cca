"""Excel workbooks: stored values, shown as their number formats show them."""

import datetime
import io
import re
import warnings
from typing import Any

import openpyxl

from tercet.document import Location
from tercet.errors import ReadError
from tercet.readers.drafts import CellDraft, Contents, FigureDraft, TableDraft, TextDraft, leading_space
from tercet.readers.source import Source

_DEFAULT_SHEET_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja|工作表|表) ?\d*", re.IGNORECASE)
_FORMAT_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.|_.')


def read(source: Source) -> Contents:
    values, formulas = (_load(source.data, stored_values) for stored_values in (True, False))
    contents = Contents()
    for sheet in values.worksheets:
        place = Location(anchor=sheet.title)
        if not _DEFAULT_SHEET_NAME.fullmatch(sheet.title):
            contents.drafts.append(TextDraft(sheet.title, place, level=2))
        contents.drafts.append(TableDraft(_cells(sheet), location=place))
        contents.drafts += [
            FigureDraft(f"a picture on {sheet.title}", image._data(), location=place) for image in sheet._images
        ]
        problem = "a native Office chart cannot be read, though the cells that it draws are"
        contents.drafts += [
            FigureDraft(f"a chart on {sheet.title}", problem=problem, location=place) for _ in sheet._charts
        ]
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
        text, value = _shown(cell.value, cell.number_format or "General")
        size = spans.get((row, column), {"rows": 1, "columns": 1})
        indent = leading_space(text) + 2 * (cell.alignment.indent or 0)
        location = Location(anchor=f"{sheet.title}!{cell.coordinate}")
        cells.append(CellDraft(row, column, text, size["rows"], size["columns"], indent, value, location))
    return cells


def _shown(value: Any, number_format: str) -> tuple[str, float | None]:
    pattern = _FORMAT_LITERALS.sub("", number_format.split(";")[0])
    if isinstance(value, datetime.date):
        return value.strftime("%Y-%m-%d" if "d" in pattern.lower() else "%Y-%m"), None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value), None
    percent = "%" if "%" in pattern else ""
    number = value * 100 if percent else value
    if (
        places := re.search(r"0(?:\.(0+))?", pattern)
        if "E" not in pattern and "#" not in pattern.partition(".")[2]
        else None
    ):
        digits = f"{number:.{len(places[1] or '')}f}".zfill(len(pattern) if set(pattern) == {"0"} else 0)
    else:
        digits = f"{float(f'{number:.12g}'):.12f}".rstrip("0").rstrip(".") if abs(number) < 1e11 else f"{number:.0f}"
    return digits + percent, float(digits)
