"""Reads the cells and titles of a table that is only a picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tercet.document import Box
from tercet.geometry.boxes import enclose, holds, overlap_x, overlap_y, pad
from tercet.geometry.notation import grouped_by_comma
from tercet.geometry.phrases import Phrase, joined_text, lines_of, text_height
from tercet.language.layout import is_note, parse_caption
from tercet.models.ocr import Pixels
from tercet.tables.cells import GridCell, Line, Rules, is_data_line, is_figure
from tercet.tables.grid import find_cells
from tercet.tables.page_text import PageText
from tercet.tables.plausibility import is_orderly, value_axes
from tercet.tables.regions import find_table_boxes, is_prose
from tercet.vision.chart.text.titles import Titles, read_titles
from tercet.vision.table.chart_marks import is_heatmap, shows_marks, text_share
from tercet.vision.table.mend_labels import mend_repeated_labels
from tercet.vision.table.mend_numbers import mend_figures
from tercet.vision.table.rules import Ink, find_rules, skew_of, turned, turned_box
from tercet.vision.table.text import fitted_phrases

__all__ = ["PicturedTable", "find_rules", "looks_like_table", "read_pictured_table"]

MIN_ROWS = 2
MIN_CLEAR_ROWS = 3
MIN_WORDED_ROWS = 4
"""Without figures or rules, it takes so many rows to make a table."""
MIN_TEXT_SHARE, MIN_CLEAR_TEXT_SHARE = 0.2, 0.3
"""Of the table's height. The labels of an axis stand further apart."""
MOST_TEXT = 0.6
MAX_TURNED = 5
"""Phrases in the lower half. More are the slanted labels of an axis."""
MIN_PAGE_PROSE = 2
"""Lines. A picture with so many outside its table is a page."""
RULE_REACH = 4
WRAP_GAP = 0.6
"""In text heights, from the rows to a rule or a wrapped line that belongs to them."""


@dataclass(frozen=True)
class PicturedTable:
    cells: list[GridCell]
    titles: Titles


def looks_like_table(pixels: Pixels, phrases: Sequence[Phrase]) -> bool:
    """Tells whether the image is clearly a table, and not a chart or a heatmap. It runs no OCR."""
    level = [phrase for phrase in phrases if not phrase.angle]
    if sum(len(line) > 1 for line in lines_of(level)) < MIN_CLEAR_ROWS or value_axes(level):
        return False
    # Most charts are told by their text alone, before any pixel is looked at.
    inside = _table_text(level, Rules([], []), [])
    if not inside or not is_orderly(cells := find_cells(inside, Rules([], []))):
        return False
    if text_share(cells) < MIN_CLEAR_TEXT_SHARE or is_heatmap(pixels, cells):
        return False
    height = text_height(level)
    ink = Ink.of(pixels, height)
    rules = ink.rules(height, level)
    return _has_rows(inside, rules) and not shows_marks(pixels, ink, rules, phrases, _area(phrases))


def read_pictured_table(pixels: Pixels, phrases: Sequence[Phrase]) -> PicturedTable | None:
    """Reads the table in an image, or the largest if there are several."""
    if not any(len(line) > 1 for line in lines_of(phrases)):
        return None
    whole, skew = Box(0, 0, pixels.shape[1], pixels.shape[0]), skew_of(pixels)
    if skew:
        pixels, phrases = turned(pixels, skew), _turned(phrases, skew, whole)
    height = text_height(phrases)
    ink = Ink.of(pixels, height)
    rules = ink.rules(height, phrases)
    fitted = fitted_phrases(phrases, ink, rules)
    shading = ink.row_edges(height, fitted)
    inside = _table_text(fitted, rules, shading)
    if not _has_rows(inside, rules):
        return None
    area = _area(inside)
    cells = find_cells(inside, Rules([*rules.across, *(e for e in shading if e.width > area.width / 2)], rules.down))
    beside_axis = any(overlap_y(axis, area) > 0 for axis in value_axes(phrases))
    if beside_axis or not is_orderly(cells) or text_share(cells) < MIN_TEXT_SHARE:
        return None
    if sum(bool(p.angle) and len(p.text) > 2 and p.box.center_y > whole.center_y for p in phrases) > MAX_TURNED:
        return None
    # Words with neither figures nor rules, or a small part of the text, are the labels of any chart beside them.
    plain = not _is_ruled(rules, area) and not any(map(is_data_line, lines_of(inside)))
    slight = len(lines_of(inside)) < MIN_WORDED_ROWS
    partial = (slight or len(inside) < MOST_TEXT * len(fitted)) and sum(map(is_prose, fitted)) < MIN_PAGE_PROSE
    if shows_marks(pixels, ink, rules, [*phrases, *fitted], whole if plain or partial else area):
        return None
    mend_figures(pixels, cells)
    mend_repeated_labels(cells)
    for cell in cells:
        cell.value = grouped_by_comma(cell.text)
    for cell in cells if skew else ():
        cell.phrases = _turned(cell.phrases, -skew, whole)
    return PicturedTable(cells, read_titles(phrases, area))


def _turned(phrases: Sequence[Phrase], degrees: float, whole: Box) -> list[Phrase]:
    return [replace(phrase, box=turned_box(phrase.box, degrees, whole)) for phrase in phrases]


def _area(phrases: Sequence[Phrase]) -> Box:
    return enclose(phrase.box for phrase in phrases)


def _has_rows(phrases: Sequence[Phrase], rules: Rules) -> bool:
    rows = [line for line in lines_of(phrases) if len(line) > 1]
    if len(rows) < MIN_ROWS:
        return False
    return _is_ruled(rules, _area(phrases)) or sum(map(is_data_line, rows)) >= MIN_ROWS or len(rows) >= MIN_WORDED_ROWS


def _is_ruled(rules: Rules, area: Box) -> bool:
    near = pad(area, area.height / 2)
    return sum(overlap_x(rule, area) > area.width / 2 and holds(near, rule) for rule in rules.across) > 1


def _table_text(phrases: Sequence[Phrase], rules: Rules, shading: Sequence[Box]) -> list[Phrase]:
    """The phrases without titles and notes, and on a whole page without its prose."""
    lines = [line for line in lines_of(phrases) if not _is_title(line)]
    rows = [index for index, line in enumerate(lines) if len(line) > 1]
    if not rows:
        return []
    prose = [line[0] for line in lines if len(line) == 1 and is_prose(line[0])]
    if len(prose) >= MIN_PAGE_PROSE or 2 * len(rows) < len(lines):
        regions = find_table_boxes(PageText(phrases), rules, shading)
        held = max(([p for p in phrases if holds(region, p.box)] for region in regions), key=len, default=[])
        outside = [line for line in lines if len(line) == 1 and line[0] not in held]
        if held and len(outside) >= MIN_PAGE_PROSE:
            return held
    height = text_height(phrases)
    area = _area([phrase for index in rows for phrase in lines[index]])
    near = [rule for rule in (*rules.across, *shading) if holds(pad(area, RULE_REACH * height), rule)]
    frame = enclose([area, *near, *(rule for rule in rules.down if holds(area, rule))])
    stub_end = min(lines[index][1].box.left for index in rows)
    for line in lines[rows[-1] + 1 :]:
        ruled_off = any(area.bottom - height / 3 < rule.center_y < line[0].box.center_y for rule in near)
        wrapped = line[0].box.left > stub_end - height or line[0].box.right < stub_end
        if ruled_off or not wrapped or line[0].box.top - frame.bottom > WRAP_GAP * height:
            break
        frame = frame.union(line[0].box)
    for line in reversed(lines[: rows[0]]):
        box = line[0].box
        heads_columns = box.left > stub_end - height and abs(box.center_x - area.center_x) > 2 * height
        if box.center_y < frame.top and (near or not heads_columns or frame.top - box.bottom > 2 * height):
            break
        frame = frame.union(box)
    return [phrase for line in lines for phrase in line if frame.top < phrase.box.center_y < frame.bottom]


def _is_title(line: Line) -> bool:
    text = joined_text(line)
    return bool(parse_caption(text) or is_note(text)) and not any(is_figure(phrase.text) for phrase in line[1:])
