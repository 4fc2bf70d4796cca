"""Lines of Urdu that the detector ran together or passed over. Nastaliq slopes, and is unlike what it was taught."""

from collections.abc import Sequence
from statistics import fmean, median

import cv2
import numpy as np

from tercet.document import Box
from tercet.models.ocr.ink import Ink
from tercet.models.ocr.phrases import Cutout, Phrase, Pixels
from tercet.models.ocr.routing import recognize

STROKE_CONTRAST = 60
RULE, FILL = 1.8, 0.3
"""In line heights: the length of a straight stroke, and the thickness of any, that no letter has."""
JOIN_ACROSS, JOIN_DOWN = 0.45, 0.2
MIN_HEIGHT, MAX_HEIGHT = 0.4, 2.2
MARGIN = 0.15
"""All in line heights."""
SAME = 0.5
"""The share of a blot that a box must cover to have found it."""
CLEARLY = 0.85
MAX_BLOTS = 300


def with_blots_read(image: Pixels, phrases: Sequence[Phrase], detected: Sequence[Box]) -> list[Phrase]:
    """The phrases, completed from the blots that ink forms when its letters are run together."""
    height = median(min(box.width, box.height) for box in detected)
    blots = _blots(image, height)[:MAX_BLOTS]
    found = list(phrases)
    for phrase in phrases:
        own = [blot for blot in blots if _covered(blot, phrase.box) > SAME]
        if own and _is_loose(phrase, own, height):
            parts = [part for blot in own if (part := _read(image, blot, height))]
            # The words of a turned title are stacked too, but read worse one by one.
            if parts and (not phrase.angle or fmean(part.confidence for part in parts) > phrase.confidence):
                found = [*(other for other in found if other is not phrase), *parts]
    missed = [blot for blot in blots if all(_covered(blot, phrase.box) < SAME / 2 for phrase in found)]
    found += [part for blot in missed if (part := _read(image, blot, height))]
    return list(dict.fromkeys(found))


def _is_loose(phrase: Phrase, blots: Sequence[Box], height: float) -> bool:
    """Whether it holds several lines, or is far higher than its one."""
    stacked = max(blot.top for blot in blots) > min(blot.bottom for blot in blots)
    return stacked or (not phrase.angle and phrase.box.height > max(blot.height for blot in blots) + height)


def _blots(image: Pixels, height: float) -> list[Box]:
    def kernel(across: float, down: float) -> np.ndarray:
        return np.ones((round(down * height / 2) * 2 + 1, round(across * height / 2) * 2 + 1), np.uint8)

    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    thin = cv2.MORPH_BLACKHAT if np.median(grey[::4, ::4]) > 127 else cv2.MORPH_TOPHAT
    ink = (cv2.morphologyEx(grey, thin, kernel(FILL, FILL)) > STROKE_CONTRAST).astype(np.uint8)
    rules = cv2.morphologyEx(ink, cv2.MORPH_OPEN, kernel(2 * RULE, 0)) | cv2.morphologyEx(
        ink, cv2.MORPH_OPEN, kernel(0, RULE)
    )
    # The reach around a rule takes its tick marks with it.
    letters = ink & (1 - cv2.dilate(rules, kernel(0.3, 0.3)))
    joined = cv2.morphologyEx(cv2.dilate(letters, kernel(0, JOIN_DOWN)), cv2.MORPH_CLOSE, kernel(JOIN_ACROSS, 0))
    stats = cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
    boxes = [Box(left, top, left + wide, top + tall) for left, top, wide, tall, _ in stats]
    return [
        box
        for box in boxes
        if MIN_HEIGHT < box.height / height - JOIN_DOWN < MAX_HEIGHT and box.width > MIN_HEIGHT * height
    ]


def _covered(blot: Box, box: Box) -> float:
    wide, tall = (
        min(blot.right, box.right) - max(blot.left, box.left),
        min(blot.bottom, box.bottom) - max(blot.top, box.top),
    )
    return max(0, wide) * max(0, tall) / (blot.width * blot.height)


def _read(image: Pixels, blot: Box, height: float) -> Phrase | None:
    box = Box(max(0, blot.left - MARGIN * height), blot.top, blot.right + MARGIN * height, blot.bottom)
    line = Cutout(image, box)
    kinds = Ink.of(line).kinds()
    if kinds["arabic"] + kinds["latin digits"] + kinds["arabic digits"] < CLEARLY:
        return None
    reading = recognize(line)
    return Phrase(reading.text.strip(), box, reading.confidence) if len(reading.text.strip()) > 1 else None
