"""Where a table's columns part, and which of them each phrase covers."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from tercet.document import Box
from tercet.geometry.boxes import cluster, enclose, overlap_x, overlap_y
from tercet.geometry.phrases import Phrase
from tercet.tables.cells import SAME_RULE, Frame, GridCell, Line, Rules, is_entry, is_numeric, level_of

MIN_COLUMN_GAP = 0.2
MAX_WORD_GAP = 1.5
"""In text heights."""
MAX_CROSSING = 0.45
"""Lines that may run across a gap, for each line that is parted by it."""
MIN_PARTED = 0.5
"""Of the lines of a ruled column: so many must hold two entries for it to be two columns."""
MOSTLY_RULED = 0.4
"""Of the lines. An edge that is drawn on fewer says nothing by its absence."""
CUT_REACH = 1.5
"""In text heights, from an edge to the space at which a phrase is cut."""
BLANK, STAGGER = 0.55, 0.15
"""In text heights: a space that is wider than those between words, and the least overlap of staggered lines."""


def find_frame(head: list[Line], body: list[Line], rules: Rules, height: float) -> Frame:
    """Edges lie at upright rules, and in the gaps that run down between them."""
    lines = head + body
    table, slack = enclose(phrase.box for line in lines for phrase in line), SAME_RULE * height
    inner = [
        rule
        for rule in rules.down
        if table.left + slack < rule.center_x < table.right - slack and overlap_y(rule, table) > slack
    ]
    ruled = [fmean(rule.center_x for rule in run) for run in cluster(inner, lambda rule: rule.center_x, slack)]
    edges = list(ruled)
    for left, right in pairwise([table.left - 1, *ruled, table.right + 1]):
        own_head, own_body = (_within(part, left, right) for part in (head, body))
        headings = [] if ruled else [line for line in own_body if len(line) == 1]
        gaps = _gaps(own_head + headings, [line for line in own_body if len(line) > 1 or ruled], height)
        # Where most edges are ruled, spaced-out words make no column.
        edges += [gap for gap in gaps if not ruled or _parts_columns(gap, own_head, own_body, len(gaps) > len(ruled))]
    edges += [] if ruled else _edge_of_outer_labels(lines)
    edges = _without_false_columns(sorted(edges), ruled, lines, len(head), height)
    shares = [
        fmean(rules.between_columns(edge - slack, edge + slack, level_of(line)) for line in lines) for edge in edges
    ]
    return Frame(table, rules, height, edges, shares)


def line_cells(line: Line, frame: Frame, *, head: Sequence[Line] = ()) -> list[GridCell]:
    """Returns the line's phrases by cell, left to right. For a line of the header, `head` has all of its lines."""
    in_head = bool(head)
    phrases = [part for phrase in line for part in _cut_at_blanks(phrase, frame)] if in_head or len(line) > 1 else line
    phrases = phrases if in_head or len(line) == 1 else [part for phrase in phrases for part in _cut(phrase, frame)]
    others = [phrase for own in head if own is not line for phrase in own]
    cells: list[GridCell] = []
    for phrase in phrases:
        level = sorted([*phrases, *(p for p in others if is_staggered(p.box, phrase.box))], key=lambda p: p.box.left)
        span = _ruled_span(phrase, level, frame, in_head) or _covered(phrase, level, frame, in_head)
        if cells and span.start < cells[-1].columns.stop:
            cells[-1].phrases.append(phrase)
            cells[-1].cover(range(cells[-1].column, max(cells[-1].columns.stop, span.stop)))
        else:
            cells.append(GridCell(0, span.start, 1, len(span), [phrase]))
    return cells


def is_staggered(a: Box, b: Box) -> bool:
    """Whether two texts stand side by side, if not on one line, as headers of one line and of two do."""
    return overlap_y(a, b) > STAGGER * min(a.height, b.height) and overlap_x(a, b) < 0


def _edge_of_outer_labels(lines: list[Line]) -> list[float]:
    """Labels that stand between their rows share no line with them, so no gap shows where their column ends."""
    start = min((line[0].box.left for line in lines if len(line) > 1), default=0)
    ends = [line[0].box.right for line in lines if line[0].box.left < start]
    return [(max(ends) + start) / 2] if len(ends) > 1 and max(ends) < start else []


def _within(lines: list[Line], left: float, right: float) -> list[Line]:
    return [own for line in lines if (own := [p for p in line if left < p.box.center_x < right])]


def _gaps(head: list[Line], body: list[Line], height: float) -> list[float]:
    """Cuts at the clearest gap, and then each side again. Headers may cross a gap; few data lines may."""
    lines = head + body
    if not any(len(line) > 1 for line in lines):
        return []
    shrink = MIN_COLUMN_GAP * height / 2
    sides = np.unique([side for line in lines for p in line for side in (p.box.left - shrink, p.box.right + shrink)])
    middles = (sides[1:] + sides[:-1]) / 2

    def crossing(own: list[Line]) -> np.ndarray:
        lefts = np.sort([phrase.box.left - shrink for line in own for phrase in line])
        rights = np.sort([phrase.box.right + shrink for line in own for phrase in line])
        return np.asarray(np.searchsorted(lefts, middles) - np.searchsorted(rights, middles))

    in_body, in_head = crossing(body), crossing(head)
    parted = np.zeros(len(middles))
    for line in lines:
        for before, after in pairwise(line):
            parted += (before.box.right < middles) & (middles < after.box.left)
    fit = np.flatnonzero((parted > 0) & (in_body <= MAX_CROSSING * parted))
    if not len(fit):
        return []
    cut = float(middles[min(fit, key=lambda at: (in_body[at], in_head[at], sides[at] - sides[at + 1]))])
    left = [[own for line in part if (own := [p for p in line if p.box.right <= cut])] for part in (head, body)]
    right = [[own for line in part if (own := [p for p in line if p.box.left >= cut])] for part in (head, body)]
    return [*_gaps(left[0], left[1], height), cut, *_gaps(right[0], right[1], height)]


def _parts_columns(gap: float, head: list[Line], body: list[Line], few_rules: bool) -> bool:
    def is_parted(line: Line) -> bool:
        return line[0].box.right < gap < line[-1].box.left

    entries = sum(is_parted(line) and (few_rules or is_entry(line[-1].text)) for line in body)
    crossed = any(phrase.box.left < gap < phrase.box.right for line in body for phrase in line)
    headed = any(map(is_parted, head)) and not crossed and sum(map(is_parted, body)) > 1
    return headed or (bool(body) and entries >= MIN_PARTED * len(body))


def _without_false_columns(
    edges: list[float], ruled: list[float], lines: list[Line], head: int, height: float
) -> list[float]:
    """Neighbours that never both hold text on one line are one column, set ragged or with its header aside.

    So are the spaced-out words of a header, if nothing stands under one of them.
    """
    slack = SAME_RULE * height

    def are_one(left: dict[int, Box], right: dict[int, Box]) -> bool:
        both = left.keys() & right.keys()
        if not both and sum(_is_centred_beside(box, right, number) for number, box in left.items()) > 1:
            return False
        if not both or min(max(left), max(right)) >= head or head == len(lines):
            return not both
        return all(right[number].left - left[number].right < MAX_WORD_GAP * height for number in both)

    while True:
        held: list[dict[int, Box]] = [{} for _ in range(len(edges) + 1)]
        for number, line in enumerate(lines):
            for phrase in line:
                column = bisect(edges, phrase.box.center_x)
                if len(line) == 1 or bisect(edges, phrase.box.left + slack) >= column:
                    held[column][number] = phrase.box
        false = [
            (enclose(right.values()).left - enclose(left.values()).right if left and right else -np.inf, edge)
            for edge, (left, right) in zip(edges, pairwise(held), strict=True)
            if edge not in ruled and are_one(left, right)
        ]
        if not false:
            return edges
        edges = [edge for edge in edges if edge != min(false)[1]]


def _is_centred_beside(box: Box, column: dict[int, Box], line: int) -> bool:
    """Whether a cell of one line is centred beside a cell of two in the column."""
    return any(overlap_y(box, column[at]) > 0.08 * box.height for at in (line - 1, line + 1) if at in column)


def _cut_at_blanks(phrase: Phrase, frame: Frame) -> list[Phrase]:
    """Neighbouring cells may come as one phrase. They are parted where a rule, or an edge in a wide space, runs."""
    box, text = phrase.box, phrase.text
    edges = [edge for edge in frame.edges if box.left < edge < box.right]
    for space in re.finditer(r"(?<=\S) +(?=\S)", text) if edges else ():
        left, right = phrase.part(0, space.start()), phrase.part(space.end(), len(text))
        start, end = left.box.right, right.box.left
        is_blank = end - start > BLANK * frame.height and any(start - 1 < edge < end + 1 for edge in edges)
        if is_blank or (start < end and frame.rules.between_columns(start - 0.5, end + 0.5, box.center_y)):
            return [left, *_cut_at_blanks(right, frame)]
    return [phrase]


def _cut(phrase: Phrase, frame: Frame) -> list[Phrase]:
    """Entries that stand so close that they came as one phrase are parted at the edge between them."""
    box, text = phrase.box, phrase.text
    for edge in (edge for edge in frame.edges if box.left + frame.height / 2 < edge < box.right - frame.height / 3):
        spaces = [
            (abs(box.left + box.width * (space.start() + 0.5) / len(text) - edge), space.start(), space.end())
            for space in re.finditer(r"(?<=\S) +(?=\S)", text)
        ]
        for distance, start, end in sorted(spaces):
            if distance < CUT_REACH * frame.height and (is_entry(text[end:]) or is_numeric(text[end:].split()[0])):
                left, right = phrase.part(0, start), phrase.part(end, len(text))
                before = Phrase(left.text, left.box._replace(right=edge - 1e-3), phrase.confidence)
                return [before, *_cut(Phrase(right.text, right.box._replace(left=edge), phrase.confidence), frame)]
    return [phrase]


def _ruled_span(phrase: Phrase, line: Sequence[Phrase], frame: Frame, in_head: bool) -> range | None:
    """The columns between the nearest rules on its line, where a rule is left out to merge cells."""
    slack = SAME_RULE * frame.height

    is_walled = in_head and frame.rules.between_columns(frame.box.left + slack, phrase.box.left, phrase.box.center_y)

    def is_open(index: int) -> bool:
        edge, share = frame.edges[index], frame.ruled_share[index]
        drawn = frame.rules.between_columns(edge - slack, edge + slack, phrase.box.center_y)
        if in_head:
            return not drawn and (share > 0 or is_walled)
        return not drawn and (share > 0 if len(line) == 1 else share >= MOSTLY_RULED)

    first = last = frame.column_at(phrase.box.center_x)
    while first > 0 and is_open(first - 1):
        first -= 1
    while last < len(frame.edges) and is_open(last):
        last += 1
    span = range(first, last + 1)
    columns = {column for other in line if (column := frame.column_at(other.box.center_x)) in span}
    wraps_words = not any(is_entry(p.text) for p in line if frame.column_at(p.box.center_x) in span)
    enclosed = frame.rules.between_columns(-np.inf, np.inf, phrase.box.center_y)
    one_cell = len(columns) == 1 or (
        wraps_words and enclosed and len(columns) < len(span) and _are_words_of_one(line, span, frame)
    )
    if in_head and len(span) == frame.width and not _spans_all(phrase, line, frame):
        return None
    return span if len(span) > 1 and one_cell else None


def _are_words_of_one(line: Sequence[Phrase], span: range, frame: Frame) -> bool:
    own = [phrase for phrase in line if frame.column_at(phrase.box.center_x) in span]
    return all(len(a.text) < 3 or b.box.left - a.box.right < 2 * MAX_WORD_GAP * frame.height for a, b in pairwise(own))


def _spans_all(phrase: Phrase, line: Sequence[Phrase], frame: Frame) -> bool:
    """Where a header has no upright rules at all, only a title that is centred or flush left spans the table."""
    box = enclose(each.box for each in line)
    is_placed = min(abs(box.center_x - frame.box.center_x), box.left - frame.box.left) < 2 * frame.height
    return is_placed and (len(line) == 1 or len(phrase.text) < 3)


def _covered(phrase: Phrase, line: Sequence[Phrase], frame: Frame, in_head: bool) -> range:
    """The columns that the text runs over, except those that hold another phrase."""
    box, slack = phrase.box, SAME_RULE * frame.height
    middle = frame.column_at(box.center_x)
    first, last = min(frame.column_at(box.left + slack), middle), max(frame.column_at(box.right - slack), middle)
    if not in_head and is_numeric(phrase.text):
        return range(middle, middle + 1)
    others = {frame.column_at(other.box.center_x) for other in line if other is not phrase}
    first = max([first, *(column + 1 for column in others if column < middle)])
    last = min([last, *(column - 1 for column in others if column > middle)])
    return range(first, last + 1)
