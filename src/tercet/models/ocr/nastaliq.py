"""Lines of Urdu that the detector ran together or passed over. Nastaliq slopes, and is unlike what it was taught."""

from collections.abc import Sequence
from functools import cache
from statistics import fmean, median
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tercet.document import Box
from tercet.models.ocr.ink import Ink
from tercet.models.ocr.phrases import Cutout, Phrase, Pixels, crop
from tercet.models.ocr.routing import recognize

STROKE_CONTRAST = 60
RULE, FILL = 1.8, 0.3
"""In line heights: the length of a straight stroke, and the thickness of any, that no letter has."""
JOIN_ACROSS, JOIN_DOWN = 0.45, 0.2
MIN_HEIGHT, MAX_HEIGHT = 0.4, 2.2
TICK = 0.15
MARGIN, ROW = 0.1, 1.25
"""All in line heights."""
SAME = 0.5
"""The share of a blot that a box must cover to have found it."""
CLEARLY = 0.85
SURE = 0.9
MAX_BLOTS = 300


class Blot(NamedTuple):
    """The ink of a word or a line, with its letters run together."""

    box: Box
    mask: NDArray[np.bool_]
    """Within the box."""


def with_blots_read(image: Pixels, phrases: Sequence[Phrase], detected: Sequence[Box]) -> list[Phrase]:
    height = median(min(box.width, box.height) for box in detected)
    blots = _blots(image, height)[:MAX_BLOTS]

    @cache
    def read(index: int) -> Phrase | None:
        return _read(image, blots[index], height)

    found = []
    for phrase in phrases:
        own = [index for index, blot in enumerate(blots) if _covered(blot.box, phrase.box) > SAME]
        loose = bool(own) and _is_loose(phrase, [blots[index].box for index in own], height)
        parts = list(filter(None, map(read, own))) if loose or phrase.confidence < SURE else []
        # The words of a turned title are stacked too, but read worse one by one.
        better = parts and fmean(part.confidence for part in parts) > phrase.confidence
        found += (
            parts
            if (better and (loose or len(parts) == len(own))) or (parts and loose and not phrase.angle)
            else [phrase]
        )
    missed = [at for at, blot in enumerate(blots) if all(_covered(blot.box, p.box) < SAME / 2 for p in found)]
    return list(dict.fromkeys([*found, *filter(None, map(read, missed))]))


def _is_loose(phrase: Phrase, blots: Sequence[Box], height: float) -> bool:
    """Whether it holds several lines, or is far higher than its one."""
    stacked = max(blot.top for blot in blots) > min(blot.bottom for blot in blots)
    return stacked or (not phrase.angle and phrase.box.height > max(blot.height for blot in blots) + height)


def _blots(image: Pixels, height: float) -> list[Blot]:
    def kernel(across: float, down: float) -> np.ndarray:
        return np.ones((round(down * height / 2) * 2 + 1, round(across * height / 2) * 2 + 1), np.uint8)

    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    thin = cv2.MORPH_BLACKHAT if np.median(grey[::4, ::4]) > 127 else cv2.MORPH_TOPHAT
    ink = (cv2.morphologyEx(grey, thin, kernel(FILL, FILL)) > STROKE_CONTRAST).astype(np.uint8)
    # An axis is thin only between its bars.
    drawn = ink | (np.abs(grey - np.median(grey[::4, ::4])) > STROKE_CONTRAST)
    across, down = (cv2.morphologyEx(drawn, cv2.MORPH_OPEN, shape) for shape in (kernel(2 * RULE, 0), kernel(0, RULE)))
    letters = ink & (1 - cv2.dilate(across | down, kernel(TICK, 2 * TICK)))
    joined = cv2.morphologyEx(cv2.dilate(letters, kernel(0, JOIN_DOWN)), cv2.MORPH_CLOSE, kernel(JOIN_ACROSS, 0))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(joined, np.ones((3, 3), np.uint8)))
    return [
        Blot(Box(left, top, left + wide, top + tall), labels[top : top + tall, left : left + wide] == number)
        for number, (left, top, wide, tall, _) in enumerate(stats.tolist())
        if number and MIN_HEIGHT < tall / height - JOIN_DOWN < MAX_HEIGHT and wide > MIN_HEIGHT * height
    ]


def _covered(blot: Box, box: Box) -> float:
    wide, tall = (
        min(blot.right, box.right) - max(blot.left, box.left),
        min(blot.bottom, box.bottom) - max(blot.top, box.top),
    )
    return max(0, wide) * max(0, tall) / (blot.width * blot.height)


def _read(image: Pixels, blot: Blot, height: float) -> Phrase | None:
    """On a clean ground, since the boxes of sloping lines overlap."""
    pixels, margin = crop(image, blot.box), round(MARGIN * height)
    alone = np.full((len(pixels), pixels.shape[1] + 2 * margin, 3), np.median(pixels, axis=(0, 1)), np.uint8)
    alone[:, margin : margin + pixels.shape[1]][blot.mask] = pixels[blot.mask]
    line, box = (
        Cutout.whole(alone),
        blot.box._replace(left=max(0, blot.box.left - margin), right=blot.box.right + margin),
    )
    kinds = Ink.of(line).kinds()
    if kinds["arabic"] + kinds["latin digits"] + kinds["arabic digits"] < CLEARLY:
        return None
    reading = recognize(line)
    # A word without tall letters must still stand in one row with its neighbours.
    box = box._replace(top=max(0, min(box.top, box.bottom - ROW * height))) if kinds["arabic"] > SAME else box
    return Phrase(reading.text.strip(), box, reading.confidence) if len(reading.text.strip()) > 1 else None
