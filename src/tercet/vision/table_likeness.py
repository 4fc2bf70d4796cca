"""Tells a table from the labels of a chart, which also stand in rows and columns."""

from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np

from tercet.document import Box
from tercet.models.ocr import Phrase, Pixels, crop
from tercet.vision.geometry import cluster, enclose, pad, text_height, transpose
from tercet.vision.grid_parts import GridCell, Rules, is_numeric
from tercet.vision.table_ink import Ink, boxes_of

MIN_FILLED = 0.4
"""Of the grid's positions. Text scattered over a drawing fills fewer."""
MIN_ALIGNED = 0.7
"""Of the cells beside the first column."""
ALIGNED = 0.6
MIN_BAR_END = 0.7
MIN_DRAWING = 2.5
"""In text heights."""
MAX_BAR_ENDS = 2
EDGE_CONTRAST = 40
MAX_DRAWN = 0.08
"""Edges of curves and slanted lines, for each edge of a letter."""
SHADE_STEP = 12
MAX_SHADES = 4
"""Behind the figures. A heatmap has more."""


def is_orderly(cells: Sequence[GridCell]) -> bool:
    """Whether the cells fill their grid, and line up in its columns."""
    rows, columns = max(cell.row + cell.row_span for cell in cells), max(cell.columns.stop for cell in cells)
    if rows < 2 or columns < 2 or sum(cell.row_span * cell.column_span for cell in cells) < MIN_FILLED * rows * columns:
        return False
    slack = ALIGNED * text_height([phrase for cell in cells for phrase in cell.phrases])
    body = [cell for cell in cells if cell.column and cell.row and cell.column_span == 1]
    by_column = [[cell.box for cell in body if cell.column == column] for column in range(1, columns)]
    aligned = sum(_most_aligned(boxes, slack) for boxes in by_column if len(boxes) > 1 or rows < 4)
    return bool(body) and aligned >= MIN_ALIGNED * len(body)


def _most_aligned(boxes: list[Box], slack: float) -> int:
    """Figures that are set on their decimal points line up by no side, but each overlaps the others."""
    if not boxes:
        return 0
    sides = np.array([(box.left, box.center_x, box.right) for box in boxes])
    flush = int((np.abs(sides[:, None] - sides[None]) <= slack).sum(axis=1).max())
    middle = median(box.center_x for box in boxes)
    return max(flush, sum(box.left < middle < box.right for box in boxes))


def shows_marks(pixels: Pixels, ink: Ink, rules: Rules, phrases: Sequence[Phrase], area: Box) -> bool:
    """Whether bars, curves or slices are drawn in the area."""
    height = text_height(phrases)
    text = np.zeros(pixels.shape[:2], bool)
    for phrase in phrases:
        crop(text, pad(phrase.box, 0.15 * height))[:] = True
    edges = ink.shade_edges(height, MIN_BAR_END)
    inner = pad(area, -height / 2)
    for own, whole in ((edges.down, inner), ([transpose(edge) for edge in edges.across], transpose(inner))):
        seen = [edge for edge in own if whole.contains(edge.center_x, edge.center_y)]
        seen = [edge for edge in seen if not crop(text if whole is inner else text.T, edge).mean() > 0.5]
        if _lone_ends(seen, whole, height) > MAX_BAR_ENDS:
            return True
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    outline = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > EDGE_CONTRAST
    drawn = outline & ~text
    for straight in (*rules.across, *rules.down, *edges.across, *edges.down):
        crop(drawn, pad(straight, 2))[:] = False
    drawn = crop(drawn, area)
    large = [box for box in boxes_of(drawn) if box.width > MIN_DRAWING * height and box.height > height / 2]
    return bool(sum(crop(drawn, box).sum() for box in large) > MAX_DRAWN * crop(outline & text, area).sum())


def _lone_ends(upright: list[Box], area: Box, height: float) -> int:
    """Shaded cells end where their column does. Bars each end somewhere else."""
    places = cluster(upright, lambda edge: edge.center_x, 0.15 * height)
    return sum(len(own) == 1 and own[0].height < 0.4 * area.height for own in places)


def is_heatmap(pixels: Pixels, cells: Sequence[GridCell]) -> bool:
    grounds = {
        tuple(np.median(crop(pixels, pad(cell.box, 2)).reshape(-1, 3), axis=0) // SHADE_STEP)
        for cell in cells
        if cell.column and cell.row and is_numeric(cell.text)
    }
    return len(grounds) > MAX_SHADES


def text_share(cells: Sequence[GridCell]) -> float:
    """Of the table's height, how much its lines of text take."""
    boxes = [phrase.box for cell in cells for phrase in cell.phrases]
    whole = enclose(boxes)
    covered = np.zeros(int(whole.height) + 1, bool)
    for box in boxes:
        covered[int(box.top - whole.top) : int(box.bottom - whole.top) + 1] = True
    return float(covered.mean())
