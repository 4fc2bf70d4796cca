"""Turns the detector's map of text probabilities into the corners of lines.

This is the last step of Differentiable Binarization (Liao et al. 2020), with the settings of PaddleOCR.
"""

import math

import cv2
import numpy as np
import pyclipper
from numpy.typing import NDArray

Quad = NDArray[np.float32]
"""Four corners, clockwise from the top left."""

IS_TEXT, IS_LINE = 0.2, 0.3
"""The probability of a pixel, and the mean over a line."""
MAX_LINES = 1000
MIN_CORE, MIN_GROWN, MIN_SIDE = 3, 5, 4
"""Pixels: the thickness of a line as the map marks it, after growing it, and within the image."""
GROWTH = 1.6
"""The map marks only a line's core, which grows by this many times its area over its perimeter."""
NEXT_ROW = 10
"""Pixels."""


def lines_in(chances: NDArray[np.float32]) -> list[Quad]:
    """Returns the lines by rows from the top, and within a row from the left."""
    mask = cv2.dilate((chances > IS_TEXT).astype(np.uint8), np.ones((2, 2), np.uint8))
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    quads = [quad for contour in contours[:MAX_LINES] if (quad := _line_of(contour, chances)) is not None]
    quads.sort(key=lambda quad: quad[0, 1])
    lefts, tops = np.reshape([quad[0] for quad in quads], (-1, 2)).T
    rows = np.cumsum(np.diff(tops, prepend=0) >= NEXT_ROW)
    return [quads[at] for at in np.lexsort((lefts, rows))]


def _line_of(contour: cv2.typing.MatLike, chances: NDArray[np.float32]) -> Quad | None:
    core = cv2.minAreaRect(contour)
    corners = _clockwise(cv2.boxPoints(core))
    if min(core[1]) < MIN_CORE or _mean_within(corners, chances) < IS_LINE:
        return None
    offset = pyclipper.PyclipperOffset()
    offset.AddPath(corners, pyclipper.JT_ROUND, pyclipper.ET_CLOSEDPOLYGON)
    outline = offset.Execute(GROWTH * cv2.contourArea(corners) / cv2.arcLength(corners, closed=True))
    grown = cv2.minAreaRect(np.reshape(outline, (-1, 2)))
    size = np.array(chances.shape[::-1], np.float32)
    quad = _clockwise(_clockwise(cv2.boxPoints(grown)).round().clip(0, size)).clip(0, size - 1)
    is_thin = min(math.dist(quad[0], quad[1]), math.dist(quad[0], quad[3])) < MIN_SIDE
    return None if is_thin or min(grown[1]) < MIN_GROWN else quad


def _clockwise(corners: cv2.typing.MatLike) -> Quad:
    by_x = sorted(corners.tolist(), key=lambda corner: corner[0])
    top_left, bottom_left = sorted(by_x[:2], key=lambda corner: corner[1])
    top_right, bottom_right = sorted(by_x[2:], key=lambda corner: corner[1])
    return np.array([top_left, top_right, bottom_right, bottom_left], np.float32)


def _mean_within(corners: Quad, chances: NDArray[np.float32]) -> float:
    last = np.array(chances.shape[::-1]) - 1
    left, top = np.floor(corners.min(axis=0)).clip(0, last).astype(int).tolist()
    right, bottom = np.ceil(corners.max(axis=0)).clip(0, last).astype(int).tolist()
    window = chances[top : bottom + 1, left : right + 1]
    mask = np.zeros(window.shape, np.uint8)
    cv2.fillPoly(mask, [(corners - np.array([left, top], np.float32)).astype(np.int32)], 1)
    return float(cv2.mean(window, mask)[0])
