"""Tells which tables, charts and rows may have been misread. Nothing is asked of those.

A benchmark can do without a table, so a sign of trouble is enough.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain

from tercet.bench.questions.plain.peers import filled_rows
from tercet.document import Cell, Chart, Document, Table
from tercet.language.layout import is_missing
from tercet.language.numbers import parse_quantity
from tercet.language.periods import find_periods
from tercet.language.text import UNSPACED
from tercet.language.words import words_of

LAID_OUT = ("pdf", "text")
"""The formats whose tables are found from where their words stand. So are those in pictures."""
MOSTLY = 0.7
WHOLE_PIE = range(97, 104)
"""Percent, allowing for rounded slices."""

_BROKEN_WORD = re.compile(r"[^\W\d_](?:-(?: [a-zà-ÿ]|$)| -[a-zà-ÿ])")
_STRAY_NUMBER = re.compile(rf"^[-(]?\d[\d.,]{{2,}}%?\)?[ {UNSPACED}]|[ {UNSPACED}][-(]?\d+[.,]\d+%?\)?$|\d% \d+%")
_HOLDS_FIGURE = re.compile(r"(?<!\S)(?!10+\b|(?:19|20)\d\d\b)\d{3,}(?!\S)")
_BRACKETS = ("()", "（）", "“”", "《》", "[]")


def doubt_about(block: Table | Chart, document: Document) -> str:
    """Returns why a block's reading is in doubt, or an empty string."""
    warned = re.compile(rf"(?:{block.id}|page {block.location.page})(?![\d-])")
    if warning := next(filter(warned.match, document.warnings), None):
        return warning
    if isinstance(block, Chart):
        return next(chain(_of_chart(block), _of_panel(block, document)), "")
    return next(chain(_of_table(block), _of_layout(block) if is_laid_out(block, document) else ()), "")


def is_laid_out(table: Table, document: Document) -> bool:
    """Whether a table's structure was inferred from where its words stand, and not stated by its file."""
    return document.format in LAID_OUT or not table.id.startswith("table")


def is_garbled(label: str) -> bool:
    """Whether a label has a broken word, a lost character or half a bracket, or has run into a number or a script."""
    has_lost = any(each == "\ufffd" or unicodedata.category(each) == "Co" for each in label)
    is_cut = any(label.count(opening) != label.count(closing) for opening, closing in map(tuple, _BRACKETS))
    has_stray = _STRAY_NUMBER.search(label) and not find_periods(label)
    directions = {unicodedata.bidirectional(letter) for word in label.split() if len(word) > 3 for letter in word}
    is_interleaved = "L" in directions and not directions.isdisjoint(("R", "AL"))
    return bool(has_lost or is_cut or has_stray or is_interleaved or _BROKEN_WORD.search(label))


def breaks_off(label: str) -> bool:
    """Whether a label ends in a word such as "of" or "and", and so has lost its last line."""
    *earlier, last = label.split() or [""]
    is_range = any(map(str.isdigit, label))
    return bool(earlier) and last.isalpha() and last.islower() and not is_range and not words_of(last)


def sound_rows(table: Table) -> set[int]:
    """Returns the rows that have a whole label and nothing but numbers. A wrapped label spoils its neighbours."""
    body = range(table.header_rows, table.height)
    labels = {row: (table.row_path(row) or ("",))[-1] if _has_label(table, row) else "" for row in body}
    filled = {row for row in body if any(cell.quantity for cell in _values(table, row))}
    wordy = _wordy_columns(table)
    capitals = sum(label[:1].isupper() for label in labels.values())
    doubted = set()
    for row, label in labels.items():
        goes_on = _goes_on(label) and capitals > len(labels) / 2
        if goes_on or (row in filled and not label):
            doubted |= {row - 1, row} | (set() if label else {row + 1})
        if len(label) == 1 and unicodedata.east_asian_width(label) == "W" and table.header_columns > 1:
            doubted.add(row)  # A name that is printed with wide gaps has been cut into columns.
        if label.endswith((",", "&", "、")) or is_garbled(label) or breaks_off(label):
            doubted |= {row, row + 1}
        if label and row not in filled and not _values(table, row) and row not in table.row_parents.values():
            doubted |= set() if label.endswith((":", "：")) or label[:1].isupper() else {row - 1, row + 1}
        if any(not cell.quantity and cell.column not in wordy for cell in _values(table, row, blanks=False)):
            doubted.add(row)
    return filled - doubted


def naming_columns(table: Table) -> list[int]:
    """Returns those of several columns of labels whose words tell all rows apart."""
    columns = []
    for column in range(table.header_columns) if table.header_columns > 1 else ():
        texts = [cell.text if (cell := table.grid[row][column]) else "" for row in filled_rows(table)]
        if len(set(texts)) == len(texts) and all(any(map(str.isalpha, text)) for text in texts):
            columns.append(column)
    return columns


def _of_table(table: Table) -> Iterator[str]:
    if not (table.header_columns and all(table.column_path(cell.column) for cell in _figures(table))):
        yield "its rows or columns have no headers"
    if any(_is_figure(cell.text) for cell in _headers(table)):
        yield "a header is a figure"


def _of_layout(table: Table) -> Iterator[str]:
    figures, headers, wordy = _figures(table), _headers(table), _wordy_columns(table)
    if any(is_garbled(cell.text) or _HOLDS_FIGURE.search(cell.text) for cell in headers):
        yield "a header is broken"
    if any(breaks_off(cell.text) and cell.column_span > 1 for cell in headers):
        yield "a header has spread over its neighbours"
    tops = [table.column_path(column)[0] for column in {cell.column for cell in figures}]
    if any(map(_goes_on, tops)) and sum(top[0].isupper() for top in tops) > len(tops) / 2:
        yield "a header has lost its first line"
    is_list = len(tops) == 1 and len({cell.quantity.unit for cell in figures if cell.quantity}) > 1
    if is_list and not find_periods(" ".join(cell.text for cell in headers)):
        yield "it lists unlike figures, and its first entry may have been taken for a header"
    if not _are_nested(headers):
        yield "the levels of its header do not fit together"
    if len(naming_columns(table)) > 1:
        yield "two columns name its rows, and one may hold the lines of merged cells"
    body = range(table.header_rows, table.height)
    values = [cell for row in body for cell in _values(table, row, blanks=False) if cell.column not in wordy]
    if len(figures) < MOSTLY * len(values) or any(cell.column_span > 1 for cell in figures):
        yield "its figures do not stand in columns"
    if len(sound_rows(table)) < MOSTLY * len({cell.row for cell in figures}):
        yield "many of its rows have lost or broken labels"


def _figures(table: Table) -> list[Cell]:
    return [cell for row in range(table.header_rows, table.height) for cell in _values(table, row) if cell.quantity]


def _headers(table: Table) -> list[Cell]:
    return [cell for cell in table.cells if cell.row < table.header_rows and cell.column >= table.header_columns]


def _of_chart(chart: Chart) -> Iterator[str]:
    names = [series.name for series in chart.series]
    for labels in (chart.categories, names):
        if len(labels) > 1 and (not all(labels) or len(set(labels)) < len(labels)):
            yield "a category or a series has no name of its own"
        own = [label for label in labels if label not in chart.caption]
        if any(is_garbled(label) or _is_figure(label) or breaks_off(label) for label in own):
            yield "a label is broken, or is a figure"
    marks = [mark for series in chart.series for mark in series.marks]
    if len(marks) < max(2, MOSTLY * len(names) * len(chart.categories)):
        yield "many of its marks were not found"
    if sum(mark.reading == "measured" for mark in marks) > len(marks) / 2:
        # The few numbers among them may be the ticks of an axis.
        yield "most of its values are not printed"
    for series in chart.series:
        total = round(sum(mark.quantity.value for mark in series.marks))
        if series.shape == "slice" and series.unit == "%" and total not in WHOLE_PIE:
            yield "its slices do not add up to 100%"


def _of_panel(chart: Chart, document: Document) -> Iterator[str]:
    panels = (other for other in document.charts if other.id.partition("-")[0] == chart.id.partition("-")[0])
    if any(set(chart.categories) < set(other.categories) for other in panels):
        yield "it lacks a category that the panel beside it has"


def _goes_on(label: str) -> bool:
    """Among labels with capitals, one in lower case is the rest of another. "eCommerce" is not."""
    return label[:1].islower() and label.split()[0].islower()


def _has_label(table: Table, row: int) -> bool:
    return any(cell and cell.text for cell in table.grid[row][: table.header_columns])


def _values(table: Table, row: int, blanks: bool = True) -> list[Cell]:
    cells = [cell for cell in table.grid[row][table.header_columns :] if cell and cell.column != table.unit_column]
    own = [cell for cell in cells if cell.column >= table.header_columns and cell.text]
    return own if blanks else [cell for cell in own if not (is_missing(cell.text) or cell.text.isalpha())]


def _wordy_columns(table: Table) -> set[int]:
    """Those that hold remarks and no figure, and so say nothing of how well the rest was read."""
    return set(range(table.width)) - {cell.column for cell in table.cells if cell.quantity}


def _is_figure(label: str) -> bool:
    quantity = parse_quantity(label)
    is_bare = not any(map(str.isalpha, label)) and (quantity is not None or label.startswith("+"))
    return is_bare and not find_periods(label)


def _are_nested(headers: Sequence[Cell]) -> bool:
    """Whether no header reaches under two of the level above it."""
    named = [cell for cell in headers if cell.text]
    return not any(
        lower.column < edge < lower.column + lower.column_span
        for upper in named
        for lower in named
        if upper.row < lower.row
        for edge in (upper.column, upper.column + upper.column_span)
    )
