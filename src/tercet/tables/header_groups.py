"""Shares out the columns among the headers of one line, where neither rules nor recurring headers part them."""

import re
from itertools import pairwise

from tercet.document import Box
from tercet.language.periods import parse_period
from tercet.tables.cells import Frame, GridCell

CENTRED, FLUSH, PADDING = 1.2, 0.1, 2.5
"""In text heights."""
_YEAR = re.compile(r"\D{0,5}(?:19|20)\d\d\D{0,4}")


def cover_months(level: list[GridCell], lower: list[GridCell]) -> list[GridCell]:
    """A year holds for the run of months or quarters in which it stands, wherever that is. Returns those years."""
    years = [cell for cell in level if cell.column and _YEAR.fullmatch(cell.text)]
    runs: list[list[tuple[int, GridCell]]] = []
    for cell in lower if years else ():
        period = parse_period(cell.text)
        if period and period.month and not period.year:
            month, last = runs[-1][-1] if runs else (0, cell)
            if last.columns.stop != cell.column or period.month <= month:
                runs.append([])
            runs[-1].append((period.month, cell))
    covering = []
    for columns in (range(run[0][1].column, run[-1][1].columns.stop) for run in runs if len(run) > 1):
        over = [cell for cell in level if set(cell.columns) & set(columns)]
        if len(over) == 1 and over[0] in years and set(over[0].columns) <= set(columns):
            over[0].cover(columns)
            covering += over
    return covering


def is_centred(cell: GridCell, run: range, extents: dict[int, Box], frame: Frame) -> bool:
    return _off_centre(cell, run, extents) < CENTRED * frame.height


def _off_centre(cell: GridCell, run: range, extents: dict[int, Box]) -> float:
    """Figures that are set flush right leave their cells blank on the left, so a header may stand further left."""
    first, last = extents[run[0]], extents[run[-1]]
    offset = first.union(last).center_x - cell.box.center_x
    blank = max(0, (last.right - first.right) / (len(run) - 1) - first.width)
    return min(abs(offset), abs(offset - blank / 2))


def centred_groups(groups: list[GridCell], extents: dict[int, Box], frame: Frame) -> list[range]:
    """Returns adjoining runs of columns up to the last, one centred under each header, if there are such."""
    best: dict[int, tuple[float, list[range]]] = {first: (0, []) for first in extents if first}
    for cell in groups:
        ways = [
            (cost + _off_centre(cell, run, extents), [*runs, run])
            for first, (cost, runs) in best.items()
            for run in (range(first, last + 1) for last in extents if last >= max(cell.columns[-1], first + 1))
            if first <= cell.column and first in extents and is_centred(cell, run, extents, frame)
        ]
        best = {runs[-1].stop: (cost, runs) for cost, runs in sorted(ways, key=lambda way: -way[0])}
    return best.get(frame.width, (0, []))[1]


def right_groups(groups: list[GridCell], lower: list[GridCell], frame: Frame) -> list[range]:
    """Headers that are set flush right reach back to the one before, if only that tells the columns below apart."""
    heads = {cell.column: cell for cell in lower if cell.column}
    ends = [cell.columns[-1] for cell in groups]
    if ends[-1] != frame.width - 1 or not set(ends) <= heads.keys():
        return []
    runs = [range(before + 1, end + 1) for before, end in pairwise([min(heads) - 1, *ends])]
    texts = [[heads[at].text for at in run if at in heads] for run in runs]
    are_flush = all(
        abs(cell.box.right - heads[end].box.right) < FLUSH * frame.height
        for cell, end in zip(groups, ends, strict=True)
    )
    bare = [cell.text for column, cell in heads.items() if column not in ends]
    are_needed = len(set(bare)) < len(bare) and all(len(set(own)) == len(own) for own in texts)
    return runs if are_flush and are_needed else []


def left_groups(groups: list[GridCell], extents: dict[int, Box], frame: Frame) -> list[range]:
    """Headers that begin at the left of their first cell, over figures that are set right, reach to the next one."""
    starts = [next((at for at, box in extents.items() if at and box.right > cell.box.left), 0) for cell in groups]
    are_left = all(
        at - 1 in extents
        and cell.box.left < extents[at].left
        and (at == 1 or cell.box.left - extents[at - 1].right < PADDING * frame.height)
        for cell, at in zip(groups, starts, strict=True)
    )
    runs = [range(*ends) for ends in pairwise([*starts, frame.width])]
    return runs if are_left and starts[0] == 1 and min(map(len, runs)) > 1 else []
