"""Where the tables on a page stand, told from its phrases and rules. It serves PDF pages and scans alike."""

from collections.abc import Callable, Sequence
from itertools import combinations, pairwise

from tercet.document import Box
from tercet.geometry.boxes import enclose, gap, holds, overlap_x, overlap_y, pad
from tercet.geometry.phrases import Phrase, joined_text, lines_of, text_height
from tercet.language.layout import is_note, parse_caption
from tercet.tables.aligned import aligned_tables
from tercet.tables.cells import FULL_RULE, Line, Rules, is_data_line, is_dated
from tercet.tables.grid import find_cells
from tercet.tables.page_text import PageText
from tercet.tables.plausibility import is_orderly

TOUCHING = 0.3
SAME_END = 1.0
PROSE_WIDTH = 22
"""In text heights. One phrase this long is a line of prose, not a cell or a label."""
TEXT_COLUMN = 14
"""In text heights. Lines whose phrases are all this long are columns of prose."""
MAX_BAND_GAP = 4
ADJOINING = 1.3
"""In text heights: between the lines within a pair of rules, and between two rules with nothing in between."""
MAX_CELL_LINES = 11
MIN_BANDED_ROWS = 3
MAX_BAND_PROSE = 0.3
"""Of the lines between two rules."""


def find_table_boxes(text: PageText, rules: Rules, shading: Sequence[Box] = ()) -> list[Box]:
    """Finds tables by a lattice of rules, by columns of numbers, or by level rules of one length, in that order.

    The edges of shaded rows count as rules.
    """
    phrases = text.phrases
    height = text_height(phrases)
    rules = rules.joined(TOUCHING * height)
    lattices = _lattices(phrases, text, rules, height) if rules.down else []
    level = Rules([*rules.across, *shading], rules.down)
    aligned = aligned_tables(text, level)
    lattices = [box for box in lattices if not _frames_several(box, aligned)]
    closed = [box for box in lattices if _is_closed(box, rules, height) and _is_whole(box, phrases, aligned, height)]
    if any(_overlap(box, other) for box in closed for other in aligned):
        aligned = aligned_tables(PageText(_outside(phrases, closed)), level, closed)
    lattices = [box if box in closed else _down_to_body(box, aligned, height) for box in lattices]
    loose = [rule for rule in level.across if not any(holds(pad(box, 1), rule) for box in closed)]
    banded = [
        box
        for box in _banded(phrases, loose, height, aligned)
        if not any(_overlap(box, other) for other in closed) and is_orderly(find_cells(_inside(phrases, box), rules))
    ]
    return [enclose(group) for group in linked_groups([*lattices, *aligned, *banded], _overlap, 0)]


def is_prose(phrase: Phrase) -> bool:
    return not phrase.angle and phrase.box.width > PROSE_WIDTH * phrase.box.height


def linked_groups(boxes: Sequence[Box], linked: Callable[[Box, Box], bool], reach: float) -> list[list[Box]]:
    """Boxes that are linked, directly or through others. Only those within `reach` of one level can be."""
    groups: list[list[Box]] = []
    open_boxes: list[tuple[Box, list[Box]]] = []
    for box in sorted(boxes, key=lambda box: box.top):
        open_boxes = [(other, group) for other, group in open_boxes if other.bottom >= box.top - reach]
        joined = sorted({id(g): g for other, g in open_boxes if linked(other, box)}.values(), key=len, reverse=True)
        if not joined:
            groups.append([])
        own = joined[0] if joined else groups[-1]
        own.append(box)
        for group in joined[1:]:
            own += group
            group.clear()
        open_boxes = [(other, group or own) for other, group in open_boxes] + [(box, own)]
    return [group for group in groups if group]


def _inside(phrases: Sequence[Phrase], box: Box) -> list[Phrase]:
    return [phrase for phrase in phrases if holds(box, phrase.box)]


def _outside(phrases: Sequence[Phrase], boxes: Sequence[Box]) -> list[Phrase]:
    return [phrase for phrase in phrases if not any(holds(box, phrase.box) for box in boxes)]


def _overlap(a: Box, b: Box) -> bool:
    return overlap_x(a, b) > 0 and overlap_y(a, b) > 0


def _is_caption(line: Line) -> bool:
    text = joined_text(line)
    return bool(parse_caption(text) or is_note(text))


def _frames_several(lattice: Box, tables: Sequence[Box]) -> bool:
    inside = [box for box in tables if holds(lattice, box)]
    return any(overlap_x(a, b) < 0 < overlap_y(a, b) for a, b in combinations(inside, 2))


def _is_whole(lattice: Box, phrases: Sequence[Phrase], tables: Sequence[Box], height: float) -> bool:
    """Some tables have rules only round their header, and some only round their rows."""
    rows = [line for line in lines_of(_inside(phrases, lattice)) if len(line) > 1]
    if any(map(is_data_line, rows)):
        return not is_data_line([phrase for phrase in rows[0] if not is_dated(phrase.text)])
    return _down_to_body(lattice, tables, height) == lattice


def _down_to_body(lattice: Box, tables: Sequence[Box], height: float) -> Box:
    def is_body(box: Box) -> bool:
        is_as_wide = overlap_x(box, lattice) > max(0.8 * lattice.width, 0.3 * box.width)
        return is_as_wide and box.top - 2 * height < lattice.bottom < box.center_y

    return enclose([lattice, *filter(is_body, tables)])


def _lattices(phrases: Sequence[Phrase], text: PageText, rules: Rules, height: float) -> list[Box]:
    """Groups of rules, with upright ones among them, around text in several columns."""
    reach = TOUCHING * height

    def belong_together(a: Box, b: Box) -> bool:
        upright = min(a.height, b.height) > max(a.width, b.width)
        return (upright and abs(a.top - b.top) + abs(a.bottom - b.bottom) < reach / 3) or gap(a, b) <= reach

    found = []
    for group in linked_groups([*rules.across, *rules.down], belong_together, reach):
        box, own = enclose(group), Rules.of(group)
        if not own.across:
            box = enclose([box, *(phrase.box for phrase in phrases if box.top < phrase.box.center_y < box.bottom)])
        lines = lines_of(_inside(phrases, box))
        parted = [
            line
            for line in lines
            if own.between_columns(line[0].box.center_x, line[-1].box.center_x, line[0].box.center_y)
        ]
        # A few rules may also frame a page or part its columns.
        tabular = sum(is_data_line(line) or not any(_is_column_wide(p) for p in line) for line in parted)
        if len(lines) < 2 and not _is_closed(box, own, height):
            continue
        if _holds_prose(box, text, own):
            continue
        if parted and (len(own.across) > 3 or 3 * tabular >= len(lines) or (len(own.down) > 2 < len(own.across))):
            found.append((box, len(group)))
    # Of a table within a frame, or a small one within a cell, the one with more rules is the table.
    return [
        box
        for box, count in found
        if not any(_overlap(box, other) and (more, other) > (count, box) for other, more in found)
    ]


def _holds_prose(box: Box, text: PageText, rules: Rules) -> bool:
    """Whether the rules frame the columns or panels of a page. No cell of a table holds so long a text."""
    lengths: list[int] = []
    for lines in (own for own in text.paragraphs if holds(box, own[0].box) and holds(box, own[-1].box)):
        lengths.append(1)
        for upper, lower in pairwise(line.box for line in lines):
            if rules.between_rows(upper.center_y, lower.center_y, lower.center_x):
                lengths.append(0)
            lengths[-1] += 1
    inside = _inside(text.between(box.top, box.bottom), box)
    return max(lengths, default=0) > MAX_CELL_LINES or sum(n for n in lengths if n > MAX_CELL_LINES / 2) > 0.4 * len(
        inside
    )


def _is_column_wide(phrase: Phrase) -> bool:
    return phrase.box.width > TEXT_COLUMN * phrase.box.height


def _is_closed(box: Box, rules: Rules, height: float) -> bool:
    # The labels of the rows may stand outside the rules.
    walls = [rule for rule in rules.down if holds(pad(box, 1), rule)]
    is_walled = len(walls) > 3 and box.right - max(wall.right for wall in walls) < height
    ruled = enclose(walls) if is_walled else box
    full = [rule for rule in rules.across if overlap_x(rule, ruled) > FULL_RULE * ruled.width]
    return all(any(abs(rule.center_y - end) < height / 2 for rule in full) for end in (box.top, box.bottom))


def _banded(phrases: Sequence[Phrase], across: Sequence[Box], height: float, numeric: Sequence[Box]) -> list[Box]:
    """Runs of level rules of one length, with words in columns between them. Tables of numbers are found already."""
    slack = SAME_END * height
    families: list[list[Box]] = []
    for rule in sorted((rule for rule in across if rule.width > 8 * height), key=lambda rule: rule.top):
        like = (own for own in families if max(abs(own[0].left - rule.left), abs(own[0].right - rule.right)) < slack)
        if family := next(like, None):
            family.append(rule)
        else:
            families.append([rule])
    tables = []
    for family in families:
        runs: list[list[tuple[Box, list[Line]]]] = [[]]
        for upper, lower in pairwise(family):
            band = upper.union(lower)
            if any(_overlap(band, box) for box in numeric):
                runs.append([])
                continue
            lines = lines_of(p for p in phrases if band.top < p.box.center_y < band.bottom and _overlap(p.box, band))
            if not _can_be_rows(band, lines, height):
                runs.append([])
            elif lines:
                runs += [[]] if _opens_another(lines, [own for _, own in runs[-1]]) else []
                runs[-1].append((band, lines))
        for run in runs:
            in_columns = [index for index, (_, lines) in enumerate(run) if any(len(line) > 1 for line in lines)]
            rows = [line for _, lines in run for line in lines if len(line) > 1]
            if len(rows) >= MIN_BANDED_ROWS and (len(in_columns) > 1 or 2 * sum(map(is_data_line, rows)) > len(rows)):
                box = run[in_columns[0]][0].union(run[in_columns[-1]][0])
                tables.append(_with_last_row(box, rows[-1], phrases, height))
    return tables


def _with_last_row(table: Box, row: Line, phrases: Sequence[Phrase], height: float) -> Box:
    """Where every other row is shaded, the last may lie below the last edge. Its cells line up with those of `row`."""
    below = [p for p in phrases if p.box.center_y > table.bottom and overlap_x(p.box, table) > 0]
    for at, line in enumerate(lines_of(below)):
        box = enclose(phrase.box for phrase in line)
        flush = [any(abs(phrase.box.left - own.box.left) < 0.1 * height for own in row) for phrase in line]
        is_row = len(line) == len(row) or (at > 0 and box.left > row[0].box.right)
        if not (is_row and all(flush)) or box.top - table.bottom > height or _is_caption(line):
            break
        table = table.union(box)
    return table


def _can_be_rows(band: Box, lines: list[Line], height: float) -> bool:
    boxes = [enclose(phrase.box for phrase in line) for line in lines]
    if not lines:
        return band.height < ADJOINING * height
    levels = [band._replace(bottom=band.top), *boxes, band._replace(top=band.bottom)]
    prose = sum(
        all(map(_is_column_wide, line)) and box.width > 0.7 * band.width for line, box in zip(lines, boxes, strict=True)
    )
    return (
        not any(map(_is_caption, lines))
        and all(band.left - height < box.left and box.right < band.right + height for box in boxes)
        and all(lower.top - upper.bottom < MAX_BAND_GAP * height for upper, lower in pairwise(levels))
        and not any(len(a) == len(b) == 1 and a[0].box.width > FULL_RULE * band.width for a, b in pairwise(lines))
        and prose <= MAX_BAND_PROSE * len(lines)
    )


def _opens_another(lines: list[Line], before: list[list[Line]]) -> bool:
    """A header, after rows of figures and a line that stands alone."""
    titled = bool(before) and all(len(line) == 1 for line in before[-1])
    figures = any(is_data_line(line) for own in before for line in own)
    return titled and figures and any(len(line) > 1 for line in lines) and not any(map(is_data_line, lines))
