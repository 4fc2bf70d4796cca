"""Leaves out text that is seen but is no content: watermarks, and the second print that makes bold."""

from collections.abc import Sequence

import numpy as np

from tercet.document import Box
from tercet.geometry.boxes import overlap_x
from tercet.readers.pdf.content.characters import OVERPRINT, Characters, Span
from tercet.readers.pdf.content.page import BLACK, box_array

WATERMARK_SIZE = 2.0
"""Times the size of the page's text."""
FAINT = 150
"""Of 255, in the darkest channel."""


def without_overprint(spans: Sequence[Span], characters: Characters) -> list[Span]:
    kept: list[Span] = []
    places: dict[str, list[Box]] = {}
    for span in spans:
        earlier = places.setdefault(characters.letters[span.start : span.end], [])
        slack, box = OVERPRINT * span.style.size, span.box
        if not any(abs(box.left - other.left) < slack and abs(box.top - other.top) < slack for other in earlier[-40:]):
            earlier.append(box)
            kept.append(span)
    return kept


def without_watermarks(spans: list[Span]) -> list[Span]:
    """A watermark is slanted, faint or large, and mostly several of those, and it lies across other text."""
    level = [span for span in spans if span.style.angle % 90 == 0]
    if not level:
        return spans
    sizes = np.array([span.style.size for span in level])
    usual = float(np.median(np.repeat(sizes, [span.end - span.start for span in level])))
    boxes = box_array(span.box for span in level)

    def is_faint(span: Span) -> bool:
        return span.style.opacity < 0.7 or FAINT < min(span.style.colour or BLACK) < 250

    def lies_across(span: Span) -> int:
        box = span.box
        x, y = (boxes[:, 0] < box.right) & (box.left < boxes[:, 2]), (boxes[:, 1] + boxes[:, 3]) / 2
        crossed = np.flatnonzero(x & (box.top < y) & (y < box.bottom))
        return sum(
            level[at].style != span.style and overlap_x(level[at].box, box) > level[at].style.size for at in crossed
        )

    marks: set[int] = set()
    alike: dict[object, list[Span]] = {}
    for span in spans:
        if span.style.angle % 90 or span.style.size > WATERMARK_SIZE * usual or span.style.opacity < 0.7:
            alike.setdefault(span.style, []).append(span)
    for own in alike.values():
        style = own[0].style
        signs = bool(style.angle % 90) + is_faint(own[0]) + (style.size > WATERMARK_SIZE * usual)
        crossings = sum(map(lies_across, own))
        if style.angle and signs > 1 and (crossings or style.size > 1.3 * usual or style.opacity < 0.7):
            marks.update(span.start for span in own)
        elif crossings and not style.angle % 90:
            marks.update(span.start for span in own if lies_across(span) >= (1 if is_faint(span) else 3))
    return [span for span in spans if span.start not in marks]
