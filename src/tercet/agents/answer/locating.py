"""Finds where a cited sentence, and the answer's own words in it, stand on their pages."""

import re
from collections.abc import Sequence

from tercet.document import Document, Location, Paragraph, Table
from tercet.facts.fact import Fact
from tercet.geometry.boxes import holds

Span = tuple[int, int]


def span_of(words: Sequence[str], sentence: str) -> Span | None:
    """Returns the stretch of the sentence from the first of these words to the last, if it has them all."""
    matches = (re.search(rf"(?<![A-Za-z]){re.escape(each)}(?![A-Za-z])", sentence) for each in words)
    found = [match for match in matches if match]
    if not found or len(found) < len(words):
        return None
    return min(match.start() for match in found), max(match.end() for match in found)


def location_of(fact: Fact, span: Span | None, document: Document) -> Location:
    """Returns a fact's location. Of a sentence that goes on in another column or page, it is the part with the span."""
    if fact.origin.modality != "text" or not fact.location.page:
        return fact.location
    block = next((block for block in document.blocks if block.id == fact.origin.block), None)
    if isinstance(block, Table):
        # Its notes stand under its last row, which may be pages after its first.
        last = block.cells[-1].location
        return Location(page=last.page) if last and last.page != fact.location.page else fact.location
    if not (span and isinstance(block, Paragraph)) or (start := block.text.find(fact.text)) < 0:
        return fact.location
    end, words = start + len(fact.text), block.locate(start + span[0], start + span[0] + 1)
    parts = (block.locate(first, end) for first, _ in _by_line(block, start, end))
    return next((part for part in parts if _covers(part, words)), words)


def lines_of(sentence: str, span: Span | None, paragraph: Paragraph) -> list[Location]:
    """Returns a location for each printed line of a sentence of this paragraph, or of a span of that sentence."""
    if (start := paragraph.text.find(sentence)) < 0:
        return []
    first, last = span or (0, len(sentence))
    return [paragraph.locate(*piece) for piece in _by_line(paragraph, start + first, start + last)]


def _by_line(paragraph: Paragraph, start: int, end: int) -> list[Span]:
    breaks = [line.offset for line in paragraph.lines if start < line.offset < end]
    return list(zip([start, *breaks], [*breaks, end], strict=True))


def _covers(part: Location, words: Location) -> bool:
    return part.page == words.page and bool(part.box and words.box and holds(part.box, words.box))
