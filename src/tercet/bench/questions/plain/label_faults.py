"""Finds the labels that no question should quote: those that are fused or cut, or that carry notation."""

import re
from itertools import pairwise

from tercet.document import Document, Paragraph, Table
from tercet.facts.headers import naming_words
from tercet.facts.index import squeezed
from tercet.language.layout import is_total
from tercet.language.text import is_unspaced

MIN_WRAPPED = 10
"""Characters. A shorter label does not fill its column, so it has not run on into the next row."""

_NOTATION = re.compile(r"[\[\]{}=#†‡§^_\\]|[(（]\s*(?:[a-zN]|n[.,°º]\W*|\d+\s*[-+/]\s*\d)\s*[)）]|^[Nn][.°º]? |/$")
_COMPOUND = re.compile(r"[A-Z][a-z]{3,}-[a-z]{3,}")


def has_notation(label: str) -> bool:
    """Whether a label holds a sign that is read and not said, such as "[n]", "(a)" or "A=B"."""
    return bool(_NOTATION.search(label))


def common_words_of(document: Document) -> set[str]:
    """Returns the words that a document's prose writes in lower case, and so are no names."""
    prose = " ".join(block.text for block in document.blocks if isinstance(block, Paragraph))
    return {word for word in re.findall(r"\w+", prose) if word.islower()}


def is_fused_label(label: str, common_words: set[str]) -> bool:
    """Whether a name has run into its description, as a capital in the middle of a lower-case phrase shows."""
    words = label.split()
    return any(
        earlier.isalpha()
        and (_COMPOUND.fullmatch(later) or (later.istitle() and len(later) > 3 and later.lower() in common_words))
        and any(word.islower() and naming_words(word) for word in words[at + 2 :])
        for at, (earlier, later) in enumerate(pairwise(words))
    )


def wrapped_rows(table: Table) -> set[int]:
    """Returns the row that fills the column of labels, and the next, where a script shows no sign of a cut word."""
    labels = {row: path[-1] for row in range(table.header_rows, table.height) if (path := table.row_path(row))}
    widest = max(MIN_WRAPPED, *map(len, labels.values()), 0)
    full = (row for row, label in labels.items() if len(label) == widest and is_unspaced(label))
    return {each for row in full for each in (row, row + 1)}


def phrases_of(document: Document) -> set[str]:
    """Returns the texts of a document's cells, in lower case."""
    return {cell.text.lower() for table in document.tables for cell in table.cells if not cell.quantity}


def split_rows(table: Table, phrases: set[str]) -> set[int]:
    """Returns the rows that hold a part each of one label, as the same label shows where it is printed whole."""
    split = set()
    for row in range(table.header_rows, table.height - 1):
        for column in range(table.header_columns):
            upper, lower = table.grid[row][column], table.grid[row + 1][column]
            if upper and lower and upper.text and lower.text:
                joined = {joint.join((upper.text, lower.text)).lower() for joint in ("", " ")}
                split |= {row, row + 1} if joined & phrases else set()
    return split


def closed_headings(table: Table, row: int) -> set[str]:
    """Returns the headings above a row whose total stands before it, and which therefore no longer hold."""
    closed, heading = set(), row
    while (above := table.row_parents.get(heading, heading)) < heading:
        heading, name = above, "".join(table.row_path(above)[-1:])
        between = ("".join(table.row_path(each)[-1:]) for each in range(heading + 1, row))
        if any(is_total(label) and _is_total_of(label, name) for label in between):
            closed.add(name)
    return closed


def _is_total_of(total: str, heading: str) -> bool:
    return squeezed(heading.strip(":： ")) in squeezed(total) or (" " not in total and not is_unspaced(total))
