"""Chooses the part of a page that shows a figure or a table together with its title, legend and notes."""

from collections.abc import Sequence

from tercet.document import Block, Box, Document, Heading, Paragraph
from tercet.geometry.boxes import overlap_x, transpose

MARGIN = 36
"""Points that are shown on each side, whatever stands there."""
REACH_DOWN, REACH_ACROSS = 0.3, 0.15
"""The most that a frame grows on one side, as a share of the page's height and of its width."""
MAX_LABEL = 160
"""Characters. A paragraph of no more may be a subtitle or a note that was read as prose."""


def frame_around(box: Box, page: int, size: tuple[float, float], document: Document) -> Box:
    """Widens a block's box until it meets running text or another block.

    A caption has no box of its own, so it is known only to stand in that free room.
    """
    width, height = size
    others = [
        block.location.box
        for block in document.blocks
        if block.location.page == page and block.location.box and not _may_be_label(block)
    ]
    top, bottom = _free_span(box, others, height, REACH_DOWN)
    tall = transpose(box._replace(top=top, bottom=bottom))
    left, right = _free_span(tall, [transpose(other) for other in others], width, REACH_ACROSS)
    return Box(left, top, right, bottom)


def _free_span(box: Box, others: Sequence[Box], length: float, reach: float) -> tuple[float, float]:
    """Returns how far up and down the box can grow on a page of this length."""
    in_line = [other for other in others if overlap_x(box, other) > 0]
    top = max([box.top - reach * length, *(other.bottom for other in in_line if other.center_y < box.top)])
    bottom = min([box.bottom + reach * length, *(other.top for other in in_line if other.center_y > box.bottom)])
    return max(0, min(top, box.top - MARGIN)), min(length, max(bottom, box.bottom + MARGIN))


def _may_be_label(block: Block) -> bool:
    return isinstance(block, Heading) or (isinstance(block, Paragraph) and len(block.text) <= MAX_LABEL)
