"""A table's header as cells: which of its lines make one header, and the level of each."""

import re

from tercet.geometry.boxes import overlap_y
from tercet.language.lexicon import phrase_pattern
from tercet.language.text import fold
from tercet.language.units import is_unit_line
from tercet.tables.cells import IN_THOUSANDS, Frame, GridCell, Line
from tercet.tables.columns import line_cells
from tercet.tables.header_spans import part_fused, spread_bands, spread_top_unit, widen_headers

_SHORT_WORD = re.compile(r"(?:^| )[a-zа-я]{1,4}$|/$")
_BRACKETED = re.compile(r"[(（]\D+[)）]")


def head_cells(lines: list[Line], body: list[GridCell], frame: Frame) -> list[GridCell]:
    """With rows counted from 0."""
    levels = [line_cells(line, frame, head=lines) for line in lines]
    levels[-1:] = [part_fused(level, body, frame) for level in levels[-1:]]
    widen_headers(levels, body, frame)
    spread_top_unit(levels, frame)
    bands = spread_bands(levels, body, frame)
    cells: list[GridCell] = []
    for cell in (cell for level in levels for cell in level):
        above = [other for other in cells if other.shares_column(cell)]
        if above and not any(cell is band for band in bands) and _wraps(above[-1], cell, frame):
            above[-1].phrases += cell.phrases
            above[-1].cover(max(above[-1].columns, cell.columns, key=len))
        else:
            cell.row = max((other.row + 1 for other in above), default=0)
            cells.append(cell)
    _fill_levels(cells, frame)
    return cells


def _wraps(upper: GridCell, lower: GridCell, frame: Frame) -> bool:
    ruled_off = frame.rules.between_rows(upper.phrases[-1].box.center_y, lower.box.center_y, lower.box.center_x)
    is_band = lower.column_span > upper.column_span and is_unit_line(lower.text)
    is_unit = upper.columns == lower.columns and upper.column_span == 1 and _BRACKETED.fullmatch(lower.text)
    is_apart = ruled_off or is_band or _states_scale(upper.text, lower.text)
    return bool(is_unit) or (set(upper.columns) <= set(lower.columns) and not is_apart)


def _states_scale(upper: str, lower: str) -> bool:
    """Whether a line such as "1 000" or "Millions of persons" is a level of its own. After "per" it is none."""
    word = lower[:1].isupper() and phrase_pattern("scales").match(fold(lower))
    is_scale = IN_THOUSANDS.fullmatch(lower) or (word and len(word[0]) > 2 and len(word[0]) < len(lower))
    return bool(is_scale) and not _SHORT_WORD.search(upper)


def _fill_levels(cells: list[GridCell], frame: Frame) -> None:
    """A header with none below it takes the levels that are left. Without a box, only those that its text is on."""
    depth = max((cell.row + 1 for cell in cells), default=0)
    lowest = [cell.box for cell in cells if cell.row == depth - 1]
    for cell in cells:
        if cell.row == depth - 1 or any(other.row > cell.row and other.shares_column(cell) for other in cells):
            continue
        own_level = [other.box for other in cells if other.row == cell.row and other.column_span > 1]
        on_top, at_bottom = (
            any(overlap_y(cell.box, box) > 0.6 * frame.height for box in boxes) for boxes in (own_level, lowest)
        )
        if frame.boxed or on_top == at_bottom:
            cell.row_span = depth - cell.row
        elif at_bottom:
            cell.row = depth - 1
