"""Finds the blocks of text that stand above, below and beside a table or a figure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tercet.document import Box
from tercet.geometry.boxes import enclose, gap, overlap_x, overlap_y
from tercet.language.layout import is_note, parse_caption
from tercet.language.units import is_unit_line
from tercet.readers.drafts import FigureDraft
from tercet.readers.pdf.layout.elements import Element, TextBlock, Visual

FIRST_GAP, NEXT_GAP, FAR_GAP = 5.0, 2.2, 9.0
"""In font sizes: from a visual to its title, between the lines of that, and to a caption that has a number."""
MAX_ROWS = 7
MAX_NAME = 40
"""Characters."""
OVERLAP = 12
"""Points by which a title may reach into its visual's box."""


class _Facing(NamedTuple):
    element: Element
    distance: float
    """From the visual to its near side."""
    depth: float
    """From there to its far side."""


class Stack(NamedTuple):
    """The blocks that follow each other from a visual outwards, up to another visual."""

    near: list[TextBlock]
    """Up to the first gap."""
    far: list[TextBlock]
    """The same, and on over wider gaps."""


def stack_of(visual: Visual, page: Sequence[Element], *, upwards: bool) -> Stack:
    """Of blocks that share a row, the left one comes last going upwards, so that the reverse is the reading order."""
    stack, reached, is_near = Stack([], []), 0.0, True
    for row in _rows(_facing(visual, page, upwards))[:MAX_ROWS]:
        blocks = [own.element for own in row if isinstance(own.element, TextBlock)]
        blank = (row[0].distance - reached) / max([9, *(block.face.size for block in blocks)])
        if len(blocks) < len(row) or blank > FAR_GAP:
            break
        blocks.sort(key=lambda block: block.box.left, reverse=upwards)
        is_near = is_near and blank <= (NEXT_GAP if stack.far else FIRST_GAP)
        stack.near.extend(blocks if is_near else ())
        stack.far.extend(blocks)
        reached = max(reached, *(own.distance + own.depth for own in row))
    return stack


def beside(visual: Visual, page: Sequence[Element]) -> list[TextBlock]:
    """Returns the blocks in the margin next to the visual, the nearest first."""
    blocks = [
        block
        for block in page
        if isinstance(block, TextBlock)
        and overlap_y(block.box, visual.box) > -2 * block.face.size
        and -FAR_GAP * block.face.size < overlap_x(block.box, visual.box) <= 0
    ]
    return sorted(blocks, key=lambda block: gap(block.box, visual.box))


def names_below(page: Sequence[Element]) -> dict[Visual, TextBlock]:
    """Returns the names of small multiples where each has a different one centred below it."""
    figures = [each for each in page if isinstance(each, Visual) and isinstance(each.draft, FigureDraft)]
    names = {}
    for figure in figures if len(figures) > 1 else ():
        for block in stack_of(figure, page, upwards=False).near[:1]:
            is_centred = abs(block.box.center_x - figure.box.center_x) < 0.1 * figure.box.width
            is_name = len(block.text) <= MAX_NAME and not (is_note(block.text) or parse_caption(block.text))
            nearest = min(figures, key=lambda other: gap(other.box, block.box))
            if is_centred and is_name and nearest is figure and not is_unit_line(block.text):
                names[figure] = block
    faces = {block.face for block in names.values()}
    are_distinct = len({block.text for block in names.values()}) == len(names) == len(figures) > 1
    return names if are_distinct and len(faces) == 1 else {}


def _facing(visual: Visual, page: Sequence[Element], upwards: bool) -> Iterator[_Facing]:
    box = visual.box
    for other in page:
        if other is visual or not (own := _part_in_line(other, box, page)):
            continue
        if upwards and own.center_y < box.top + OVERLAP:
            yield _Facing(other, box.top - own.bottom, own.height)
        elif not upwards and own.center_y > box.bottom - OVERLAP:
            yield _Facing(other, own.top - box.bottom, own.height)


def _part_in_line(other: Element, visual: Box, page: Sequence[Element]) -> Box | None:
    """Of a paragraph that flows round the visual, only the lines that run across it stand above or below it."""

    def is_in_line(box: Box) -> bool:
        return overlap_x(box, visual) > min(0.3 * min(box.width, visual.width), 30)

    if isinstance(other, Visual):
        return other.box if is_in_line(other.box) else None
    if other.lines[0].angle:
        return None
    if is_in_line(other.box):
        return enclose([line.box for line in other.lines if is_in_line(line.box)] or [other.box])
    # A title at the margin, above a centred visual.
    is_at_margin = other.box.left < visual.left and not any(
        each is not other and each.box != visual and overlap_x(each.box, other.box) > 0 < overlap_y(each.box, visual)
        for each in page
    )
    return other.box if is_at_margin else None


def _rows(facing: Iterator[_Facing]) -> list[list[_Facing]]:
    rows: list[list[_Facing]] = []
    for own in sorted(facing, key=lambda own: own.distance):
        if rows and own.distance - rows[-1][0].distance < 2 and isinstance(own.element, TextBlock):
            rows[-1].append(own)
        else:
            rows.append([own])
    return rows
