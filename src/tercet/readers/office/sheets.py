"""Parts the cells of a sheet or a CSV file into its tables: below each other, and side by side."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from tercet.document import Location
from tercet.language.layout import is_missing, is_note
from tercet.language.periods import parse_period
from tercet.language.text import fold
from tercet.language.units import parse_unit
from tercet.readers.drafts import CellDraft, Draft, TableDraft, TextDraft
from tercet.readers.office.number_formats import formatted
from tercet.tables.grid import is_figure

MAX_TITLE_ROWS = 3
SAMPLE_ROWS = 50
"""So many rows show what a column holds."""
_DEFAULT_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja|工作表|表) ?\d*", re.IGNORECASE)

_DATE_HEADER = re.compile(r"\b(?:date|datum|fecha|day|month|дата|tarih|tanggal)\b|日期|日付|날짜")
_SERIAL = re.compile(r"[2-5]\d{4}(?:\.\d+)?")
"""A spreadsheet's count of days, from 1954 to 2064."""

Row = list[CellDraft]


def sheet_drafts(name: str, cells: list[CellDraft], is_only: bool) -> list[Draft]:
    place = Location(anchor=name)
    heading: list[Draft] = (
        [] if _DEFAULT_NAME.fullmatch(name) and (is_only or not cells) else [TextDraft(name, place, level=2)]
    )
    return heading + [TableDraft(as_records(own), location=place) for own in split_tables(cells)]


def split_tables(cells: list[CellDraft]) -> list[list[CellDraft]]:
    """The cells come row by row. Blank rows and columns within one table leave it whole."""
    filled = [cell for cell in cells if cell.text.strip()]
    return [
        table
        for band in _below_each_other(filled)
        for side in _side_by_side(band)
        for table in (_below_each_other(side) if len(side) < len(band) else [side])
    ]


def as_records(cells: list[CellDraft]) -> list[CellDraft]:
    """A plain list under one row of headers, with its dates as dates and its labels before its amounts."""
    rows = [row for row in _rows(cells[: 100 * SAMPLE_ROWS])[:SAMPLE_ROWS] if len(row) > 1]
    if len(rows) < 3 or any(map(_is_value, rows[0])) or any(cell.column_span > 1 for row in rows for cell in row):
        return cells
    names = {cell.column: cell.text for cell in rows[0]}
    columns = {column: [cell for row in rows[1:] for cell in row if cell.column == column] for column in names}
    serial = {
        column
        for column, own in columns.items()
        if _DATE_HEADER.search(fold(names[column])) and all(_SERIAL.fullmatch(cell.text) for cell in own)
    }
    for cell in cells if serial else ():
        if cell.column in serial and _SERIAL.fullmatch(cell.text):
            cell.text, cell.value, cell.stored = serial_as_date(cell.text), None, None
    labels = [column for column, own in columns.items() if own and _labels_rows([rows[0][0], *own], [])]
    if not labels or not _holds_amounts(columns[min(columns)]):
        return cells
    # Whatever stands before the labels would be taken for one, and its numbers lost.
    places = dict(zip([*labels, *(column for column in names if column not in labels)], names, strict=True))
    lone = {row[0].row for row in _rows(cells) if len(row) == 1 and not _is_value(row[0])}
    return [cell if cell.row in lone else replace(cell, column=places.get(cell.column, cell.column)) for cell in cells]


def serial_as_date(text: str) -> str:
    """Writes a spreadsheet's count of days as a date. Any other text stays as it is."""
    return formatted(float(text), "yyyy-mm-dd").text if _SERIAL.fullmatch(text) else text


def _holds_amounts(column: list[CellDraft]) -> bool:
    """Ranks, serial numbers and codes run in order or have one length."""
    texts = [cell.text.strip() for cell in column if not is_missing(cell.text)]
    if len(texts) < 2 or not all(map(is_figure, texts)):
        return False
    numbers = [[int(part) for part in re.findall(r"\d+", text)] for text in texts]
    is_numbering = all(re.fullmatch(r"\d+|\d\d?(?:\.\d\d?)?", text) for text in texts) and numbers == sorted(numbers)
    is_code = all(map(str.isdecimal, texts)) and (len(set(map(len, texts))) == 1 or max(numbers) <= [len(texts)])
    return not (is_numbering or is_code)


def _rows(cells: list[CellDraft]) -> list[Row]:
    rows: dict[int, Row] = defaultdict(list)
    for cell in cells:
        rows[cell.row].append(cell)
    return list(rows.values())


def _is_value(cell: CellDraft) -> bool:
    return is_figure(cell.text) or (cell.value is not None and not parse_period(cell.text))


def _below_each_other(cells: list[CellDraft]) -> list[list[CellDraft]]:
    """Blank rows part two tables where values stand above them and a row of headers follows."""
    rows = _rows(cells)
    tables: list[list[CellDraft]] = [[]]
    bottom, valued = 0, set[int]()
    for index, row in enumerate(rows):
        if valued and row[0].row > bottom and _opens_table(rows[index : index + MAX_TITLE_ROWS + 2], valued):
            tables.append([])
            valued = set()
        tables[-1] += row
        valued.update(cell.column for cell in row if cell.column not in valued and _is_value(cell))
        bottom = max(bottom, *(cell.row + cell.row_span for cell in row))
    return [table for table in tables if table]


def _opens_table(rows: list[Row], valued: set[int]) -> bool:
    """`valued` are the columns in which the table above has values."""
    wide = next((at for at, row in enumerate(rows[:-1]) if row[-1].column > rows[0][0].column), None)
    if wide is None or (wide and is_note(rows[0][0].text)):
        return False
    head = rows[wide]
    named = [cell for cell in head if not is_missing(cell.text)]
    # A row that only lacks its values has its words where the rows above have theirs.
    elsewhere = any(cell.column >= min(valued) for cell in named) or head[0].column > 0 < wide
    return elsewhere and not any(map(_is_value, head))


def _side_by_side(cells: list[CellDraft]) -> list[list[CellDraft]]:
    """A blank column parts two tables where values stand left of it, and right of it labels and values again."""
    sample = [row for row in _rows(cells)[:SAMPLE_ROWS] if len(row) > 1]
    columns: dict[int, list[CellDraft]] = defaultdict(list)
    for cell in (cell for row in sample for cell in row):
        columns[cell.column].append(cell)
    valued = {column for column, own in columns.items() if any(map(_is_value, own))}
    cuts = [0]
    for left, right in pairwise(sorted(columns)):
        blank = all(cell.column + cell.column_span < right for cell in columns[left])
        between = any(cuts[-1] < column <= left for column in valued) and max(valued) > right
        top = columns[right][0]
        starts_lower = not _is_value(top) and any(cell.row <= top.row and _is_value(cell) for cell in columns[left])
        is_headed = starts_lower and any(
            cell.row == top.row and not _is_value(cell) for cell in columns.get(right + 1, ())
        )
        if blank and between and (is_headed or _labels_rows(columns[right], columns[min(columns)])):
            cuts.append(right)
    edges = [*cuts, max(cell.column for cell in cells) + 1]
    return [[cell for cell in cells if start <= cell.column < end] for start, end in pairwise(edges)]


def _labels_rows(column: list[CellDraft], first: list[CellDraft]) -> bool:
    """Names or periods; or figures under the very header that the first column has."""
    body = column[1:]
    named = sum(not (_is_value(cell) or is_missing(cell.text) or parse_unit(cell.text)) for cell in body)
    repeated = bool(first) and column[0].text == first[0].text
    return repeated or (len({cell.text for cell in body}) > 1 and named > 0.8 * len(body))
