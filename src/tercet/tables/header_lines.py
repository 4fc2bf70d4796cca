"""Where a table's header ends."""

import re
from itertools import pairwise

from tercet.geometry.boxes import enclose
from tercet.geometry.phrases import Phrase
from tercet.language.layout import is_missing
from tercet.tables.cells import (
    IN_THOUSANDS,
    Line,
    Rules,
    is_data_line,
    is_dated,
    is_figure,
    is_numbered_header,
    is_numeric,
    level_of,
)

MAX_RULED_HEAD, MAX_UNRULED_HEAD = 10, 7
"""Lines."""
_GROUPED = re.compile(r"\d{1,3}(?:[ ,.]\d{3})+")


def head_length(lines: list[Line], rules: Rules, height: float) -> int:
    """In lines: down to the rule under the header, or else to the first figures."""
    length = _worded_head(lines, rules, height)
    if not len(lines) - length > 1 or len(lines[length]) < 3:
        return length
    below = [phrase.text for line in lines[length + 1 : length + 4] for phrase in line[1:]]
    texts = [phrase.text for phrase in lines[length]]
    label = "" if is_numeric(texts[0]) else texts.pop(0)
    are_named = any(len(line) >= len(texts) - 1 for line in lines[:length])
    return length + is_numbered_header(label, texts, below, are_named=are_named)


def _worded_head(lines: list[Line], rules: Rules, height: float) -> int:
    table = enclose(phrase.box for line in lines for phrase in line)
    data = [index for index, line in enumerate(lines) if is_data_line(line) or _is_blank_row(line)]
    later = [line for line in lines[1:] if len(line) > 1]
    stub_end = min((line[1].box.left for line in later), default=table.right)
    labelled = [line[0].box.center_x < stub_end and line[0].box.left < table.left + 4 * height for line in lines]
    parted = [
        index
        for index in range(1, min(len(lines), MAX_RULED_HEAD + 1))
        if rules.part_fully(level_of(lines[index - 1]), level_of(lines[index]), table)
    ]
    is_ruled = parted and _can_be_head(lines[: parted[0]], labelled, len(lines))
    length = _ruled_head(lines, parted, labelled, data) if is_ruled else _unruled_head(lines, labelled, data)
    if data and not any(len(line) > 2 for line in lines[:length]):
        length = next(
            (at + 1 for at in range(length, min(data[0], MAX_UNRULED_HEAD)) if _names_periods(lines[at])), length
        )
    # Rows whose first label is left blank may pass for a header, but no header has two lines of figures.
    figures = [
        at for at, line in enumerate(lines[:length]) if sum(is_figure(p.text) for p in line) > max(1, len(line) / 2)
    ]
    amounts = [at for at, line in enumerate(lines[:length]) if at and labelled[at] and sum(map(_is_amount, line)) > 1]
    blanks = [at for at, line in enumerate(lines[:length]) if at and labelled[at] and _is_blank_row(line)]
    length = figures[0] if len(figures) > 1 else min([length, *amounts, *blanks])
    # A heading may run on under the columns, or be centred over the labels.
    headings = [
        len(line) == 1 and (line[0].box.left < table.left + 2 * height or line[0].box.right < stub_end - 4 * height)
        for line in lines
    ]
    labelled = [is_label or is_heading for is_label, is_heading in zip(labelled, headings, strict=True)]
    return _above_headings(lines[:length], labelled) if length in data or length + 1 in data else length


def _above_headings(head: list[Line], labelled: list[bool]) -> int:
    """The headings of the first rows may stand above the first rule. They are no header of an empty corner."""
    end = len(head)
    while end > 1 and labelled[end - 1] and len(head[end - 1]) == 1:
        end -= 1
    is_below = end < len(head) and head[end][0].box.top > max(phrase.box.bottom for phrase in head[end - 1])
    return end if is_below and not any(labelled[:end]) else len(head)


def _is_blank_row(line: Line) -> bool:
    return len(line) > 1 and all(is_missing(phrase.text) for phrase in line[1:])


def _is_amount(phrase: Phrase) -> bool:
    return bool(_GROUPED.fullmatch(phrase.text)) and not IN_THOUSANDS.fullmatch(phrase.text)


def _names_periods(line: Line) -> bool:
    dated = sum(is_dated(phrase.text) for phrase in line)
    return dated > 1 and dated > len(line) / 3 and len(line) > 2


def _ruled_head(lines: list[Line], parted: list[int], labelled: list[bool], data: list[int]) -> int:
    """Past the first rule, for as long as finer headers follow."""
    widths = [len(line) - has_label for line, has_label in zip(lines, labelled, strict=True)]
    for end, following in pairwise(parted):
        one_label = not any(labelled[:end]) or not any(labelled[end:following])
        finer = max(widths[end:following]) > max(widths[:end])
        figures = (end > 1 or any(labelled[end:following])) and any(end <= index < following for index in data)
        if figures or not finer or not (one_label or max(map(len, lines[:end])) == 1):
            return end
    return parted[-1]


def _unruled_head(lines: list[Line], labelled: list[bool], data: list[int]) -> int:
    if data and not data[0] and labelled[0]:
        return 0
    end = next((index for index in data if index and (labelled[index] or not any(labelled[index:]))), None)
    end = data[0] if data and data[0] and (end is None or any(labelled[: data[0]])) else end
    if end is None or end > MAX_UNRULED_HEAD:
        end = next((index for index in range(1, len(lines)) if labelled[index] and len(lines[index]) > 1), 1)
    for index in range(1, end):
        starts_anew = lines[index][0].text[:1].isupper() and len(lines[index - 1]) >= max(map(len, lines))
        if labelled[index] and any(labelled[:index]) and starts_anew:
            return index
    # The heading of the first group of rows is no part of the header.
    while end > 1 and labelled[end - 1] and len(lines[end - 1]) == 1 and not lines[end - 1][0].text[:1].islower():
        end -= 1
    return min(end, len(lines) - 1)


def _can_be_head(lines: list[Line], labelled: list[bool], total: int) -> bool:
    """The first rule may also be the one above a total, or under the first group of rows."""
    rows = [
        index
        for index, line in enumerate(lines)
        if labelled[index] and 2 * sum(is_numeric(phrase.text) for phrase in line[1:]) >= max(1, len(line) - 1)
    ]
    return len(rows) < 2 and (len(lines) <= 3 or len(lines) < total - 1 or not rows)
