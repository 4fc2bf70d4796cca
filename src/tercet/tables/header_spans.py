"""The columns that each of a table's headers stands over, where no upright rule says so."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tercet.document import Box
from tercet.geometry.boxes import enclose, overlap_x
from tercet.language.units import is_unit_line, parse_unit
from tercet.tables.cells import Frame, GridCell, is_dated
from tercet.tables.columns import is_staggered
from tercet.tables.header_groups import centred_groups, cover_months, is_centred, left_groups, right_groups

MAX_OVERHANG = 1.4
"""Times the width of the text below."""
ALIGNED, FLUSH = 0.4, 0.06
WRAP_GAP, FUSED = 0.6, 0.7
"""In text heights."""


def widen_headers(levels: list[list[GridCell]], body: list[GridCell], frame: Frame) -> None:
    """A header spans the columns that its own rule covers or that it is centred on. `levels` are the header's lines."""
    for number in reversed(range(len(levels))):
        others = [cell for level in levels if level is not levels[number] for cell in level]
        lower = [cell for level in levels[number + 1 :] for cell in level]
        extents = _extents([*lower, *body], frame)
        for cell in levels[number]:
            _narrow(cell, lower, extents, frame)
        if lower:
            _widen(levels[number], others, levels[number + 1 :], extents, frame)


def spread_bands(levels: list[list[GridCell]], body: list[GridCell], frame: Frame) -> list[GridCell]:
    """A unit or a measure that is centred under several periods holds for them all. Returns the cells of that kind."""
    at = next((at for at, level in enumerate(levels) if sum(is_dated(cell.text) for cell in level) > 1), len(levels))
    periods = [cell for level in levels[at : at + 1] for cell in level if cell.column]
    bands = []
    for number, level in enumerate(levels[at + 1 :], at + 1):
        own = [cell for cell in level if cell.column]
        upper = [cell for line in levels[:number] for cell in line]
        if 2 * len(own) > len(periods) or any(cell.column for line in levels[number + 1 :] for cell in line):
            continue
        extents = _extents([*upper, *body], frame)
        for cell in own:
            free = _free_around(cell, _taken(cell, level, upper), frame)
            span = _centred_on(cell, free, extents, frame)
            is_wrapped = any(_is_first_line(other, range(0), [cell], frame) for other in upper)
            is_middle = len(own) == 1 and span and len(span) >= len(periods) > 2 and is_unit_line(cell.text)
            is_own = is_wrapped or (cell.column_span < 3 and _fits_column(cell, extents, frame))
            if span and (is_middle or not is_own):
                cell.cover(span)
                bands.append(cell)
    return bands or _spread_unit(levels, body, frame) or _spread_in_groups(levels, frame)


def _spread_unit(levels: list[list[GridCell]], body: list[GridCell], frame: Frame) -> list[GridCell]:
    """A unit on a line of its own under the header's rule holds for the columns that it is centred on."""
    upper = [cell for level in levels[:-1] for cell in level]
    if not upper or len(levels[-1]) > 1:
        return []
    (cell,) = levels[-1]
    is_ruled_off = frame.rules.between_rows(upper[-1].box.center_y, cell.box.center_y, cell.box.center_x)
    if not (cell.column and is_ruled_off and (parse_unit(cell.text) or is_unit_line(cell.text))):
        return []
    span = _centred_on(cell, _free_around(cell, set(), frame), _extents([*upper, *body], frame), frame)
    cell.cover(span or cell.columns)
    return [cell] if span else []


def _spread_in_groups(levels: list[list[GridCell]], frame: Frame) -> list[GridCell]:
    """A unit that is centred under the header of a group, below those of its columns, holds for the group."""
    bands = []
    for group in (cell for level in levels[:-2] for cell in level if cell.column_span > 1):
        own = _under(group, levels[-1])
        is_centred = len(own) == 1 and abs(own[0].box.center_x - group.box.center_x) < ALIGNED * frame.height
        if is_centred and len(_under(group, levels[-2])) > 1 and (parse_unit(own[0].text) or is_unit_line(own[0].text)):
            own[0].cover(group.columns)
            bands += own
    return bands


def spread_top_unit(levels: list[list[GridCell]], frame: Frame) -> None:
    """A unit above the table's top rule holds for the table, whichever column it stands over."""
    if len(levels) < 2 or len(levels[0]) > 1:
        return
    (cell,), below = levels[0], levels[1][0].box.center_y
    if cell.column and is_unit_line(cell.text) and frame.rules.part_fully(cell.box.center_y, below, frame.box):
        cell.cover(range(1, frame.width))


def part_fused(level: list[GridCell], body: list[GridCell], frame: Frame) -> list[GridCell]:
    """Headers that fill their columns come as one phrase. It is parted where each piece lines up with a column."""
    if all(cell.column_span == 1 for cell in level):
        return level
    extents = _extents(body, frame)
    return [piece for cell in level for piece in _pieces(cell, extents, frame) or [cell]]


def _pieces(cell: GridCell, extents: dict[int, Box], frame: Frame) -> list[GridCell]:
    if len(cell.phrases) > 1 or is_dated(cell.text) or not cell.column or not set(cell.columns) <= extents.keys():
        return []
    phrase, start, pieces = cell.phrases[0], 0, []
    ends = [word.end() for word in re.finditer(r"\S+", phrase.text)]
    for column in cell.columns:
        parts = (phrase.part(start, end) for end in ends if end > start)
        part = next((own for own in parts if abs(own.box.right - extents[column].right) < FUSED * frame.height), None)
        if not part or part.text[0].islower():
            return []
        pieces.append(GridCell(0, column, phrases=[part]))
        start += len(part.text) + 1
    return pieces if start > len(phrase.text) else []


def _extents(cells: list[GridCell], frame: Frame) -> dict[int, Box]:
    boxes: dict[int, list[Box]] = {}
    for cell in (cell for cell in cells if cell.column_span == 1):
        boxes.setdefault(cell.column, []).append(cell.box)
    return {column: enclose(boxes[column]) for column in range(frame.width) if column in boxes}


def _fits_column(cell: GridCell, extents: dict[int, Box], frame: Frame) -> bool:
    return any(_is_aligned(cell.box, extents[column], frame) for column in cell.columns if column in extents)


def _narrow(cell: GridCell, lower: list[GridCell], extents: dict[int, Box], frame: Frame) -> None:
    """A wrapped header may overhang its column, or stand alone between rules that enclose several."""
    if cell.column_span == 1:
        return
    slack = ALIGNED * frame.height
    fitting = [
        column
        for column in cell.columns
        if column in extents
        and _is_aligned(cell.box, extents[column], frame)
        and not any(overlap_x(cell.box, box) > -slack / 2 for other, box in extents.items() if other != column)
    ]
    flush = [
        column
        for column in cell.columns
        if column in extents
        and _is_flush(cell.box, extents[column], frame)
        and cell.box.width < MAX_OVERHANG * extents[column].width
    ]
    under = [other for other in lower if overlap_x(other.box, cell.box) > 0][:1]
    is_wrapped = bool(under) and _reads_on(cell, under[0], frame) and under[0].text[:1].islower()
    if len(fitting) == 1 and (is_wrapped or not lower):
        cell.cover(range(fitting[0], fitting[0] + 1))
    elif len(flush) == 1 and cell.column_span < 4 and lower and not frame.boxed:
        cell.cover(range(flush[0], flush[0] + 1))


def _taken(cell: GridCell, level: list[GridCell], others: list[GridCell]) -> set[int]:
    """The columns of the headers beside this one."""
    beside = [*level, *(other for other in others if is_staggered(other.box, cell.box))]
    return {column for other in beside if other is not cell for column in other.columns}


def _widen(
    level: list[GridCell], others: list[GridCell], below: list[list[GridCell]], extents: dict[int, Box], frame: Frame
) -> None:
    lower = [cell for own in below for cell in own]
    dated = cover_months(level, below[0])
    groups = [cell for cell in level if cell.columns.stop > 1 and not any(cell is year for year in dated)]
    # Beside the headers of groups may stand the first lines of others.
    leading = [cell for cell in groups if _is_first_line(cell, range(0), _under(cell, lower), frame)]
    finest = below[-1] if len(leading) == len(groups) else max(reversed(below), key=len)
    blocks = _repeated_blocks(groups, finest, frame.width)
    if len(leading) == len(groups) and any(cell.column_span > 1 for cell in lower):
        blocks = []
    elif not blocks:
        spanners = [cell for cell in groups if not any(cell is other for other in leading)]
        if own := _repeated_blocks(spanners, finest, frame.width):
            groups, blocks = spanners, own
    if not blocks and len(groups) > 1 and not any(_underlined(cell, level, lower, extents, frame) for cell in groups):
        blocks = _adjoining_groups(groups, len(leading) < len(groups), below, extents, frame)
    # Headers that differ are all that tells one recurrence from another.
    name_blocks = len({cell.text for cell in groups}) > 1
    for index, cell in enumerate(groups):
        free, under = _free_around(cell, _taken(cell, level, others), frame), _under(cell, lower)
        if not under and _fits_column(cell, extents, frame):
            continue
        block = blocks[index] if blocks else None
        if block and name_blocks:
            span: range | None = range(max(free.start, block.start), min(free.stop, block.stop))
        else:
            span = _underlined(cell, level, lower, extents, frame)
        free = range(max(free.start, block.start), min(free.stop, block.stop)) if block else free
        if not (span and set(span) <= set(free)):
            is_first_line = _is_first_line(cell, free, under, frame)
            centred = None if _ends_with_column(cell, under) else _centred_on(cell, free, extents, frame, lower)
            span = None if is_first_line else centred or block
        elif len(groups) == 1 and (centred := _centred_on(cell, free, extents, frame)):
            # Its rule may be drawn in pieces, one for each column.
            is_ruled = all(_is_ruled_under(cell, under, extents[at], frame) for at in centred if at in extents)
            span = centred if is_ruled and set(span) < set(centred) else span
        headed = sum(any(column in other.columns for other in lower) for column in span or ())
        if span and headed > 1 and set(span) <= set(free):
            cell.cover(span)


def _adjoining_groups(
    groups: list[GridCell], has_spanner: bool, below: list[list[GridCell]], extents: dict[int, Box], frame: Frame
) -> list[range]:
    """Without `has_spanner`, each of the headers may as well be the first line of the one below it."""
    if frame.boxed or any(cell.column_span > 1 for level in below for cell in level):
        return []
    if runs := right_groups(groups, below[0], frame):
        return runs
    if not has_spanner:
        return []
    return centred_groups(groups, extents, frame) or left_groups(groups, extents, frame)


def _ends_with_column(cell: GridCell, under: list[GridCell]) -> bool:
    """Whether it is set flush right with the header below, so that it is centred on several only by chance."""
    is_narrow = cell.column_span == 1 and bool(under) and under[0].column_span == 1
    return is_narrow and abs(under[0].box.right - cell.box.right) < FLUSH * cell.phrases[0].box.height


def _is_ruled_under(cell: GridCell, under: list[GridCell], column: Box, frame: Frame) -> bool:
    return bool(under) and frame.rules.between_rows(cell.box.center_y, under[0].box.center_y, column.center_x)


def _under(cell: GridCell, lower: list[GridCell]) -> list[GridCell]:
    return [other for other in lower if other.shares_column(cell)]


def _is_aligned(a: Box, b: Box, frame: Frame) -> bool:
    return _is_flush(a, b, frame) or abs(a.center_x - b.center_x) < ALIGNED * frame.height


def _is_flush(a: Box, b: Box, frame: Frame) -> bool:
    return min(abs(a.left - b.left), abs(a.right - b.right)) < ALIGNED * frame.height


def _free_around(cell: GridCell, taken: set[int], frame: Frame) -> range:
    def is_free(column: int) -> bool:
        left, right = sorted((sum(frame.sides(range(column, column + 1))) / 2, cell.box.center_x))
        return column not in taken and not frame.rules.between_columns(left, right, cell.box.center_y)

    first, stop = cell.column, cell.columns.stop
    while first > 1 and is_free(first - 1):
        first -= 1
    while stop < frame.width and is_free(stop):
        stop += 1
    return range(first, stop)


def _underlined(
    cell: GridCell, level: list[GridCell], lower: list[GridCell], extents: dict[int, Box], frame: Frame
) -> range | None:
    next_down = min((other.box.center_y for other in lower if other.shares_column(cell)), default=None)
    for rule in frame.rules.between(cell.box.center_y, next_down or lower[-1].box.center_y):
        covered = [column for column, box in extents.items() if overlap_x(rule, box) > box.width / 2]
        over = [other for other in level if rule.left < other.box.center_x < rule.right]
        if not covered or not any(other is cell for other in over):
            continue
        if len(over) == 1 and covered[0] > 0:
            return range(covered[0], covered[-1] + 1)
        # Headers that share a rule and are set flush left each reach to the next one.
        if cell.column in extents and abs(cell.box.left - extents[cell.column].left) < ALIGNED * frame.height:
            following = [other.column for other in level if other.column > cell.column]
            return range(cell.column, min([*following, covered[-1] + 1]))
    return None


def _repeated_blocks(groups: list[GridCell], lowest: list[GridCell], width: int) -> list[range]:
    """Where the same headers recur under each of several others: the columns of each recurrence."""
    for first in lowest if len(groups) > 1 else ():
        starts = [cell.column for cell in lowest if cell.text == first.text]
        steps = {after - before for before, after in pairwise(starts)}
        if len(starts) == len(groups) and min(steps) > 1 and max(steps) - min(steps) < 2:
            blocks = [range(*ends) for ends in pairwise([*starts, min(width, starts[-1] + max(steps))])]
            are_groups = sum(cell.column in blocks[0] for cell in lowest) > 1 or first.column_span > 1
            if are_groups and all(set(cell.columns) <= set(block) for cell, block in zip(groups, blocks, strict=True)):
                return blocks
    return []


def _is_first_line(cell: GridCell, free: range, under: list[GridCell], frame: Frame) -> bool:
    """Whether it is only the first line of the header below it."""
    if cell.column_span > 1 or not under or under[0].column_span > 1:
        return False
    is_wider = any(other.box.width > cell.box.width for other in under if other.column_span == 1)
    alone = len(free) == frame.width - 1 > 2 and not is_wider and under[0].text[:1].isupper()
    return _reads_on(cell, under[0], frame) and not alone


def _reads_on(upper: GridCell, lower: GridCell, frame: Frame) -> bool:
    """Whether two cells stand as the lines of one header do."""
    box, next_line = upper.box, lower.box
    close = next_line.center_y - box.center_y > 0 and next_line.top - box.bottom < WRAP_GAP * frame.height
    ruled_off = frame.rules.between_rows(box.center_y, next_line.center_y, box.center_x)
    return close and not ruled_off and _is_aligned(box, next_line, frame)


def _centred_on(
    cell: GridCell, free: range, extents: dict[int, Box], frame: Frame, lower: Sequence[GridCell] = ()
) -> range | None:
    """Returns the widest run of free columns that the header is centred on."""
    runs = [
        range(first, last + 1)
        for first in free
        for last in free
        if first < last and first <= cell.column and last >= cell.columns[-1] and {first, last} <= extents.keys()
    ]
    # No header reaches into the middle of a group below it.
    inner = {column for other in lower for column in other.columns[1:]}
    runs = [run for run in runs if not {run.start, run.stop} & inner] or runs
    return max((run for run in runs if is_centred(cell, run, extents, frame)), key=len, default=None)
