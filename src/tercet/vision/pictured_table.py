"""Tables that are only a picture."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from tercet.document import Box
from tercet.language.layout import is_note, parse_caption
from tercet.models.ocr import Phrase, Pixels, crop, read_boxes
from tercet.vision.canvas import components, opened
from tercet.vision.geometry import enclose, holds, joined_text, lines_of, text_height
from tercet.vision.grid import GridCell, Rules, find_cells, is_data_line, is_figure
from tercet.vision.titles import Titles, read_titles

RULE_CONTRAST = 30
MIN_RULE_ACROSS, MIN_RULE_DOWN = 2.5, 1.2
MIN_RULE_PIECE = 0.8
"""In text heights."""
MIN_ROWS = 2
MENDED = 0.85
_FRACTION = re.compile(r"\d([.,])(\d+)$")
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
    _mend_decimal_points(pixels, cells)
    return PicturedTable(cells, read_titles(phrases, enclose(phrase.box for phrase in inside)))


def find_rules(pixels: Pixels, height: float) -> Rules:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    ink = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8)) > RULE_CONTRAST
    across = components(opened(ink, round(MIN_RULE_ACROSS * height), 1))[1]
    # An upright rule is often drawn row by row, with a pixel missing at each crossing.
    strokes = opened(ink, 1, round(MIN_RULE_PIECE * height))
    down = components(opened(~opened(~strokes, 1, 5), 1, round(MIN_RULE_DOWN * height)))[1]
    return Rules([box for box, _ in across], [box for box, _ in down])


def _mend_decimal_points(pixels: Pixels, cells: Sequence[GridCell]) -> None:
    """A whole number in a column of decimals gets back its point, if the pixels show one."""
    for column in {cell.column for cell in cells}:
        figures = [cell for cell in cells if cell.column == column and len(cell.phrases) == 1 and is_figure(cell.text)]
        fractions = Counter(found[1] + "0" * len(found[2]) for c in figures if (found := _FRACTION.search(c.text)))
        usual, count = (fractions.most_common(1) or [("", 0)])[0]
        places = len(usual) - 1
        for cell in figures if count > len(figures) / 2 else []:
            if re.fullmatch(rf"-?\d{{{places + 1},}}", cell.text) and _shows_point(pixels, cell.box):
                text = cell.text[:-places] + usual[0] + cell.text[-places:]
                cell.phrases = [replace(cell.phrases[0], text=text, confidence=MENDED)]


def _shows_point(pixels: Pixels, box: Box) -> bool:
    grey = cv2.cvtColor(crop(pixels, box), cv2.COLOR_RGB2GRAY).astype(int)
    contrast = np.abs(grey - np.median(grey))
    blots = [blot for blot, _ in components(contrast > contrast.max() / 2)[1]]
    digits = [blot for blot in blots if 0.4 * box.height < blot.height < box.height - 1]
    line = enclose(digits or [box])
    return any(
        max(b.width, b.height) < 0.3 * line.height and holds(line._replace(top=line.bottom - 0.3 * line.height), b)
        for b in blots
    )


def _is_title(line: Sequence[Phrase]) -> bool:
    text = joined_text(line)
    return bool(parse_caption(text) or is_note(text)) and not any(is_figure(phrase.text) for phrase in line[1:])


def _parted_at_rules(pixels: Pixels, phrases: Sequence[Phrase], rules: Rules) -> list[Phrase]:
    """Text that was read across an upright rule is read again, one side at a time."""
    parted = []
    for phrase in phrases:
        phrase = replace(phrase, text=phrase.text.strip("| "))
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
