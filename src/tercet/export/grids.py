"""Tables and charts as rows under one header row, and as CSV and XLSX."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence

from tercet.document import Cell, Chart, Quantity, Series, Table
from tercet.language.numbers import decimals, parse_quantity

LEVEL_JOINT = " / "
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, whatever the quotation marks.
_FORMULA_START = re.compile(r"""^(?=\s*[-=+@＝＋－＠][\s\S])|[;\t\r\n](?=["\s]*(?:[=@]|[-+](?![\d.,]+%?(?:;|$))))""")
_FORMULA_GUARD = re.compile(r"""^'(?=\s*[-=+@＝＋－＠])|(?<=[;\t\r\n])'(?=["\s]*[-=+@])""")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Grid = list[list[str | Quantity]]


def grid_of(block: Table | Chart) -> Grid:
    if isinstance(block, Chart):
        columns = [column for series in block.series for column in _columns(series)]
        rows: Grid = [[name, *(own.get(at, "") for _, own in columns)] for at, name in enumerate(block.categories)]
        return [[block.category_title or "category", *(name for name, _ in columns)], *rows]
    header: Grid = (
        [[LEVEL_JOINT.join(block.column_path(column)) for column in range(block.width)]] if block.header_rows else []
    )
    return header + [[_content(cell) for cell in row] for row in block.grid[block.header_rows :]]


def to_csv(block: Table | Chart) -> bytes:
    return csv_of(grid_of(block))


def to_xlsx(blocks: Sequence[Table | Chart]) -> bytes:
    """One sheet a block, named by its id, with its title in the first row."""
    return xlsx_of({block.id: [[block.title], *grid_of(block)] if block.title else grid_of(block) for block in blocks})


def csv_of(grid: Grid) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [_plain(value) if isinstance(value, Quantity) else inert(value) for value in row] for row in grid
    )
    # The byte order mark is what makes Excel read it as UTF-8.
    return buffer.getvalue().encode("utf-8-sig")


def xlsx_of(sheets: Mapping[str, Grid]) -> bytes:
    import openpyxl

    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row, values in enumerate(rows, 1):
            for column, value in enumerate(values, 1):
                if isinstance(value, Quantity):
                    sheet.cell(row, column, value.value).number_format = f"{0:.{decimals(value)}f}"
                elif value:
                    sheet.cell(row, column, _NOT_IN_XML.sub("", value)).data_type = "s"
    workbook.remove(workbook.worksheets[0])
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def _columns(series: Series) -> Iterator[tuple[str, dict[int, Quantity]]]:
    """Its values by category, then its bounds if it has any."""
    name, unit = series.name or "value", f" ({series.unit})" if series.unit else ""
    yield name + unit, {mark.category: mark.quantity for mark in series.marks}
    for side in ("low", "high"):
        bounds = {mark.category: bound for mark in series.marks if (bound := getattr(mark, side)) is not None}
        if bounds:
            yield (
                f"{name} {side}{unit}",
                {at: Quantity(value=bound, text=f"{bound:.12g}") for at, bound in bounds.items()},
            )


def _content(cell: Cell | None) -> str | Quantity:
    """A cell that prints its own unit stays as printed, since no header would carry the unit."""
    if cell is None:
        return ""
    return (
        cell.quantity
        if cell.quantity and not (cell.quantity.unit and cell.quantity.unit[0] in cell.text)
        else cell.text
    )


def _plain(quantity: Quantity) -> str:
    return f"{quantity.value:.{decimals(quantity)}f}"


def inert(text: str) -> str:
    """A spreadsheet must not take a document's text for a formula."""
    if parse_quantity(text):
        return text
    return _FORMULA_START.sub("\\g<0>'", text)


def unguarded(text: str) -> str:
    """The text as it was before `inert`, for a file that is read back."""
    return _FORMULA_GUARD.sub("", text)
