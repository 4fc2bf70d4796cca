"""A page's text as the search for tables sees it: by lines, with the running text told from what may be cells."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from tercet.document import Box
from tercet.geometry.boxes import holds, overlap_x, overlap_y
from tercet.geometry.phrases import Phrase, Text
from tercet.language.layout import is_note, parse_caption
from tercet.language.units import MAX_UNIT_NAME, parse_unit
from tercet.tables.cells import Line, is_entry

MIN_PASSING_LINES = 5
MIN_PROSE_LINES = 3
MIN_PROSE_WIDTH = 7
MAX_PROSE_PITCH, MAX_STRETCH = 2.2, 1.5
"""In text heights."""
FULL_LINE = 0.7
"""Of the widest line of its paragraph."""


class PageText:
    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.phrases = sorted((phrase for phrase in phrases if not phrase.angle), key=lambda p: p.box.center_y)
        self._levels = [phrase.box.center_y for phrase in self.phrases]
        self.lines = rows_of(self.phrases)

    def between(self, top: float, bottom: float) -> list[Phrase]:
        return self.phrases[bisect(self._levels, top) : bisect(self._levels, bottom)]

    def has_prose(self, area: Box) -> bool:
        return any(phrase in self.running and holds(area, phrase.box) for phrase in self.between(area.top, area.bottom))

    def ends_table(self, phrase: Phrase, values: Box) -> bool:
        """Whether the phrase cannot stand within a table whose numbers are there."""
        crosses = overlap_x(phrase.box, values) > min(values.width / 2, 6 * phrase.box.height)
        return (crosses and phrase in self.running) or is_caption_or_note(phrase)

    @cached_property
    def running(self) -> set[Phrase]:
        return {phrase for lines in self.paragraphs for phrase in (*lines, *self._stretched_words(lines))}

    def _stretched_words(self, paragraph: Line) -> Iterator[Phrase]:
        """Yields the words that the wide spaces of justified lines have cut off."""
        margin = max(line.box.right for line in paragraph) + 1
        for box in (line.box for line in paragraph if line.box.right < margin - 2 * line.box.height):
            words, end = [], box.right
            for word in sorted(self.between(box.center_y - 0.5, box.center_y + 0.5), key=lambda own: own.box.left):
                if 0 < word.box.left - end < MAX_STRETCH * box.height and word.box.right < margin:
                    words.append(word)
                    end = word.box.right
            if end > margin - box.height / 2 and not all(is_entry(word.text) for word in words):
                yield from words

    @cached_property
    def paragraphs(self) -> list[Line]:
        """The lines of each stretch of prose. Labels differ by their ragged lines and the numbers beside them."""
        labels = self._labels
        stacks: list[Line] = []
        active: list[Line] = []
        for phrase in self.phrases:
            box = phrase.box
            active = [own for own in active if box.top - own[-1].box.top < MAX_PROSE_PITCH * own[-1].box.height]
            if above := next((own for own in active if _is_next_line(own[-1].box, box)), None):
                above.append(phrase)
            elif box.width > MIN_PROSE_WIDTH * box.height:
                active.append([phrase])
                stacks.append(active[-1])
        stubs = {a for a, *rest in self.lines if len(rest) > 1 and all(map(_follows_label, rest))}
        return [own for own in stacks if _is_prose(own, labels) and len(stubs & set(own)) < max(2, len(own) / 4)]

    def prose_within(self, table: Box) -> set[Phrase]:
        """Returns the lines of paragraphs that run past the table or past row after row, and so are no part of it."""
        lines: set[Phrase] = set()
        for paragraph in (own for own in self.paragraphs if len(own) >= MIN_PASSING_LINES):
            inside = [phrase for phrase in paragraph if holds(table, phrase.box)]
            if not inside:
                lines.update(self._stretched_words(paragraph))
            if len(inside) < 2 or self._labels.intersection(inside[:2]):
                continue
            beside = self.between(inside[0].box.top, inside[-1].box.bottom)
            rows = sum(phrase in self._labels and not is_entry(phrase.text) for phrase in beside)
            if len(paragraph) - len(inside) > 1 or rows >= max(MIN_PASSING_LINES, len(inside) / 2):
                lines.update(inside)
        return lines

    @cached_property
    def _labels(self) -> set[Phrase]:
        return {a for line in self.lines for a, b in pairwise(line) if _follows_label(b)}


def rows_of(phrases: Sequence[Text]) -> list[list[Text]]:
    """Groups phrases, given from the top down, by their level. It is stricter than `lines_of`, for whole pages."""
    lines: list[list[Text]] = []
    for phrase in phrases:
        first = lines[-1][0].box if lines else None
        if first and phrase.box.center_y - first.center_y < 0.4 * min(first.height, phrase.box.height):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda phrase: phrase.box.left) for line in lines]


def is_caption_or_note(phrase: Phrase) -> bool:
    opening = phrase.text[:30]
    return not opening[:1].isdigit() and bool(parse_caption(opening) or is_note(opening))


def _follows_label(phrase: Phrase) -> bool:
    """Whether it is a number, or the unit that stands between a label and its numbers."""
    return is_entry(phrase.text) or (len(phrase.text) <= MAX_UNIT_NAME and bool(parse_unit(phrase.text)))


def _is_next_line(upper: Box, lower: Box) -> bool:
    height = upper.height
    is_flush = -4 * height < lower.left - upper.left < 1.5 * height or abs(lower.right - upper.right) < height / 2
    is_below = overlap_x(upper, lower) > -height and overlap_y(upper, lower) < height / 3
    return is_flush and is_below and abs(lower.height - height) < 0.15 * height


def _is_prose(stack: Line, labels: set[Phrase]) -> bool:
    if len(stack) < MIN_PROSE_LINES or 2 * sum(phrase in labels for phrase in stack) >= len(stack) - 1:
        return False
    # Long labels, such as a survey's statements, each begin on the line of their figures.
    openings = [phrase.text[0] for phrase in stack if phrase in labels]
    if len(openings) > max(2, len(stack) / 5) and all(own.isupper() or own.isdigit() for own in openings):
        return False
    widths = sorted(phrase.box.width for phrase in stack)
    usual = widths[len(widths) * 3 // 4]
    if usual < MIN_PROSE_WIDTH * stack[0].box.height:
        return False
    full = sum(width > FULL_LINE * usual for width in widths)
    runs_on = sum(not phrase.text[0].isupper() and not phrase.text[0].isdigit() for phrase in stack[1:])
    has_sentences = any(mark in phrase.text + " " for phrase in stack for mark in (". ", ", ", "。", "，", "、", "، "))
    return full >= 0.6 * len(stack) and runs_on >= 0.3 * len(stack) and has_sentences
