"""Holds an image in the forms that all steps of chart reading share, with helpers for colours (CIE Lab) and masks."""

import colorsys
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tercet.document import Box
from tercet.models.ocr import Pixels, crop

Colour = tuple[float, float, float]
Lab = NDArray[np.float32]
Mask = NDArray[np.bool_]

BACKGROUND_SHARE = 0.12
"""A colour that fills this much of the image and is near the page's colour is the plot's background."""
MIN_TEXT_ON_PAGE = 0.15
WIDE_RIM = 0.3
NEAR_PAGE = 24
NEAR_PAGE_LIGHTNESS = 10
SAME_AS_BACKGROUND = 7
SAME_COLOUR = 12
STROKE = 5
GREY_CHROMA = 12
DARK, LIGHT, SHADE = 45, 55, 8
"""Lightness, and the least difference in it that tells two shades apart."""
SLATE_CHROMA = 16
DEEP_PINK = 325
DOMINANT = 0.5
EDGE_CONTRAST = 5
"""Between neighbouring pixels. A gradient stays under it, so a shaded bar is one region."""
SPOT_SIDES = (3, 90)
"""Pixels."""
_ONES = np.ones(3, np.float32)
_FROM_BYTES = np.array([[100 / 255, 0, 0, 0], [0, 1, 0, -128], [0, 0, 1, -128]], np.float32)
_HUES = {15: "red", 42: "orange", 62: "yellow", 165: "green", 190: "teal", 255: "blue", 300: "purple", 345: "pink"}


class Spot(NamedTuple):
    box: Box
    colour: Colour


@dataclass(frozen=True)
class Canvas:
    pixels: Pixels
    lab: Lab
    smooth: Lab
    """Without thin strokes: text, grid lines and outlines."""
    backgrounds: tuple[Colour, ...]
    filled: Mask
    """Where `smooth` is not background."""

    @classmethod
    def of(cls, pixels: Pixels, text: Sequence[Box]) -> "Canvas":
        smooth = to_lab(cv2.medianBlur(pixels, STROKE))
        backgrounds = _backgrounds(smooth, text)
        filled = np.all([distance(smooth, colour) > SAME_AS_BACKGROUND for colour in backgrounds], axis=0)
        return cls(pixels, to_lab(pixels), smooth, backgrounds, filled)

    @property
    def box(self) -> Box:
        return Box(0, 0, self.pixels.shape[1], self.pixels.shape[0])

    @cached_property
    def even(self) -> Mask:
        """Returns where `smooth` has no edge."""
        even = np.ones_like(self.filled)
        even[:-1] &= distance(self.smooth[1:], self.smooth[:-1]) < EDGE_CONTRAST
        even[:, :-1] &= distance(self.smooth[:, 1:], self.smooth[:, :-1]) < EDGE_CONTRAST
        return even

    @cached_property
    def contrast(self) -> Lab:
        """Returns how far each pixel's colour is from that of its surroundings."""
        half = cv2.resize(self.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
        around = cv2.resize(to_lab(cv2.medianBlur(half, 9)), self.filled.shape[::-1], interpolation=cv2.INTER_NEAREST)
        return distance(self.lab, np.asarray(around, np.float32))

    @cached_property
    def spots(self) -> list[Spot]:
        """Returns the small solid regions of one colour, among which are swatches and markers."""
        least, most = SPOT_SIDES
        return [
            Spot(box._replace(right=box.right + 1, bottom=box.bottom + 1), median_colour(crop(self.smooth, box)))
            for box, area in components(self.even, connectivity=4)[1]
            if least <= min(box.width, box.height)
            and max(box.width, box.height) < most
            and area > 0.6 * box.width * box.height
        ]

    def mask_of(self, boxes: Sequence[Box]) -> Mask:
        """Returns a mask that is true inside the boxes."""
        mask = np.zeros(self.pixels.shape[:2], bool)
        for box in boxes:
            crop(mask, box)[:] = True
        return mask


def to_lab(pixels: Any) -> Lab:
    return np.asarray(
        cv2.transform(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).astype(np.float32), _FROM_BYTES), np.float32
    )


def distance(lab: Lab, colour: Colour | Lab) -> Lab:
    """Returns each pixel's Euclidean distance from a colour, in Lab."""
    if lab.ndim == 3 and lab.size > 3000 and isinstance(colour, tuple):
        # OpenCV is several times faster than numpy at this shape.
        apart = cv2.subtract(np.ascontiguousarray(lab), np.array([*colour, 0.0]))
        return np.asarray(cv2.sqrt(cv2.transform(cv2.multiply(apart, apart), _ONES[None])), np.float32)
    difference = lab - np.asarray(colour, np.float32)
    return np.asarray(np.sqrt((difference * difference) @ _ONES))


def median_colour(samples: Lab) -> Colour:
    lightness, a, b = np.median(samples.reshape(-1, 3), axis=0)
    return float(lightness), float(a), float(b)


def common_colours(samples: Lab, most: int, step: float = 6) -> list[tuple[Colour, float]]:
    """Returns the most frequent colours, each with its share of the samples."""
    samples = samples.reshape(-1, 3)
    bins = (np.round(samples / step).astype(np.int64) + 64) @ np.array([1 << 16, 1 << 8, 1])
    keys, counts = np.unique(bins, return_counts=True)
    return [
        (median_colour(samples[bins == keys[index]]), counts[index] / len(bins)) for index in np.argsort(-counts)[:most]
    ]


def distinct(colours: Sequence[Colour]) -> list[Colour]:
    """Keeps the first of each group of colours that look the same."""
    kept: list[Colour] = []
    for colour in colours:
        if all(math.dist(colour, other) > SAME_COLOUR for other in kept):
            kept.append(colour)
    return kept


def is_grey(colour: Colour) -> bool:
    return math.hypot(colour[1], colour[2]) < GREY_CHROMA


def hue_turn(a: Colour, b: Colour) -> float:
    """Returns the angle between two hues, in radians. Grey has no hue, so it is as far as can be from any."""
    return math.pi if is_grey(a) or is_grey(b) else abs(float(np.angle(complex(*a[1:]) / complex(*b[1:]))))


def colour_name(colour: Colour) -> str:
    if is_grey(colour) or (math.hypot(*colour[1:]) < SLATE_CHROMA and DARK - SHADE < colour[0] < LIGHT):
        return "black" if colour[0] < 25 else "white" if colour[0] > 95 else "grey"
    rgb = cv2.cvtColor(np.array([[colour]], np.float32), cv2.COLOR_Lab2RGB)[0, 0]
    hue = 360 * colorsys.rgb_to_hls(*map(float, rgb))[0]
    name = next((name for limit, name in _HUES.items() if hue < limit), "red")
    if colour[0] < DARK and name == "pink" and hue < DEEP_PINK:
        return "purple"
    return "brown" if name in ("orange", "yellow") and colour[0] < (DARK if name == "orange" else LIGHT) else name


def colour_names(colours: Sequence[Colour]) -> list[str]:
    """Names the colours. Where several share a name, the darkest and the lightest are called "dark" and "light"."""
    plain = [colour_name(colour) for colour in colours]
    names = []
    for colour, name in zip(colours, plain, strict=True):
        others = [other[0] for other, own in zip(colours, plain, strict=True) if own == name and other is not colour]
        dark = others and colour[0] < min(DARK, min(others) - SHADE)
        light = others and colour[0] > max(LIGHT, max(others) + SHADE)
        names.append(f"dark {name}" if dark else f"light {name}" if light else name)
    return names


def components(mask: Mask, connectivity: int = 8) -> tuple[NDArray[Any], list[tuple[Box, int]]]:
    """Finds the mask's connected parts. Returns an image of their numbers, from 1, and each one's box and area."""
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=connectivity)
    return numbers, [(Box(x, y, x + width, y + height), area) for x, y, width, height, area in stats[1:].tolist()]


def opened(mask: Mask, width: int, height: int) -> Mask:
    """Keeps the parts of the mask in which a rectangle of this size fits (morphological opening)."""
    kernel = np.ones((height | 1, width | 1), np.uint8)
    return np.asarray(cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, kernel), bool)


def closed(mask: Mask, size: int) -> Mask:
    """Fills the mask's gaps and holes up to this size (morphological closing)."""
    return ~opened(~mask, size, size)


def dilated(mask: Mask, pixels: int) -> Mask:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)), bool)


def _backgrounds(smooth: Lab, text: Sequence[Box]) -> tuple[Colour, ...]:
    """The page's colour first. It is the one that most text stands on, since a slide's rim is often a frame."""
    inset = min(3, min(smooth.shape[:2]) - 1)
    rim = common_colours(
        np.concatenate([smooth[inset], smooth[-1 - inset], smooth[:, inset], smooth[:, -1 - inset]]), 1
    )[0][0]
    shares = common_colours(smooth[::4, ::4], 4)
    large = [colour for colour, share in shares if share > BACKGROUND_SHARE]
    grounds = [median_colour(crop(smooth, box)[[0, -1]]) for box in text]

    def text_on(colour: Colour) -> int:
        return sum(math.dist(colour, ground) < SAME_AS_BACKGROUND for ground in grounds)

    wide_rim = any(math.dist(colour, rim) < SAME_AS_BACKGROUND and share > WIDE_RIM for colour, share in shares)
    page = rim if wide_rim or text_on(rim) > MIN_TEXT_ON_PAGE * len(text) else max([*large, rim], key=text_on)
    if shares[0][1] > DOMINANT and text_on(shares[0][0]) > text_on(page) and not wide_rim:
        page = shares[0][0]
    page = next((colour for colour in large if math.dist(colour, page) < SAME_AS_BACKGROUND), page)
    near = [
        c for c in (*large, rim) if 2 < math.dist(c, page) < NEAR_PAGE and abs(c[0] - page[0]) < NEAR_PAGE_LIGHTNESS
    ]
    return (
        page,
        *sorted(
            (c for c in distinct(near) if math.dist(c, page) > SAME_AS_BACKGROUND / 2),
            key=lambda colour: colour in large,
        ),
    )
