"""Where a page's tables and figures stand."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from tercet.document import Box
from tercet.language.layout import is_note, parse_caption
from tercet.models.ocr import Phrase
from tercet.readers.pdf.page import Page
from tercet.vision.geometry import enclose, gap, holds, joined_text, lines_of, overlap_x, overlap_y, pad
from tercet.vision.grid import is_data_line

TOUCHING = 3
"""Points."""
MIN_FIGURE = 36
MIN_TEXT_HEIGHT = 8
BACKDROP = 0.7
"""Of the page. A larger image behind text is stationery or the scan that the text came from."""
PROSE_WIDTH = 22
"""In font sizes. One phrase this long is a line of prose, not a cell or a label."""
MAX_ROW_GAP = 2.5
"""In font sizes, between the rows of an unruled table."""
MIN_UNRULED_ROWS = 2


def image_regions(page: Page) -> list[Box]:
    def is_backdrop(box: Box) -> bool:
        prose = sum(holds(box, run.box) and _is_prose(run) for run in page.runs)
        return prose > 2 or (bool(page.runs) and box.width * box.height > BACKDROP * page.box.width * page.box.height)

    return [box for box in _images(page) if min(box.width, box.height) >= MIN_FIGURE and not is_backdrop(box)]


def pictured_lines(page: Page) -> list[Box]:
    """Images shaped like a line of text: a title in a font that could not be embedded."""
    strips = [box for box in _images(page) if MIN_TEXT_HEIGHT < box.height < MIN_FIGURE and box.width > 2 * box.height]
    return [box for box in strips if not any(holds(box, run.box) for run in page.runs)]


def _images(page: Page) -> list[Box]:
    """Pieces that touch are one image."""
    return [enclose(group) for group in _groups([box for box, _ in page.images], lambda a, b: gap(a, b) < 1)]


def drawing_regions(page: Page, images: Sequence[Box]) -> list[Box]:
    """For each figure caption without an image: the shapes and labels between it and the nearest prose."""
    lines = [(enclose(run.box for run in line), line) for line in lines_of(run for run in page.runs if not run.angle)]
    stops = [
        box
        for box, line in lines
        if parse_caption(joined_text(line)) or is_note(line[0].text) or (len(line) == 1 and _is_prose(line[0]))
    ]
    regions: list[Box] = []
    for box, line in lines:
        caption = parse_caption(joined_text(line))
        if not caption or caption.kind != "figure" or any(gap(box, image) < 3 * box.height for image in images):
            continue
        shapes = [shape for shape in page.shapes if not holds(shape, box) and not any(holds(r, shape) for r in regions)]
        nearest = min(shapes, key=lambda shape: gap(shape, box), default=None)
        if nearest is None or gap(nearest, box) > page.box.height / 4:
            continue
        top = max((stop.bottom for stop in stops if stop.center_y < nearest.top), default=0)
        bottom = min((stop.top for stop in stops if stop.center_y > nearest.bottom), default=page.box.bottom)
        parts = [part for part in (*shapes, *page.rules) if top <= part.center_y <= bottom]
        area = enclose(parts or [nearest])
        area = enclose(
            [
                area,
                *(
                    run.box
                    for run in page.runs
                    if top < run.box.center_y < bottom and overlap_y(run.box, area) > -5 * box.height
                ),
            ]
        )
        if min(area.width, area.height) >= MIN_FIGURE:
            regions.append(area)
    return regions


def ruled_tables(runs: Sequence[Phrase], rules: Sequence[Box]) -> list[Box]:
    """Groups of rules, with upright ones among them, around text in several columns."""

    def belong_together(a: Box, b: Box) -> bool:
        side_by_side = (
            min(a.height, b.height) > max(a.width, b.width) and abs(a.top - b.top) + abs(a.bottom - b.bottom) < 1
        )
        return side_by_side or gap(a, b) <= TOUCHING

    tables = []
    for group in _groups(rules, belong_together):
        box = enclose(group)
        if all(rule.height > rule.width for rule in group):
            box = enclose([box, *(run.box for run in runs if box.top < run.box.center_y < box.bottom)])
        inner = [
            rule
            for rule in group
            if rule.height > rule.width and box.left + TOUCHING < rule.center_x < box.right - TOUCHING
        ]
        if inner and any(len(line) > 1 for line in lines_of(run for run in runs if holds(box, run.box))):
            tables.append(box)
    return [
        box
        for box in tables
        if not any(
            other != box and holds(other, box) and other.width * other.height > box.width * box.height
            for other in tables
        )
    ]


def unruled_tables(runs: Sequence[Phrase]) -> list[Box]:
    """Runs of lines whose phrases stand in columns and hold figures."""
    stretches: list[list[list[Phrase]]] = [[]]
    for line in lines_of(runs):
        text = joined_text(line)
        interrupts = parse_caption(text) or is_note(text) or (not is_data_line(line) and any(map(_is_prose, line)))
        last = stretches[-1][-1] if stretches[-1] else None
        if interrupts or (last and line[0].box.top - last[0].box.bottom > MAX_ROW_GAP * line[0].box.height):
            stretches.append([])
        if not interrupts:
            stretches[-1].append(line)
    tables = []
    for stretch in stretches:
        data = [line for line in stretch if is_data_line(line)]
        aligned = sum(overlap_x(upper[-1].box, lower[-1].box) > 0 for upper, lower in pairwise(data))
        if len(data) < MIN_UNRULED_ROWS or aligned < (len(data) - 1) / 2:
            continue
        first = next(index for index, line in enumerate(stretch) if len(line) > 1)
        if first and stretch[first - 1][0].box.left > max(line[0].box.right for line in data):
            first -= 1  # One header over several columns.
        tables.append(pad(enclose(run.box for line in stretch[first : stretch.index(data[-1]) + 1] for run in line), 1))
    return tables


def _is_prose(run: Phrase) -> bool:
    return not run.angle and run.box.width > PROSE_WIDTH * run.box.height


def _groups(boxes: Sequence[Box], linked: Callable[[Box, Box], bool]) -> list[list[Box]]:
    """Boxes that are linked, directly or through others. Only boxes level with each other can be."""
    groups: list[list[Box]] = []
    open_boxes: list[tuple[Box, list[Box]]] = []
    for box in sorted(boxes, key=lambda box: box.top):
        open_boxes = [(other, group) for other, group in open_boxes if other.bottom >= box.top - TOUCHING]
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
