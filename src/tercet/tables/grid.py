"""Phrases and ruling lines to the cells of a table. It serves pictured tables, PDF pages and plain text alike."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tercet.document import Box
from tercet.geometry.boxes import cluster
from tercet.geometry.phrases import Phrase, Text, lines_of, text_height
from tercet.language.layout import is_missing
from tercet.language.text import is_right_to_left, is_unspaced
from tercet.tables.cells import SAME_RULE, GridCell, Line, Rules, is_data_line, is_figure, is_numeric
from tercet.tables.columns import find_frame
from tercet.tables.header_cells import head_cells
from tercet.tables.header_lines import head_length
from tercet.tables.rows import body_cells
from tercet.tables.signs import with_signs_attached

__all__ = ["GridCell", "Rules", "find_cells", "is_data_line", "is_figure", "is_numeric"]

INDENT_STEP = 0.35
UNDERLINE_REACH = 0.3
MAX_MARK_GAP = 2.5
"""In text heights, between a bullet or a footnote mark and the text that it goes with."""
_LEADER = re.compile(r"(?:[.·…_] ?){4,}|[-=]{5,} ?|_{2,} ?")
_BULLET = re.compile(r"[•▪●◦■□\uf000-\uf8ff]")
_CURRENCY = re.compile(r"[$€£¥]")
_NOTE_MARK = re.compile(r"\([1-9a-z]\)")
_SPACED_MINUS = re.compile(r"^[-–−] (?=\d)")
_SUFFIX = re.compile(r"[%)]+")


def find_cells(phrases: Sequence[Phrase], rules: Rules) -> list[GridCell]:
    """The cells that hold text. A table that runs from right to left has its first column at the right."""
    if not _runs_leftwards(phrases):
        return _find_cells(phrases, rules)
    turned = Rules([_mirrored(rule) for rule in rules.across], [_mirrored(rule) for rule in rules.down])
    cells = _find_cells([replace(phrase, box=_mirrored(phrase.box)) for phrase in phrases], turned)
    for cell in cells:
        cell.phrases = [replace(phrase, box=_mirrored(phrase.box)) for phrase in cell.phrases]
    return cells


def _runs_leftwards(phrases: Sequence[Phrase]) -> bool:
    """Arabic script is set in tables of either direction. The rows' names tell which."""
    if not is_right_to_left("".join(phrase.text for phrase in phrases)):
        return False
    rows = [line for line in lines_of(phrases) if len(line) > 1]
    # A form has few figures, but none of them among its names.
    is_form = any(is_numeric(line[0].text) for line in rows) and all(
        is_right_to_left(line[-1].text) and not is_numeric(line[-1].text) for line in rows
    )
    return is_form or sum(is_figure(line[0].text) - is_figure(line[-1].text) for line in rows) > len(rows) / 3


def _mirrored(box: Box) -> Box:
    return Box(-box.right, box.top, -box.left, box.bottom)


def _find_cells(phrases: Sequence[Phrase], rules: Rules) -> list[GridCell]:
    height = text_height(phrases)
    rules = _without_underlines(rules.joined(SAME_RULE * height), phrases, height)
    worded = [part for phrase in phrases for part in without_leader(phrase)] or phrases
    lines = [_with_marks_attached(line, rules, height) for line in with_signs_attached(lines_of(worded), rules, height)]
    length = head_length(lines, rules, height)
    frame = find_frame(lines[:length], lines[length:], rules, height)
    body = body_cells(lines[length:], frame)
    head = head_cells(lines[:length], body, frame)
    depth = max((cell.row + cell.row_span for cell in head), default=0)
    for cell in body:
        cell.row += depth
    _measure_indents([cell for cell in body if cell.column == 0], height)
    return head + body


def _without_underlines(rules: Rules, phrases: Sequence[Phrase], height: float) -> Rules:
    reach = UNDERLINE_REACH * height
    underlines = {
        rule
        for box in (phrase.box for phrase in phrases)
        for rule in rules.between(box.top - reach / 2, box.bottom + reach / 2)
        if box.left - reach < rule.left and rule.right < box.right + reach and rule.center_y < box.bottom + reach / 2
    }
    across = [rule for rule in rules.across if rule not in underlines]
    return Rules(across, rules.down)


def without_leader(phrase: Text) -> list[Text]:
    """Returns the text on each side of a row of dots or dashes."""
    found = _LEADER.search(phrase.text)
    if not found:
        return [phrase]
    sides = ((0, len(phrase.text[: found.start()].rstrip())), (found.end(), len(phrase.text)))
    parts = [phrase.part(start, end) for start, end in sides if phrase.text[start:end].strip(" .")]
    return [own for part in parts for own in without_leader(part)]


def _with_marks_attached(line: Line, rules: Rules, height: float) -> Line:
    """Bullets, currency signs and percent signs are often set apart from their text, and make no column."""
    joined = line[:1]
    for phrase in line[1:]:
        last = joined[-1]
        near = phrase.box.left - last.box.right < MAX_MARK_GAP * height
        bullet = near and _BULLET.fullmatch(last.text) and len(phrase.text) > 1
        suffix = near and _SUFFIX.fullmatch(phrase.text) and last is not line[0] and is_numeric(last.text)
        priced = _CURRENCY.fullmatch(last.text) and (is_numeric(phrase.text) or is_missing(phrase.text))
        is_close = phrase.box.left - last.box.right < 0.7 * height
        noted = is_close and _NOTE_MARK.fullmatch(phrase.text) and is_figure(last.text) and last.text[-1].isdigit()
        ruled_off = rules.between_columns(last.box.right, phrase.box.left, last.box.center_y)
        if (bullet or suffix or priced or noted) and not ruled_off:
            text = last.text + (" " if bullet or noted else "") + _SPACED_MINUS.sub("-", phrase.text)
            joined[-1] = replace(phrase, text=text, box=last.box.union(phrase.box))
        else:
            joined.append(phrase)
    return joined


def _measure_indents(labels: list[GridCell], height: float) -> None:
    centres = cluster(labels, lambda cell: cell.box.center_x, 0.15 * height)
    ends = cluster(labels, lambda cell: cell.box.right, 0.15 * height)
    # Chinese and Japanese labels are often spaced out to one margin, and still indented.
    flush_at_end = len(ends) == 1 and not is_unspaced("".join(cell.text for cell in labels))
    if flush_at_end or max(map(len, centres), default=0) >= 0.8 * len(labels):
        return
    runs = cluster(labels, lambda cell: cell.box.left, INDENT_STEP * height)
    for run in runs:
        for cell in run:
            cell.indent = (run[0].box.left - runs[0][0].box.left) / (height / 2)
