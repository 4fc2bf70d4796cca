"""Grows a table from its rows of numbers: up to the top of its header, and down to the end of its last label."""

from collections.abc import Sequence
from itertools import pairwise

from tercet.document import Box
from tercet.geometry.boxes import enclose, holds, overlap_x
from tercet.geometry.phrases import Phrase
from tercet.language.layout import parse_caption
from tercet.language.periods import find_periods
from tercet.language.units import stated_unit
from tercet.tables.cells import Line, Rules, is_dated
from tercet.tables.page_text import PageText, is_caption_or_note, rows_of
from tercet.tables.rows import OPEN_END

MAX_HEADER_REACH = 24
MAX_FIRST_GAP, MAX_RULED_GAP, MAX_HEADER_GAP = 3.2, 4.5, 1.5
WRAP_GAP = 0.6
MAX_OVERHANG, MAX_HEADER_WIDTH = 4, 12
"""In text heights."""
MAX_LONE_HEADER = 60
"""Characters."""
MAX_HEADINGS = 5
"""Lines without numbers, between the header and the first row that has some."""


def with_header(body: Box, values: Box, text: PageText, rules: Rules, others: Sequence[Box]) -> tuple[Box, int]:
    """Returns the box with the header, and the most headers that one line has over the numbers."""
    header = _Header(body, values, text, rules)
    reach = body._replace(top=body.top - MAX_HEADER_REACH * header.height, bottom=body.top)
    for line in _lines(text, reach)[::-1]:
        own = [phrase for phrase in line if phrase not in text.running or overlap_x(phrase.box, values) > 0]
        if own and (_is_foreign(own, body, text, others) or not header.take(own)):
            break
    return header.table, header.width


class _Header:
    """Takes the lines above a table's first row of numbers, one by one from the nearest."""

    def __init__(self, body: Box, values: Box, text: PageText, rules: Rules) -> None:
        self._body, self._values, self._text, self._rules = body, values, text, rules
        self.height = min(phrase.box.height for phrase in text.between(body.top, body.bottom))
        levels = sorted(
            {round(phrase.box.top) for phrase in text.between(values.top, values.bottom) if holds(values, phrase.box)}
        )
        self._row_gap = min((lower - upper for upper, lower in pairwise(levels)), default=0)
        """A header may stand as far above the first row as the rows are apart."""
        self.table = self._reached = body
        self.width = 0
        self._undecided = 0
        """Lines without headers, which belong to the table only if a header stands above them."""

    def take(self, line: Line) -> bool:
        """Returns False where the table has ended."""
        values, height = self._values, self.height
        box = enclose(phrase.box for phrase in line)
        blank = self._reached.top - box.bottom
        rules = self._rules.between(box.center_y, self._reached.top + height / 2)
        is_underlined = any(rule.left > self._body.left + height and overlap_x(rule, box) > 0 for rule in rules)
        is_ruled_off = self._rules.part_fully(box.center_y, self._reached.top + height / 2, self._body)
        first_gap = MAX_RULED_GAP if is_ruled_off and not self.width and len(line) > 1 else MAX_FIRST_GAP
        allowed = (MAX_HEADER_GAP if self.width and not is_underlined else first_gap) * box.height
        if blank > max(allowed, self._row_gap * (not self.width and len(line) > 1)):
            return False
        over = [each for each in line if values.left - 1.5 * height < each.box.center_x < values.right + 3 * height]
        is_capped = bool(self.width) and not self._undecided and is_ruled_off
        is_narrow = box.width < min(values.width / 2, 9 * height)
        is_wrapped = bool(self.width) and is_narrow and blank < WRAP_GAP / 2 * height
        is_wrapped = is_wrapped or (self.table != self._body and not is_ruled_off and self._opens_header(box))
        if over and (len(line) > 1 or is_wrapped or self._is_spanner(line[0], is_underlined)):
            if is_capped and not self._is_upper_level(over, blank):
                return False
            # A unit or a heading across the columns may stand between the header and the first row.
            is_band = len(over) == 1 and values.width > 8 * height and not self.width
            self.table, self._undecided = enclose([self.table, self._reached, box]), 0
            self.width = max(self.width, len(over) * (not is_band))
        elif is_capped or self._is_outside(line, bool(over), blank):
            return False
        elif blank < 0 if self.width else self.table == self._reached and self._opens_label(line[0], blank):
            self.table = self.table.union(box)
        else:
            self._undecided += 1
        self._reached = self._reached.union(box)
        return True

    def _opens_header(self, box: Box) -> bool:
        """Whether a line is set as the first of the header below it: as large, close above it, and in line."""
        if box.left < self._values.left - 3 * box.height or box.width > MAX_HEADER_WIDTH * box.height:
            return False
        below = (each.box for each in self._text.between(box.bottom, box.bottom + (WRAP_GAP + 0.5) * box.height))
        return any(
            min(abs(own.center_x - box.center_x), abs(own.right - box.right), abs(own.left - box.left)) < 1
            for own in below
            if abs(own.height - box.height) < 0.1 * box.height and holds(self.table, own)
        )

    def _is_outside(self, line: Line, is_over_numbers: bool, blank: float) -> bool:
        if self.width:
            return bool(self._undecided) or is_over_numbers or blank > self.height
        return self._undecided >= MAX_HEADINGS or (self.table != self._body and len(line[0].text) > MAX_LONE_HEADER)

    def _is_spanner(self, phrase: Phrase, is_underlined: bool) -> bool:
        """Whether a line that stands alone is a header of columns, and no title of the table."""
        box, body, values = phrase.box, self._body, self._values
        if box.left < max(values.left - 6 * box.height, body.left + 0.4 * (values.left - body.left)):
            return False
        if (
            is_underlined
            or stated_unit(phrase.text)
            or (not self.width and box.width < values.width / 2 + 4 * box.height)
        ):
            return True
        is_centred_on_table = abs(box.center_x - body.center_x) < box.height < abs(box.center_x - values.center_x)
        is_dated_line = bool(find_periods(phrase.text)) and len(phrase.text) < MAX_LONE_HEADER
        return (box.width < 0.7 * values.width or is_dated_line) and not is_centred_on_table

    def _is_upper_level(self, over: Line, blank: float) -> bool:
        """Whether a line above a rule across the whole table is still part of the header."""
        box = over[0].box
        is_boxed = self._rules.part_fully(box.top - 3 * box.height, box.center_y, self._body)
        is_centred = (
            abs(box.center_x - self._values.center_x) < 2 * box.height < abs(box.center_x - self._body.center_x)
        )
        if len(over) > 1 and all(is_dated(phrase.text) for phrase in over):
            return True
        return blank < 1.2 * box.height and (
            len(over) > 1 or is_boxed or is_centred or bool(find_periods(over[0].text))
        )

    def _opens_label(self, phrase: Phrase, blank: float) -> bool:
        """Whether the line is the first of a wrapped label, or the heading of the first rows."""
        box, top = phrase.box, self.table.top
        below = [each for each in self._text.between(top, top + box.height) if overlap_x(each.box, box) > 0]
        is_heading = phrase.text.endswith(":") and len(phrase.text) < MAX_LONE_HEADER
        reads_on = not below or below[0].text[0].islower() or bool(OPEN_END.search(phrase.text))
        is_centred = _is_centred(box, self._values.top + box.height / 2, self._values, self._text)
        return blank < WRAP_GAP * box.height and (is_heading or reads_on or is_centred)


def with_tail(table: Box, values: Box, text: PageText, rules: Rules, others: Sequence[Box]) -> Box:
    """Returns the box with the lines that end its last label, and with any last rows that hold words."""
    height = min(phrase.box.height for phrase in text.between(values.top, values.bottom))
    for line in _lines(text, table._replace(top=table.bottom, bottom=table.bottom + MAX_HEADER_REACH * height)):
        box = enclose(phrase.box for phrase in line)
        blank = box.top - table.bottom
        if blank > 1.2 * height or _is_foreign(line, table, text, others):
            break
        is_ruled_off = rules.part_fully(table.bottom - height / 2, box.center_y, table)
        in_columns = sum(values.left - height < phrase.box.center_x < values.right + height for phrase in line)
        is_row = in_columns > 1 and not any(is_dated(phrase.text) for phrase in line[1:])
        is_row = is_row and all(phrase.box.width < values.width / 2 for phrase in line[1:])
        ends_label = blank < WRAP_GAP * height and not is_ruled_off and line[0].box.right < values.left
        is_centred = _is_centred(line[0].box, values.bottom - box.height / 2, values, text)
        if not (is_row or (ends_label and (line[0].text[0].islower() or blank < 0 or is_centred))):
            break
        table = table.union(box)
    return table


def _is_centred(box: Box, row: float, values: Box, text: PageText) -> bool:
    """Whether the figures at `row` stand amid a label: a line like this stands alone as far on their other side."""
    level = 2 * row - box.center_y
    mirrored = text.between(level - 0.2 * box.height, level + 0.2 * box.height)
    own = [phrase.box for phrase in mirrored if phrase.box.right > box.left and phrase.box.left < values.right]
    return len(own) == 1 and abs(own[0].left - box.left) < 1 and abs(box.center_y - row) < 1.6 * box.height


def _lines(text: PageText, area: Box) -> list[Line]:
    def is_within(box: Box) -> bool:
        return overlap_x(box, area) > (-box.height if box.width < 5 * box.height else 0)

    return rows_of([phrase for phrase in text.between(area.top, area.bottom) if is_within(phrase.box)])


def _is_foreign(line: Line, table: Box, text: PageText, others: Sequence[Box]) -> bool:
    """Whether the line is a caption, a note, prose, or part of something else."""
    return bool(len(line) > 1 and parse_caption(f"{line[0].text} {line[1].text}"[:30])) or any(
        is_caption_or_note(phrase)
        or (phrase in text.running and phrase.box.width > 14 * phrase.box.height)
        or (phrase.box.right > table.right + MAX_OVERHANG * phrase.box.height and phrase.box.left < table.center_x)
        or any(holds(other, phrase.box) for other in others)
        for phrase in line
    )
