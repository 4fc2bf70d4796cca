"""Finds tables by their columns of numbers, whether or not they are ruled, and grows them to their labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tercet.document import Box
from tercet.geometry.boxes import enclose, overlap_x, overlap_y, pad
from tercet.geometry.phrases import Phrase, text_height
from tercet.tables.cells import Line, Rules, is_dated, is_numeric
from tercet.tables.extent import with_header, with_tail
from tercet.tables.page_text import PageText

MAX_ROW_DISTANCE = 24
"""In text heights, between two rows of numbers that headings and wrapped labels part."""
MAX_BLANK = 5.5
"""In text heights, of blank space within a table."""
IN_ROWS = 0.7
"""Of a neighbouring column's phrases: so many must stand on the table's rows for it to be one of its columns."""
LONG_SENTENCE = 70
"""Bytes."""
_SIGN = re.compile(r"[$€£¥₩₹%)*]+|[+△▲]|R\$|US\$|p\.?p\.?|bps?|pts?|x")
_BLANK = re.compile(r"[$€£¥]? ?[-–—−….:·/]+ ?%?|\. \.|n\.?/?[adm]\.?|nil|\(?[xz]\)?", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"\(?\d{1,2}(?:\.\d{1,2})*[.)]?|\[\d+\]")


@dataclass
class _Body:
    """Rows of numbers that stand under each other."""

    rows: list[Line]
    values: Box
    """Around the numbers."""
    between: list[Line] = field(default_factory=list)
    """The words that have stood in its columns since its last row."""
    reached: float = 0
    """The bottom of the last line within it, of any kind."""

    def add(self, row: Line) -> None:
        self.rows.append(row)
        self.values = enclose([self.values, *(phrase.box for phrase in row)])
        self.between, self.reached = [], self.values.bottom


def aligned_tables(text: PageText, rules: Rules, taken: Sequence[Box] = ()) -> list[Box]:
    """Returns a box around each table. None reaches into the `taken` boxes."""
    bodies = _bodies(text)
    if not bodies:
        return []
    spans: list[tuple[Box, _Body]] = []
    for body in sorted(bodies, key=lambda body: -len(body.rows)):
        box = _with_text_columns(body, bodies, text, rules)
        for other, larger in [span for span in spans if overlap_x(span[0], box) > 0 and overlap_y(span[0], box) > 0]:
            spans.remove((other, larger))
            box, body = box.union(other), _Body(larger.rows + body.rows, larger.values.union(body.values))
        spans.append((box, body))
    tables: list[Box] = []
    for box, body in sorted(spans, key=lambda span: span[0].top):
        others = [*taken, *tables, *(other for other, _ in spans if other != box)]
        whole, headers = with_header(box, body.values, text, rules, others)
        width = max(sum(not _SIGN.fullmatch(phrase.text) for phrase in row) for row in body.rows)
        is_labelled = box.width > body.values.width + 1
        is_headed = width > 1 and headers >= (2 + width / 3 if is_labelled and width > 3 else width)
        if is_headed or (len(body.rows) > 1 and (is_labelled or width > 1)):
            tables.append(pad(with_tail(whole, body.values, text, rules, others), 0.5))
    return tables


def _bodies(text: PageText) -> list[_Body]:
    done: list[_Body] = []
    active: list[_Body] = []
    for line in text.lines:
        strips = _strips(line)
        top = min(phrase.box.top for phrase in line)
        for body in list(active):
            if not _goes_on(body, line, strips, top, text):
                active.remove(body)
                done.append(body)
        for strip in strips:
            fitting = [body for body in active if _is_under(strip, body)]
            if not fitting:
                active.append(_Body([strip], enclose(phrase.box for phrase in strip), [], strip[0].box.bottom))
                continue
            for other in fitting[1:]:
                active.remove(other)
                fitting[0].rows += other.rows
                fitting[0].values = fitting[0].values.union(other.values)
            fitting[0].add(strip)
    return [body for body in done + active if not _are_note_marks(body, text)]


def _are_note_marks(body: _Body, text: PageText) -> bool:
    """Whether it is only the raised numbers that open notes, each with its words right after it."""

    def opens_note(mark: Phrase) -> bool:
        box = mark.box
        after = (own for own in text.between(box.top, box.bottom) if 0 < own.box.left - box.right < 2 * box.height)
        return mark.text.isdecimal() and any(len(own.text) > 8 and own.box.height > 1.1 * box.height for own in after)

    return all(len(row) == 1 and len(row[0].text) < 3 and opens_note(row[0]) for row in body.rows)


def _strips(line: Line) -> list[Line]:
    """Each unbroken series of entries that holds a number. A year counts only beside one."""
    strips: list[Line] = [[]]
    for before, phrase, following in zip([None, *line], line, [*line[1:], None], strict=False):
        words = phrase.text
        if before and following and _is_within_sentence(before, phrase, following):
            continue
        # The small mark of a note may stand beside a table's last figure.
        opens_item = (
            following is not None
            and (not strips[-1] or (before is not None and phrase.box.height < 0.8 * before.box.height))
            and _LIST_NUMBER.fullmatch(words)
            and following.box.left - phrase.box.right < 3 * phrase.box.height
            and sum(map(str.isalpha, following.text)) > 3
        )
        is_year = words.isdecimal() and bool(strips[-1])
        if not opens_item and (_is_number(words) or is_year or _SIGN.fullmatch(words) or _BLANK.fullmatch(words)):
            strips[-1].append(phrase)
        elif strips[-1]:
            strips.append([])
    return [strip for strip in strips if any(_is_number(phrase.text) for phrase in strip) or _all_blank(strip)]


def _is_within_sentence(before: Phrase, phrase: Phrase, after: Phrase) -> bool:
    """The wide spaces of a justified line cut it at its numbers."""
    space = 0.8 * phrase.box.height
    is_close = phrase.box.left - before.box.right < space and after.box.left - phrase.box.right < space
    return is_close and is_numeric(phrase.text) and all(sum(map(str.isalpha, own.text)) > 2 for own in (before, after))


def _all_blank(strip: Line) -> bool:
    return len(strip) > 1 and all(_BLANK.fullmatch(phrase.text) for phrase in strip)


def _is_number(text: str) -> bool:
    return is_numeric(text) and not is_dated(text)


def _is_under(strip: Line, body: _Body) -> bool:
    slack = 0.5 * strip[0].box.height
    left, right = strip[0].box.left - slack, strip[-1].box.right + slack
    if right < body.values.left or left > body.values.right:
        return False
    above = [phrase.box for row in body.rows[-6:] for phrase in row]
    return len(body.rows) > 2 or any(overlap_x(box, phrase.box) > -slack for phrase in strip for box in above)


def _goes_on(body: _Body, line: Line, strips: list[Line], top: float, text: PageText) -> bool:
    height = body.rows[-1][0].box.height
    if top - body.values.bottom > MAX_ROW_DISTANCE * height or top - body.reached > MAX_BLANK * height:
        return False
    before = [phrase for phrase in line if phrase.box.left < body.values.right]
    if before and top > body.values.bottom - height / 2 and text.ends_table(before[-1], body.values):
        return False
    body.reached = max([body.reached, *(phrase.box.bottom for phrase in before[-1:])])
    own = [strip for strip in strips if _is_under(strip, body)]
    words = [
        phrase
        for phrase in before
        if phrase.box.right > body.values.left + height / 2 and not any(phrase in strip for strip in strips)
    ]
    if own:
        return not _opens_table(body, height)
    if words and any(_is_sentence(phrase) for phrase in words):
        return False
    # Labels that stand between the columns of numbers are no header.
    numbers = [phrase.box for row in body.rows[-3:] for phrase in row]
    if any(overlap_x(word.box, box) > 0 for word in words for box in numbers):
        # The next table may have more columns.
        body.between.append(before if _are_dates(before) else words)
    return True


def _are_dates(line: Line) -> bool:
    return len(line) > 1 and all(is_dated(phrase.text) for phrase in line)


def _is_sentence(phrase: Phrase) -> bool:
    text = phrase.text
    return len(text.encode()) > LONG_SENTENCE and (text.endswith((".", "。")) or text.count(" ") > 17)


def _opens_table(body: _Body, height: float) -> bool:
    """Whether the words since the last row are the header of another table."""
    headers = [line for line in body.between if len(line) > 1]
    if any(2 * sum(is_dated(phrase.text) for phrase in line) >= len(line) for line in headers):
        return True
    if len(body.between) > 2 and len(body.rows) > 1:
        return True
    if not headers:
        return False
    pitches = sorted(lower[0].box.top - upper[0].box.top for upper, lower in pairwise(body.rows)) or [1.2 * height]
    first = min(phrase.box.top for line in body.between for phrase in line)
    return first - body.rows[-1][0].box.top > 1.5 * max(pitches[len(pitches) // 2], height) or len(headers) > 1


def _with_text_columns(body: _Body, bodies: Sequence[_Body], text: PageText, rules: Rules) -> Box:
    """The numbers' box, widened to the labels on its left and to any columns of words on its right."""
    box = body.values
    height = text_height(body.rows[0])
    beside = [phrase for phrase in text.between(box.top, box.bottom) if phrase not in text.running]
    left = _columns([phrase for phrase in beside if phrase.box.left < body.values.left - 0.5])
    right = _columns([phrase for phrase in beside if phrase.box.left > body.values.right])
    across = _whole_rules(rules.between(box.top - 4 * height, box.bottom + 2 * height), box, height)
    foreign = {id(phrase) for other in bodies if len(other.rows) > 1 for row in other.rows for phrase in row}
    for columns, is_left in ((left[::-1], True), (right, False)):
        for index, column in enumerate(columns):
            own = enclose(phrase.box for phrase in column)
            on_rows = sum(
                any(overlap_y(phrase.box, row[0].box) > 0.7 * height for row in body.rows) for phrase in column
            )
            gap = (own.right, box.left) if is_left else (box.right, own.left)
            bridges = sum(rule.left < gap[0] - height and rule.right > gap[1] + height / 2 for rule in across)
            is_ruled = bridges > 0
            is_parted = not is_ruled and any(overlap_x(rule, own) > own.width / 2 for rule in across)
            in_rows = on_rows >= IN_ROWS * len(column) and on_rows >= 0.4 * len(body.rows) and on_rows > 1
            is_stub = is_left and not index and any(id(phrase) not in foreign for phrase in column)
            reach = (gap[0] if is_stub else min(own.left, gap[0]), max(own.right, gap[1]))
            if text.has_prose(Box(reach[0], box.top, reach[1], box.bottom)):
                break
            # Labels that recur do not tell the rows apart, so those of their groups stand further left.
            is_outer = index == 1 and 2 * len({phrase.text for phrase in columns[0]}) <= len(columns[0]) >= len(column)
            spans_rows = is_left and len(column) > 1 and (is_outer or _shares_header(own, box, text, height))
            # A label of several rows may stand on none of them.
            is_within_rules = is_ruled and (on_rows or (is_left and bridges > 2))
            if not (is_stub or is_within_rules or ((in_rows or spans_rows) and not is_parted)):
                break
            box = box.union(own._replace(top=box.top, bottom=box.bottom))
    return box


def _whole_rules(across: list[Box], values: Box, height: float) -> Sequence[Box]:
    """Where the rules over the numbers are drawn in pieces, one for each column, so are those over the labels."""
    levels = [round(rule.top) for rule in across if overlap_x(rule, values) > 0]
    return Rules(across, []).joined(height).across if len(levels) >= 2 * len(set(levels)) else across


def _shares_header(column: Box, table: Box, text: PageText, height: float) -> bool:
    """Whether a narrow column close to the table has a header on the same line as the table's own."""
    if table.left - column.right > 6 * height or column.width > 12 * height:
        return False
    above = [phrase for phrase in text.between(table.top - 2 * height, table.top) if phrase not in text.running]
    own = [phrase.box for phrase in above if overlap_x(phrase.box, column) > 0 and phrase.box.right < table.left]
    beside = [phrase.box for phrase in above if overlap_x(phrase.box, table) > 0]
    return bool(own) and sum(abs(box.center_y - own[-1].center_y) < 0.1 * height for box in beside) > 1


def _columns(phrases: list[Phrase]) -> list[Line]:
    """Groups of phrases that overlap sideways, from left to right."""
    columns: list[Line] = []
    right = float("-inf")
    for phrase in sorted(phrases, key=lambda phrase: phrase.box.left):
        if phrase.box.left > right:
            columns.append([])
        columns[-1].append(phrase)
        right = max(right, phrase.box.right)
    return columns
