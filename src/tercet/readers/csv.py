"""Values parted by commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections import Counter

from tercet.document import Location
from tercet.errors import ReadError
from tercet.readers.drafts import CellDraft, Contents, TableDraft, leading_space
from tercet.readers.encoding import decode_text
from tercet.readers.source import Source

DELIMITERS = "\t;|,"
"""In order of preference: a file parted by semicolons is often full of decimal commas."""
SAMPLE = 50_000
MIN_EVEN_ROWS = 0.6
MAX_MEAN_CELL = 30
"""Characters. Prose has commas too, but longer stretches between them."""
_CLAUSE = re.compile(r"[^\W\d]{2} ?[-\d.]*\d")
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?\n')


def read(source: Source) -> Contents:
    text = decode_text(source.data, source.charset)
    delimiter = find_delimiter(text) or max(DELIMITERS, key=text.count)
    text = _NAMED_DELIMITER.sub("\n", text, count=1) if _NAMED_DELIMITER.match(text) else text
    rows = csv.reader(io.StringIO(text), delimiter=delimiter)
    cells = []
    try:
        for row, values in enumerate(rows):
            if any(
                value.count("\n") > 10 or ("\n" in value and value.endswith("\n") and text.count('"') % 2)
                for value in values
            ):
                raise csv.Error("a quotation mark is never closed")
            place = Location(anchor=f"line {rows.line_num}")
            cells += [
                CellDraft(row, at, value, indent=leading_space(value), location=place)
                for at, value in enumerate(values)
            ]
    except csv.Error as error:
        raise ReadError(f"the CSV is damaged at or before line {rows.line_num} ({error}); export it again") from error
    return Contents([TableDraft(cells)])


def find_delimiter(text: str) -> str | None:
    """The one that parts most lines into the same number of short cells."""
    if named := _NAMED_DELIMITER.match(text):
        return named[1]
    evenness = {}
    for delimiter in DELIMITERS:
        rows = [row for row in csv.reader(io.StringIO(text[:SAMPLE]), delimiter=delimiter) if any(row)]
        width, count = (Counter(len(row) for row in rows if len(row) > 1).most_common(1) or [(0, 0)])[0]
        # Clauses that hold a figure are parted by commas too.
        clauses = sum(all(_CLAUSE.search(cell) for cell in (row[0], row[-1])) for row in rows)
        sentences = clauses + sum(row[-1].endswith((".", "。")) and len(row[-1]) > 10 for row in rows)
        if count > 1 and min(len(text), SAMPLE) < MAX_MEAN_CELL * width * len(rows) and sentences < len(rows) / 2:
            evenness[delimiter] = count / len(rows)
    best = max(evenness, key=lambda delimiter: evenness[delimiter], default=None)
    return best if best and evenness[best] >= MIN_EVEN_ROWS else None
