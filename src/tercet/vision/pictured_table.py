"""Tables that are only a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from tercet.document import Box
from tercet.language.layout import is_note, parse_caption
from tercet.models.ocr import Phrase, Pixels, read_boxes
from tercet.vision.canvas import components, opened
from tercet.vision.geometry import enclose, joined_text, lines_of, text_height
from tercet.vision.grid import GridCell, Rules, find_cells, is_data_line, is_figure
from tercet.vision.titles import Titles, read_titles

RULE_CONTRAST = 30
MIN_RULE_ACROSS, MIN_RULE_DOWN = 2.5, 1.2
"""In text heights."""
MIN_ROWS = 2
MIN_FILLED = 0.55
"""Of the grid's positions. Text scattered over a drawing fills fewer."""


@dataclass(frozen=True)
class PicturedTable:
    cells: list[GridCell]
    titles: Titles


def read_pictured_table(pixels: Pixels, phrases: Sequence[Phrase]) -> PicturedTable | None:
    height = text_height(phrases)
    rules = find_rules(pixels, height)
    lines = lines_of(_parted_at_rules(pixels, [phrase for phrase in phrases if not phrase.angle], rules))
    full = [index for index, line in enumerate(lines) if len(line) > 1 and not _is_title(line)]
    if len(full) <= MIN_ROWS or (sum(map(is_data_line, lines)) < MIN_ROWS and not (rules.across and rules.down)):
        return None
    frame = enclose([p.box for index in full for p in lines[index]] + [*rules.down, *rules.across])
    inside = [p for line in lines if not _is_title(line) for p in line if frame.top < p.box.center_y < frame.bottom]
    cells = find_cells(inside, rules)
    rows, columns = max(cell.row + cell.row_span for cell in cells), max(cell.columns.stop for cell in cells)
    if columns < 2 or sum(cell.row_span * cell.column_span for cell in cells) < MIN_FILLED * rows * columns:
        return None
    return PicturedTable(cells, read_titles(phrases, enclose(phrase.box for phrase in inside)))


def find_rules(pixels: Pixels, height: float) -> Rules:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    ink = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8)) > RULE_CONTRAST
    across = components(opened(ink, round(MIN_RULE_ACROSS * height), 1))[1]
    down = components(opened(ink, 1, round(MIN_RULE_DOWN * height)))[1]
    return Rules([box for box, _ in across], [box for box, _ in down])


def _is_title(line: Sequence[Phrase]) -> bool:
    text = joined_text(line)
    return bool(parse_caption(text) or is_note(text)) and not any(is_figure(phrase.text) for phrase in line[1:])


def _parted_at_rules(pixels: Pixels, phrases: Sequence[Phrase], rules: Rules) -> list[Phrase]:
    """Text that was read across an upright rule is read again, one side at a time."""
    parted = []
    for phrase in phrases:
        box, margin = phrase.box, 0.6 * phrase.box.height
        cuts = sorted(
            rule.center_x
            for rule in rules.down
            if box.left + margin < rule.center_x < box.right - margin and rule.top < box.center_y < rule.bottom
        )
        sides = [
            Box(left + 1, box.top, right - 1, box.bottom) for left, right in pairwise([box.left, *cuts, box.right])
        ]
        parted += [side for side in read_boxes(pixels, sides) if side.text] if cuts else [phrase]
    return parted
