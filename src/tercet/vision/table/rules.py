"""Finds what is drawn in a picture of a table besides its text: rules, and the edges of shaded rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tercet.document import Box
from tercet.geometry.boxes import gap, overlap_x, pad, transpose
from tercet.geometry.phrases import Phrase
from tercet.models.ocr import Pixels, crop
from tercet.tables.cells import Rules

Grey = NDArray[np.uint8]
Mask = NDArray[np.bool_]

RULE_CONTRAST, FAINT_CONTRAST = 22, 12
SHADE_CONTRAST = 8
DARK = 140
"""Of 255. Text on a darker ground is taken to be light."""
STROKE = 0.45
MIN_RULE_ACROSS = 2.5
MIN_RULE_PIECE = 0.8
MIN_FREE_RULE = 3
"""In text heights. A shorter upright stroke is a rule only if it runs from one rule to another."""
MIN_SHADE = 5
MIN_FAINT_RULE = 5
"""In text heights."""
MAX_UNDER_TEXT = 0.6
"""Of a rule's length. More is the foot or the stem of a row of letters."""
MAX_SKEW, MIN_SKEW, SKEW_STEP = 3.0, 0.15, 0.1
"""Degrees."""
SKEW_SAMPLE = 40_000
SKEW_GAIN = 1.04
"""How much sharper the lines must stand out for a picture to be turned."""


@dataclass(frozen=True)
class Ink:
    strength: Grey
    """How far each pixel stands out from its ground, whether that is light or dark."""
    ground: Grey
    """The picture without its text and rules."""

    @classmethod
    def of(cls, pixels: Pixels, height: float) -> "Ink":
        grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
        stroke = _kernel(max(5, STROKE * height), max(5, STROKE * height))
        dark = _under_light_text(grey, height)
        light_ground, dark_ground = (cv2.morphologyEx(grey, way, stroke) for way in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
        ground = np.where(dark, dark_ground, light_ground).astype(np.uint8)
        return cls(np.asarray(cv2.absdiff(grey, ground), np.uint8), ground)

    def rules(self, height: float, phrases: Sequence[Phrase] = ()) -> Rules:
        """Finds the ruling lines. With `phrases`, the strokes of their letters are not mistaken for rules."""
        ink = self.strength > RULE_CONTRAST
        text = np.zeros(ink.shape, bool)
        for box in (phrase.box for phrase in phrases if not phrase.angle and phrase.box.height < 2 * height):
            crop(text, Box(box.left, box.top + 0.15 * box.height, box.right, box.bottom - 0.15 * box.height))[:] = True
        # Dotted rules are closed up first, but only away from text.
        dotted = _morph(ink & ~text, cv2.MORPH_CLOSE, 0.25 * height, 1) if phrases else ink
        across = [
            box
            for box in boxes_of(_morph(ink | dotted, cv2.MORPH_OPEN, MIN_RULE_ACROSS * height, 1))
            if crop(text, box).mean() < MAX_UNDER_TEXT and (box.height < height / 2 or box.width > 20 * box.height)
        ]
        # An upright rule is often drawn row by row, with a pixel missing at each crossing.
        strokes = _morph(_morph(ink, cv2.MORPH_OPEN, 1, MIN_RULE_PIECE * height), cv2.MORPH_CLOSE, 1, 5)
        down = [
            box
            for box in boxes_of(strokes)
            if _joins(box, across, height)
            or (box.height > MIN_FREE_RULE * height and crop(text, box).mean() < MAX_UNDER_TEXT)
        ]
        faint = (self.strength > FAINT_CONTRAST) & ~text
        for rule in (*across, *down):
            crop(faint, pad(rule, 2))[:] = False
        if phrases:
            across += _faint_rules(faint, height)
            down += map(transpose, _faint_rules(np.ascontiguousarray(faint.T), height))
        return Rules(across, down)

    def shade_edges(self, height: float, least: float = MIN_SHADE) -> Rules:
        """Finds the edges where the background changes, along at least `least` text heights."""
        ground = self.ground.astype(np.int16)

        def level_edges(ground: NDArray[np.int16]) -> list[Box]:
            step = np.zeros(ground.shape, bool)
            step[1:-1] = np.abs(ground[2:] - ground[:-2]) > SHADE_CONTRAST
            edges = boxes_of(_morph(step, cv2.MORPH_OPEN, least * height, 1))
            return [edge for edge in edges if edge.height < height / 2]

        return Rules(level_edges(ground), [transpose(edge) for edge in level_edges(ground.T)])

    def row_edges(self, height: float, phrases: Sequence[Phrase]) -> list[Box]:
        """Returns the upper and lower edges of shaded rows, which separate rows as rules would."""
        return [
            edge
            for edge in self.shade_edges(height).across
            if not any(
                overlap_x(edge, box) > 0 and abs(edge.center_y - box.center_y) < 0.45 * box.height
                for box in (phrase.box for phrase in phrases)
            )
        ]


def find_rules(pixels: Pixels, height: float) -> Rules:
    return Ink.of(pixels, height).rules(height)


def skew_of(pixels: Pixels) -> float:
    """Returns the rotation, in degrees anticlockwise, that makes the lines of a scan level."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    ys, xs = np.nonzero(cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, _kernel(9, 9)) > 2 * RULE_CONTRAST)
    if not len(ys):
        return 0
    ys, xs = (values[:: len(values) // SKEW_SAMPLE + 1] for values in (ys, xs))

    def sharpness(degrees: float) -> float:
        levels = np.round(ys - xs * np.tan(np.radians(degrees))).astype(int)
        return float(np.square(np.bincount(levels - levels.min()).astype(float)).sum())

    best = float(max(np.arange(-MAX_SKEW, MAX_SKEW + SKEW_STEP, SKEW_STEP), key=sharpness))
    return best if abs(best) > MIN_SKEW and sharpness(best) > SKEW_GAIN * sharpness(0) else 0


def turned(pixels: Pixels, degrees: float) -> Pixels:
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    level = cv2.warpAffine(pixels, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(level, np.uint8)


def turned_box(box: Box, degrees: float, whole: Box) -> Box:
    """The box moved as its centre is by `turned`."""
    matrix = cv2.getRotationMatrix2D((whole.center_x, whole.center_y), degrees, 1)
    x, y = map(float, matrix @ (box.center_x, box.center_y, 1))
    return Box(x - box.width / 2, y - box.height / 2, x + box.width / 2, y + box.height / 2)


def boxes_of(mask: Mask) -> list[Box]:
    """Returns the box of each connected part of the mask."""
    # Labelling costs by the area, so long blank stretches are cut out. OpenCV numbers the parts by pairs of rows.
    is_used = np.logical_or.reduceat(mask.any(axis=1), np.arange(0, len(mask), 2))
    rows = np.flatnonzero(np.repeat(is_used | np.r_[True, is_used[:-1]], 2)[: len(mask)])
    stats = cv2.connectedComponentsWithStats(mask[rows].astype(np.uint8))[2][1:]
    stats[:, 1] = rows[stats[:, 1].astype(int)]
    return [Box(x, y, x + width, y + height) for x, y, width, height, _ in stats.tolist()]


def _under_light_text(grey: Grey, height: float) -> Mask:
    """Dark bands and cells whose text is lighter than they are."""
    solid = _morph(grey < DARK, cv2.MORPH_CLOSE, STROKE * height, STROKE * height)
    solid = _morph(solid, cv2.MORPH_OPEN, 1.5 * height, 0.8 * height)
    dark = np.zeros(grey.shape, bool)
    for box in boxes_of(solid):
        inner = crop(solid, box)
        darkest, usual, lightest = np.percentile(crop(grey, box)[inner], (1, 60, 99.5))
        if usual < DARK and lightest - usual >= usual - darkest:
            crop(dark, box)[:] |= _morph(inner, cv2.MORPH_CLOSE, 3 * height, 1)
    return dark


def _faint_rules(faint: Mask, height: float) -> list[Box]:
    """Hairlines that a scan or a reduction has left pale and broken."""
    runs = _morph(_morph(faint, cv2.MORPH_CLOSE, 7, 1), cv2.MORPH_OPEN, MIN_FAINT_RULE * height, 1)
    return [
        box for box in boxes_of(runs) if box.height < max(3, height / 4) and crop(faint, box).any(axis=0).mean() > 0.5
    ]


def _joins(stroke: Box, across: list[Box], height: float) -> bool:
    touched = [rule.center_y for rule in across if gap(rule, stroke) <= 1]
    return bool(touched) and max(touched) - min(touched) > MIN_RULE_PIECE * height


def _kernel(width: float, height: float) -> Grey:
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)


def _morph(mask: Mask, operation: int, width: float, height: float) -> Mask:
    done = cv2.morphologyEx(mask.astype(np.uint8), operation, _kernel(width, height), borderValue=(0,))
    return np.asarray(done, bool) | mask if operation == cv2.MORPH_CLOSE else np.asarray(done, bool)
