"""Values parted by commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from tercet import limits
from tercet.document import Location
from tercet.document.columns import LONG_TABLE
from tercet.errors import ReadError
from tercet.language.layout import is_note
from tercet.language.text import tidy
from tercet.readers.drafts import CellDraft, Contents, Draft, ListDraft, TableDraft, leading_space
from tercet.readers.fetch.decode import decode_text
from tercet.readers.fetch.source import Source
from tercet.readers.office.sheets import as_records, serial_as_date, split_tables
from tercet.tables.grid import is_figure

DELIMITERS = "\t;|,"
"""In order of preference: a file parted by semicolons is often full of decimal commas."""
SAMPLE = 50_000
MIN_EVEN_ROWS = 0.6
MAX_LINES_AROUND = 6
"""Titles above a table and notes below it."""
FIRST_RECORDS, LAST_RECORDS = 120, 20
MAX_MEAN_CELL = 30
"""Characters. Prose has commas too, but longer stretches between them."""
_CLAUSE = re.compile(r"[^\W\d]{2} ?[-\d.]*\d")
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([-+=@\d].*)""")


@dataclass(slots=True)
class Record:
    line: int
    """On which it ends."""
    values: list[str]


def read(source: Source) -> Contents:
    text = decode_text(source.data, source.charset)
    delimiter = likeliest_delimiter(text)
    size = text.count(delimiter) + text.count("\n")
    limits.LIST_CELLS.check(size)
    records = _with_prose_rejoined(read_records(text, delimiter), delimiter)
    drafts = _as_long_list(records, delimiter)
    if drafts is None:
        limits.CELLS.check(size)
        tables = _tables(records, range(len(records)), delimiter)
        drafts = [TableDraft(as_records(table)) for table in tables]
    return Contents(drafts, is_sheet=True, decimal_mark_is_open=delimiter == ";")


def _tables(records: list[Record], chosen: Iterable[int], delimiter: str) -> list[list[CellDraft]]:
    """The cells of the chosen records, table by table."""
    cells = []
    for row, number in enumerate(chosen):
        place = Location(anchor=f"line {records[number].line}")
        cells += [
            CellDraft(row, at, _unwrapped(value), indent=leading_space(value), location=place, origin=(number, at))
            for at, value in enumerate(records[number].values)
        ]
    tables = split_tables(cells)
    for table in tables:
        first, last = (cell.origin[0] for cell in (table[0], table[-1]) if cell.origin)
        _check_widths(records[first : last + 1], delimiter)
    return tables


def _as_long_list(records: list[Record], delimiter: str) -> list[Draft] | None:
    """The draft of a file that is one long table, which has cells for few of its rows. None for any other file."""
    filled = [sum(map(bool, map(str.strip, record.values))) for record in records]
    if len(filled) - filled.count(0) <= LONG_TABLE:
        return None
    limits.LIST_CELLS.check(len(records) * max(len(record.values) for record in records))
    fields = list(zip_longest(*(record.values for record in records), fillvalue=""))
    chosen = sorted({at for at in _telling(records, filled, fields) if 0 <= at < len(records)})
    if 2 * len(chosen) > len(records) or len(tables := _tables(records, chosen, delimiter)) != 1:
        return None
    written = {cell.origin: cell.text for cell in tables[0]}
    cells = as_records(tables[0])
    serial = {cell.origin[1] for cell in cells if cell.origin and cell.text != written[cell.origin]}
    values = [_unwrapped_field(field, at in serial) for at, field in enumerate(fields)]
    return [TableDraft(cells, whole=ListDraft(values, [record.line for record in records]))]


def _telling(records: list[Record], filled: list[int], fields: Sequence[Sequence[str]]) -> Iterator[int]:
    """The records that show where a table begins and ends, and which fields it has. `filled` counts their values."""
    yield from range(FIRST_RECORDS)
    yield from range(len(records) - LAST_RECORDS, len(records))
    for field in fields:
        yield next((at for at in range(FIRST_RECORDS, len(field)) if field[at] and tidy(_unwrapped(field[at]))), 0)
    last_row = 0
    for at, count in enumerate(filled):
        if count == 1 or (count and not filled[at - 1] and not any(map(is_figure, records[at].values))):
            yield from (last_row, *range(at - 1, at + MAX_LINES_AROUND))
        last_row = at if count else last_row
    yield last_row


def _unwrapped_field(values: Sequence[str], holds_serial_dates: bool) -> Sequence[str]:
    texts = {value: _unwrapped(value) for value in set(values)}
    if holds_serial_dates:
        texts = {value: serial_as_date(text) for value, text in texts.items()}
    return [texts[value] for value in values]


def read_records(text: str, delimiter: str) -> list[Record]:
    text = _NAMED_DELIMITER.sub("\n", text, count=1) if _NAMED_DELIMITER.match(text) else text
    # A last line of our own shows a quotation that is never closed: it is swallowed.
    rows = csv.reader(io.StringIO(f"{text}\n\n"), delimiter=delimiter, skipinitialspace=_is_spaced(text, delimiter))
    records = [Record(0, [])]
    try:
        records += (Record(rows.line_num, values) for values in rows)
    except csv.Error:
        records.append(Record(0, ["too long"]))
    if records[-1].values:
        line = records[-2].line + 1
        raise ReadError(f"a quotation mark on line {line} is never closed; close it, or export the file again")
    return records[1:]


def find_delimiter(text: str) -> str | None:
    """None where the text is not plainly a table."""
    if named := _NAMED_DELIMITER.match(text):
        return named[1]
    delimiter = likeliest_delimiter(text)
    rows = _sample(text, delimiter)
    width, count = _usual_width(rows)
    even = [at for at, row in enumerate(rows) if len(row) == width]
    # Text has a reader for tables that are set with tabs, which keeps the paragraphs around them.
    if count > 2 and delimiter != "\t" and len(rows) - (even[-1] + 1 - even[0]) <= MAX_LINES_AROUND:
        rows = rows[even[0] : even[-1] + 1]
    # Clauses that hold a figure are parted by commas too.
    clauses = sum(all(_CLAUSE.search(cell) for cell in (row[0], row[-1])) for row in rows)
    sentences = clauses + sum(row[-1].endswith((".", "。")) and len(row[-1]) > 10 for row in rows)
    is_short = sum(len(cell.strip()) + 1 for row in rows for cell in row) < MAX_MEAN_CELL * width * len(rows)
    is_table = count > 1 and count >= MIN_EVEN_ROWS * len(rows) and is_short and sentences < len(rows) / 2
    return delimiter if is_table else None


def likeliest_delimiter(text: str) -> str:
    """The one that parts most lines into the same number of cells."""
    if named := _NAMED_DELIMITER.match(text):
        return named[1]
    counts = {delimiter: _usual_width(_sample(text, delimiter))[1] for delimiter in DELIMITERS}
    if not any(counts.values()):
        return ","
    # Where every row has decimal commas, the commas are as even as any delimiter.
    body = text[:SAMPLE].strip().partition("\n")[2]
    if not re.search(r"(?<!\d),|,(?!\d)", body) and any(counts[other] > 1 for other in DELIMITERS[:-1]):
        del counts[","]
    return max(counts, key=lambda delimiter: counts[delimiter])


def _sample(text: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text[:SAMPLE]), delimiter=delimiter, skipinitialspace=True)
    return [row for row in rows if any(row)]


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """And how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))


def _is_spaced(text: str, delimiter: str) -> bool:
    """Whether a space stands between the delimiters and the quotation marks, which would then not count."""
    return bool(
        re.search(rf'{re.escape(delimiter)} +"[^"\n]*" *(?:{re.escape(delimiter)}|$)', text[:SAMPLE], re.MULTILINE)
    )


def _unwrapped(value: str) -> str:
    """Exports write `="007"` or `'-5` to keep a spreadsheet from changing a value."""
    found = _KEPT_AS_TEXT.fullmatch(value)
    return value if not found or re.fullmatch(r"'\d\d", value) else found[1] or found[2] or ""


def _with_prose_rejoined(records: list[Record], delimiter: str) -> list[Record]:
    """A title or a note that was typed in has no quotation marks around its commas."""
    parted = [record for record in records if len(record.values) > 1]
    spaced = [record for record in parted if all(value.startswith(" ") for value in record.values[1:])]
    width = _usual_width([record.values for record in parted])[0]
    for record in spaced:
        is_odd = len(record.values) != width or 3 * len(spaced) < len(parted)
        if is_note(record.values[0]) or (is_odd and not any(map(is_figure, record.values))):
            record.values = [delimiter.join(record.values)]
    return records


def _check_widths(records: list[Record], delimiter: str) -> None:
    """A delimiter within a value moves every later value of its row under the wrong header."""
    first = next((at for at, record in enumerate(records) if any(map(is_figure, record.values))), 0)
    head = max(records[: first or 1], key=lambda record: len(record.values))
    is_title = len(head.values) == 1 and delimiter != ","
    for record in () if is_title else records[first:]:
        if any(map(str.strip, record.values[len(head.values) :])) and not is_note(record.values[0]):
            raise ReadError(
                f"line {record.line} has {len(record.values)} values, but the header on line {head.line} has "
                f"{len(head.values)}; put quotation marks around a value that holds {delimiter!r}, or name every column"
            )
