"""The words that the web app lays unseen over a page's picture, so that they can be selected and marked."""

import re
from collections.abc import Iterator, Sequence

from pydantic import Field

from tercet.document import Box, Document, Heading, Location, Paragraph, Table, Value
from tercet.geometry.boxes import holds, overlap_y, rounded
from tercet.geometry.phrases import Phrase
from tercet.language.text import is_right_to_left
from tercet.readers.pdf.content.page import Page

MAX_GARBLED = 1
"""Characters of a run. One unknown character is a bullet or a ligature."""
# Numbers and punctuation are words of their own, since a script without spaces has no other breaks.
_WORD = re.compile(r"(\d+(?:[.,]\d+)*|[^\s\d.,:;()%，。、：；（）]+|\S)\s*")


class Word(Value):
    text: str = Field(description="With the space or the line break that follows it.")
    box: Box
    angle: int = Field(default=0, description="Degrees anticlockwise.")


def words_on(page: Page, document: Document) -> list[Word]:
    """Returns the page's visible words in the file's order, and then those that only OCR could read."""
    runs = [run for run in page.runs if run.garbled <= MAX_GARBLED]
    words = []
    for run, after in zip(runs, [*runs[1:], None], strict=False):
        is_level = after is not None and overlap_y(run.box, after.box) > run.box.height / 2
        for text, box in _words_of(run, " " if is_level else "\n"):
            words.append(Word(text=text, box=page.locate(box).box or box, angle=round(run.angle + page.turn) % 360))
    printed = [word.box for word in words]
    for line in _lines_read(document, page.number):
        if not any(holds(line.box, box) or holds(box, line.box) for box in printed):
            words += [Word(text=text, box=rounded(box)) for text, box in _words_of(line, "\n")]
    return words


def _words_of(phrase: Phrase, ending: str) -> Iterator[tuple[str, Box]]:
    """A phrase that is turned or runs from right to left stays whole, as its characters' places are not known."""
    if phrase.angle or is_right_to_left(phrase.text):
        yield phrase.text + ending, phrase.box
        return
    for word in _WORD.finditer(phrase.text):
        yield word[0] + ending * (word.end() == len(phrase.text)), phrase.part(*word.span(1)).box


def _lines_read(document: Document, number: int) -> Iterator[Phrase]:
    for block in document.blocks:
        lines: Sequence[tuple[str, Location | None]] = ()
        if isinstance(block, Table):
            lines = [
                (cell.corrected_from or cell.text, cell.location) for cell in block.cells if cell.corrected_from != ""
            ]
        elif isinstance(block, Paragraph) and block.lines:
            ends = [*(line.offset for line in block.lines[1:]), None]
            lines = [(block.text[own.offset : end], own.location) for own, end in zip(block.lines, ends, strict=True)]
        elif isinstance(block, Heading | Paragraph):
            lines = [(block.text, block.location)]
        yield from (Phrase(text.strip(), at.box) for text, at in lines if at and at.page == number and at.box)
