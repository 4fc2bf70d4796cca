"""Finds the figures on a page that is one picture: a scan, or a slide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from tercet.document import Box, Chart
from tercet.geometry.boxes import enclose, gap, holds, moved, overlap_x, overlap_y, pad, within
from tercet.geometry.phrases import Phrase
from tercet.language.layout import is_note, parse_caption
from tercet.models.ocr import Pixels, crop
from tercet.tables.regions import is_prose, linked_groups
from tercet.vision.canvas import Mask, closed, components
from tercet.vision.chart.axes.scale import find_axes
from tercet.vision.chart.marks.discs import find_discs
from tercet.vision.chart.printed_numbers import numbers_among
from tercet.vision.read import read_visual

DRAWING_CONTRAST, TINT_CONTRAST = 40, 8
MIN_DRAWING, LABEL_REACH, AXIS_REACH = 4, 2.2, 8
"""In text heights."""
MIN_MARK_INK = 0.004
"""Of a drawing's area: ink that is neither text nor a rule."""
MARGIN = 0.18
"""Of the page's height. A band across the page within it is a running head or foot."""
MIN_TICKS = 4
MIN_PARAGRAPH_WORDS = 10
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.。]$|\d%?\.$")


@dataclass
class Drawing:
    box: Box
    is_plot: bool = False
    """Whether a value axis or a disc shows it to be a chart, even if it cannot be read."""


def find_scanned_figures(pixels: Pixels, phrases: Sequence[Phrase], rules: Sequence[Box], height: float) -> list[Box]:
    """Returns each drawing with its labels, where it is a chart or has a figure's caption."""
    paper = np.floor(np.median(pixels[::8, ::8], axis=(0, 1)))
    contrast = np.maximum.reduce(cv2.split(cv2.absdiff(pixels, np.append(paper, 0))))
    bands = _running_bands(contrast > TINT_CONTRAST)
    phrases = [phrase for phrase in phrases if not any(holds(band, phrase.box) for band in bands)]
    inked = cv2.medianBlur((contrast > DRAWING_CONTRAST).astype(np.uint8), 3).astype(bool) & ~_mask(contrast, bands)
    discs = [disc for disc in find_discs(inked, MIN_DRAWING * height) if sum(holds(disc, p.box) for p in phrases) < 30]
    ornaments = _ornaments(inked | _mask(inked, rules), phrases, height)
    drawn = (inked & ~_mask(inked, [pad(phrase.box, 2) for phrase in phrases])) | _mask(inked, rules)
    drawn &= ~_mask(drawn, [*ornaments, *bands])
    marks = drawn & ~_mask(drawn, [pad(rule, 2) for rule in rules])
    drawn &= ~_mask(
        drawn, [pad(disc._replace(bottom=disc.bottom + disc.width - disc.height), height) for disc in discs]
    )
    pieces = [box for box, _ in components(closed(np.pad(drawn, ((0, 1), (0, 1))), round(3 * height)))[1]]
    drawings = [Drawing(disc, is_plot=True) for disc in discs] + _on_axes(pieces, phrases, height)
    for box in sorted(pieces, key=lambda box: -box.width * box.height):
        is_large = min(box.width, box.height) >= MIN_DRAWING * height and crop(marks, box).mean() >= MIN_MARK_INK
        if is_large and not any(holds(other.box, box) or holds(box, other.box) for other in drawings):
            drawings.append(Drawing(box))
    prose = _running_text(phrases, height)
    drawings = [own for own in drawings if sum(is_prose(p) and holds(own.box, p.box) for p in prose) <= 2]
    captions = {phrase: caption for phrase in phrases if (caption := parse_caption(phrase.text))}
    labels = [p.box for p in phrases if not (p in captions or p in prose or is_note(p.text))]
    keys = [box for box in pieces if box.height < 2 * MIN_DRAWING * height and box.width < height]
    figures = []
    for drawing, box in zip(drawings, _with_labels(drawings, labels, keys, height), strict=True):
        box = Box(*(round(max(0, side)) for side in box))
        kinds = [own.kind for phrase, own in captions.items() if gap(phrase.box, box) < 2 * LABEL_REACH * height]
        own = [replace(p, box=moved(p.box, 1, -box.left, -box.top)) for p in phrases if holds(box, p.box)]
        if (
            "figure" in kinds
            or (drawing.is_plot and len(numbers_among(own)) > 1)
            or (own and any(isinstance(visual, Chart) for visual in read_visual(crop(pixels, box).copy(), own)))
        ):
            figures.append(box)
    return figures


def _running_bands(tinted: Mask) -> list[Box]:
    rows, columns = tinted.shape
    bands = [box._replace(right=columns) for box, _ in components((tinted.mean(axis=1) > 0.9)[:, None])[1]]
    return [band for band in bands if band.bottom < MARGIN * rows or band.top > (1 - MARGIN) * rows]


def _ornaments(inked: Mask, phrases: Sequence[Phrase], height: float) -> list[Box]:
    """Banners that carry a heading, and lone long rules. Bars and grid lines come in threes and more."""
    long = [box for box, _ in components(inked)[1] if box.width > max(5 * box.height, 0.25 * inked.shape[1])]

    def is_alone(box: Box) -> bool:
        return sum(abs(o.left - box.left) < 4 and abs(o.height - box.height) < 4 for o in long) < 3

    def is_banner(box: Box) -> bool:
        letters = sum(sum(map(str.isalpha, phrase.text)) for phrase in phrases if within(phrase.box, pad(box, height)))
        return letters > 8 and crop(inked, box).mean() > 0.7

    return [
        pad(box, 2)
        for box in long
        if is_alone(box) and (is_banner(box) or (box.height < height / 3 and box.width > 0.75 * inked.shape[1]))
    ]


def _on_axes(pieces: Sequence[Box], phrases: Sequence[Phrase], height: float) -> list[Drawing]:
    """Joins each value axis with all that is drawn level with it on its right, as lines far apart are."""
    plots: list[Drawing] = []
    numbers, axes = numbers_among(phrases), []
    while found := find_axes(numbers, height, horizontal=False):
        axes += found
        numbers = [number for number in numbers if not any(holds(axis.box, number.box) for axis in found)]
    for axis in axes:
        box = axis.box
        level = [
            piece
            for piece in pieces
            if overlap_y(piece, box) > 0.5 * min(piece.height, box.height)
            and box.center_x < piece.left < box.right + AXIS_REACH * height
            and piece.width > MIN_DRAWING * height
        ]
        # The rows of a table may be numbered, but they count downwards and have words beside them.
        is_axis = len(axis.ticks) >= MIN_TICKS and axis.scale.slope < 0 and level
        if is_axis and sum(holds(enclose(level), p.box) for p in phrases if not numbers_among([p])) < 2 * MIN_TICKS:
            plots += [] if any(holds(plot.box, box) for plot in plots) else [Drawing(enclose([box, *level]), True)]
    return plots


def _running_text(phrases: Sequence[Phrase], height: float) -> set[Phrase]:
    """Long lines, and narrow columns of lines in which a sentence ends."""

    def follows(a: Box, b: Box) -> bool:
        is_alike = abs(a.height - b.height) < 0.4 * a.height
        return is_alike and abs(a.left - b.left) < a.height / 2 and gap(a, b) < 0.4 * a.height

    prose = {phrase for phrase in phrases if is_prose(phrase)}
    for block in linked_groups([phrase.box for phrase in phrases], follows, height):
        lines = [phrase for phrase in phrases if phrase.box in block]
        words = sum(len(line.text.split()) for line in lines)
        if any("://" in line.text for line in lines) or (
            words >= max(MIN_PARAGRAPH_WORDS, 2.5 * len(lines)) and any(_SENTENCE_END.search(p.text) for p in lines)
        ):
            prose.update(lines)
    return prose


def _with_labels(drawings: Sequence[Drawing], labels: Sequence[Box], keys: Sequence[Box], height: float) -> list[Box]:
    """Grows the drawings over the labels near them, each of which goes to the nearest."""
    boxes, free = [drawing.box for drawing in drawings], list(labels)
    for _ in range(4 if boxes else 0):
        grown = list(boxes)
        for label in list(free):
            at = min(range(len(boxes)), key=lambda at: (gap(boxes[at], label), -overlap_x(boxes[at], label)))
            is_shared = any(
                overlap_x(label, o.box) > height for o in drawings if overlap_x(o.box, drawings[at].box) < 0
            )
            if gap(boxes[at], label) < LABEL_REACH * height and not is_shared:
                grown[at] = enclose([grown[at], label, *(key for key in keys if gap(key, label) < height)])
                free.remove(label)
        boxes = grown
    return [pad(box, height / 4) for box in boxes]


def _mask(like: np.ndarray, boxes: Sequence[Box]) -> Mask:
    mask = np.zeros_like(like, bool)
    for box in boxes:
        crop(mask, box)[:] = True
    return mask
