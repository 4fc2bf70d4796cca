"""Leaves out the text that a person does not see: clipped, unpainted, painted over, or in the colour of its ground."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from tercet.document import Box
from tercet.geometry.boxes import enclose, pad, within
from tercet.readers.pdf.content import calls
from tercet.readers.pdf.content.characters import SPACE, Characters, Span
from tercet.readers.pdf.content.drawings import MAX_RULE_WIDTH, Painter, cut
from tercet.readers.pdf.content.page import Page, box_array, render_scale

MIN_CONTRAST = 14
"""Of 255, in the channel that differs most."""
MIN_SIZE = 1.0
"""Points. Smaller text is a speck."""
UNDER_SCAN = 0.5
"""Of the page. Unpainted text on so large an image is the text of a scan."""
MIN_CHANGED = 0.02
"""Of a character's pixels: so many differ when a visible character is taken away."""
MAX_COVERS = 3000
"""The largest painted areas that are checked against the text."""
STRIKE_BAND = (0.38, 0.68)
"""Of a line's height, from its top."""


def visible_spans(page: Page, characters: Characters, painter: Painter) -> list[Span]:
    """Returns the parts of the page's spans that a reader can see and that are not struck out."""
    spans = [part for span in characters.spans(painter) for part in _unclipped(span, characters)]
    spans = [span for span in spans if span.style.size >= MIN_SIZE]
    painted = [span for span in spans if span.style.colour]
    doubted = _doubted(painted, page, characters, painter)
    if _is_text_of_scan(page, spans, doubted):
        return spans
    seen = _shown_by_rendering(doubted, page, characters) if doubted else {}
    shown = [part for span in painted for part in seen.get(span.start, [span])]
    return _without_struck_out(shown, page.drawings.rules, characters)


def _parts(span: Span, kept: NDArray[np.bool_], characters: Characters) -> Iterator[Span]:
    for is_kept, group in groupby(range(span.start, span.end), lambda at: kept[at - span.start]):
        if is_kept:
            indexes = list(group)
            yield characters.span(indexes[0], indexes[-1] + 1, span.style)


def _unclipped(span: Span, characters: Characters) -> Iterator[Span]:
    box, clip = span.box, span.style.clip
    if clip.left <= box.left and box.right <= clip.right and clip.top <= box.top and box.bottom <= clip.bottom:
        yield span
        return
    left, top, right, bottom = characters.boxes[span.start : span.end].T
    x, y = (left + right) / 2, (top + bottom) / 2 if span.style.angle else box.center_y
    yield from _parts(span, (clip.left <= x) & (x <= clip.right) & (clip.top <= y) & (y <= clip.bottom), characters)


def _is_text_of_scan(page: Page, spans: Sequence[Span], doubted: Sequence[Span]) -> bool:
    """OCR programs lay their text unpainted over the scan, or painted under it."""
    covered = sum(image.box.width * image.box.height for image in page.drawings.images)
    if covered < UNDER_SCAN * page.box.width * page.box.height:
        return False
    top = max(page.drawings.images, key=lambda image: image.box.width * image.box.height)
    unseen = [span for span in spans if not span.style.colour] + [s for s in doubted if within(s.box, top.box)]
    return sum(span.end - span.start for span in unseen) > 0.8 * sum(span.end - span.start for span in spans)


def _doubted(spans: Sequence[Span], page: Page, characters: Characters, painter: Painter) -> list[Span]:
    """Those that something is painted over, and those whose colour is near that of what lies under them."""
    drawings, unknown = page.drawings, (-999, -999, -999)
    plain = {fill.depth for fill in drawings.fills}
    covers = [(*page.box, -1, 255, 255, 255), *((*fill.box, fill.depth, *fill.colour) for fill in drawings.fills)]
    covers += [(*image.box, image.depth, *unknown) for image in (*drawings.images, *drawings.gradients)]
    covers += [
        (*path.box, path.depth, *(path.fill if min(path.fill) > 255 - MIN_CONTRAST else unknown))
        for path in drawings.paths
        if path.fill and path.depth not in plain and min(path.box.width, path.box.height) > MAX_RULE_WIDTH
    ]
    if not spans:
        return []
    table = np.array(covers)
    table = table[np.argsort((table[:, 0] - table[:, 2]) * (table[:, 3] - table[:, 1]))[:MAX_COVERS]]
    boxes = box_array(span.box for span in spans)[:, None]
    depths = np.array([painter.depths.get(characters.objects[span.start], 0) for span in spans])[:, None]
    shared = np.minimum(boxes[..., 2:], table[:, 2:4]) - np.maximum(boxes[..., :2], table[:, :2])
    sides = boxes[..., 2:] - boxes[..., :2]
    meets = (shared[..., 1] > 0.6 * sides[..., 1]) & (shared[..., 0] > 0.4 * sides.min(axis=2))
    ground = table[np.where(meets & (table[:, 4] < depths), table[:, 4], -2).argmax(axis=1), 5:]
    contrast = np.abs(ground - np.array([span.style.colour for span in spans])).max(axis=1)
    is_faint = contrast * np.array([span.style.opacity for span in spans]) < MIN_CONTRAST
    return [spans[at] for at in np.flatnonzero(is_faint | (meets & (table[:, 4] > depths)).any(axis=1)).tolist()]


def _shown_by_rendering(spans: Sequence[Span], page: Page, characters: Characters) -> dict[int, list[Span]]:
    """Renders the page with and without the spans. Only that settles blends, masks, patterns and odd shapes."""
    area = cut(pad(enclose(span.box for span in spans), 2), page.box)
    scale = render_scale(area)
    addresses = {address for span in spans for address in characters.objects[span.start : span.end]}
    with_text = page.render(area, scale)
    for address in addresses:
        calls.object_set_active(address, False)
    without = page.render(area, scale)
    for address in addresses:
        calls.object_set_active(address, True)

    def changed(box: Box) -> float:
        left, top, right, bottom = (max(0, round((side - area[at % 2]) * scale)) for at, side in enumerate(box))
        window = (slice(top, bottom + 1), slice(left, right + 1))
        difference = np.abs(with_text[window].astype(np.int16) - without[window])
        return float((difference.max(axis=2) >= MIN_CONTRAST).mean()) if difference.size else 0.0

    shown = {}
    for span in spans:
        if span.style.angle:
            shown[span.start] = [span] * (changed(span.box) > 0)
            continue
        # By words: a dot has too little ink to tell, and must go or stay with its digits.
        starts = [span.start, *(at for at in range(span.start + 1, span.end) if characters.spaces[at])]
        kept = np.zeros(span.end - span.start, bool)
        for start, end in zip(starts, [*starts[1:], span.end], strict=True):
            box = characters.span(start, end, span.style).box
            inner = pad(box, -min(box.width, box.height) / 8)
            is_sign = not any(map(str.isalnum, characters.letters[start:end]))
            kept[start - span.start : end - span.start] = changed(inner) > (0 if is_sign else MIN_CHANGED)
        shown[span.start] = list(_parts(span, kept, characters))
    return shown


def _without_struck_out(spans: list[Span], rules: Sequence[Box], characters: Characters) -> list[Span]:
    """A line through the middle that starts and ends with whole words strikes them out. A chart's lines run on."""
    level = box_array(rule for rule in rules if rule.width > 3 * rule.height)
    if not spans or not len(level):
        return spans
    boxes = box_array(span.box for span in spans)
    height = boxes[:, 3:] - boxes[:, 1:2]
    position = ((level[:, 1] + level[:, 3]) / 2 - boxes[:, 1:2]) / height
    crosses = (position > STRIKE_BAND[0]) & (position < STRIKE_BAND[1])
    crosses &= (level[:, 0] < boxes[:, 2:3]) & (level[:, 2] > boxes[:, :1])
    struck = np.zeros(len(characters.letters) + 1, bool)
    for rule in np.flatnonzero(crosses.any(axis=0)):
        left, _, right, _ = level[rule]
        own = [spans[at] for at in np.flatnonzero(crosses[:, rule]) if not spans[at].style.angle]
        under = [
            at
            for span in own
            for at in range(span.start, span.end)
            if left < (characters.lefts[at] + characters.rights[at]) / 2 < right
        ]
        if len(under) > 1:
            first, last, slack = under[0], under[-1], 0.12 * own[0].style.size
            starts = first == own[0].start or characters.spaces[first]
            has_space = last + 1 < len(characters.spaces) and characters.spaces[last + 1] == SPACE
            fits = abs(characters.lefts[first] - left) < slack
            if starts and fits and -slack < right - characters.rights[last] < slack * (4 if has_space else 1):
                struck[under] = True
    if not struck.any():
        return spans
    return [part for span in spans for part in _parts(span, ~struck[span.start : span.end], characters)]
