"""Warnings for what a table leaves open, or holds where a number should be."""

import re
from collections.abc import Iterator, Sequence

from tercet.document import Block, Table
from tercet.document.columns import NO_CELL, CodedColumn
from tercet.language.dates import infer_day_first
from tercet.language.numbers import clear_decimal_marks
from tercet.language.text import fold
from tercet.readers.drafts import Contents
from tercet.readers.structure.table_checks import FAULTS

MOSTLY_NUMBERS = 0.7
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_FAILED_FORMULA = re.compile(r"#[A-Z/0]+[!?]")


def doubts(blocks: Sequence[Block], contents: Contents, texts: Sequence[str], decimal_mark: str) -> Iterator[str]:
    """`texts` are all that the decimal mark was inferred from."""
    is_guessed = (decimal_mark == "," or contents.decimal_mark_is_open) and not any(clear_decimal_marks(texts))
    for table in blocks:
        if isinstance(table, Table):
            columns = table.columns
            yield from _open_dates(table, columns)
            yield from _faults(table, columns)
            if table.id.startswith("table") and not contents.stores_numbers:
                yield from _open_numbers(table, columns, is_guessed)
            yield from _stray_cells(table, columns) if contents.is_sheet else ()


def _faults(table: Table, columns: Sequence[CodedColumn]) -> Iterator[str]:
    found = {style.doubt for column in columns for style in column.styles if style}
    page = table.location.page
    yield from (
        f"{table.id} on page {page} {fault}; check it on the page" for doubt, fault in FAULTS.items() if doubt in found
    )


def _open_dates(table: Table, columns: Sequence[CodedColumn]) -> Iterator[str]:
    if table.day_first is None and (date := infer_day_first(text for own in columns for text in own.texts)[1]):
        yield (
            f"{table.id} does not show whether the day or the month comes first in {date}, so only the years of its "
            "dates were read; write them as YYYY-MM-DD"
        )


def _open_numbers(table: Table, columns: Sequence[CodedColumn], is_guessed: bool) -> Iterator[str]:
    numbers = [(digits, value) for column in columns for digits, value, _ in column.numbers()]
    either = next(((digits, value) for digits, value in numbers if _EITHER_WAY.fullmatch(fold(digits))), None)
    if either and (is_guessed or all(clear_decimal_marks(digits for digits, _ in numbers))):
        yield (
            f"{table.id} does not show whether {either[0]} has decimals or thousands, and it was read as "
            f"{either[1]:g}; if that is wrong, write the numbers with a decimal point and no separators"
        )


def _stray_cells(table: Table, columns: Sequence[CodedColumn]) -> Iterator[str]:
    data = range(table.header_columns, table.width)
    positions = sorted((row, at) for at in data for row in _stray_rows(columns[at], table.header_rows))
    cells = (table.cell_at(*position) for position in positions)
    stray = list(dict.fromkeys(cell for cell in cells if cell and cell.column_span == 1))
    if stray:
        place = f" at {stray[0].location.anchor}" if stray[0].location else ""
        more = f", nor are {len(stray) - 1} more cells" if len(stray) > 1 else ""
        yield f"“{stray[0].text[:40]}”{place} is no number{more}, so sums and rankings of {table.id} leave that out"


def _stray_rows(column: CodedColumn, header_rows: int) -> list[int]:
    """In a column of numbers, the rows that hold digits but no number, or a formula's error."""
    filled = [(row, code) for row, code in enumerate(column.codes) if code != NO_CELL and row >= header_rows]
    wordy = [(row, column.texts[code]) for row, code in filled if column.values[code] is None]
    if len(filled) - len(wordy) <= MOSTLY_NUMBERS * len(filled):
        return []
    return [row for row, text in wordy if any(map(str.isdigit, text)) or _FAILED_FORMULA.fullmatch(text)]
