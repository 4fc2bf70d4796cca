"""Pixels to lines, and their points at the categories."""

import math
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from tercet.document import Box
from tercet.models.ocr import Pixels
from tercet.vision.canvas import (
    Canvas,
    Colour,
    Lab,
    Mask,
    common_colours,
    components,
    distance,
    grown,
    is_grey,
    opened,
    to_lab,
)
from tercet.vision.plot import Glyph, Slot, Trace

STROKE_CONTRAST = 16
"""Against what lies around it."""
LINE_COLOUR = 20
SAME_HUE = 0.2
"""In radians."""
COLOURS_TRIED = 12
MIN_COVERAGE = 0.55
"""Of the columns between a line's ends. Labels and markers hide the rest."""
MIN_SPAN = 0.45
"""Of the distance from the first category to the last."""
SAME_PATH = 7
"""Pixels. A line's blurred rim and its shadow run this close to it."""
MARKER_RADIUS = 5
FIT_REACH = 30

Path = NDArray[np.float64]
"""For each column of pixels, the line's height there, or NaN."""


def find_lines(
    canvas: Canvas, plot: Box, slots: Sequence[Slot], text: Sequence[Box], bars: Sequence[Box]
) -> tuple[list[Trace], Mask]:
    """The lines, and the pixels that they cover."""
    first, last = slots[0].position, slots[-1].position
    area = canvas.mask_of([Box(first - MARKER_RADIUS, plot.top, last + MARKER_RADIUS, plot.bottom)])
    surroundings = to_lab(cv2.medianBlur(canvas.pixels, max(15, round(canvas.box.width / 100) * 2 + 1)))
    strokes = area & (distance(canvas.lab, surroundings) > STROKE_CONTRAST)
    lettering = canvas.mask_of(text)
    samples = canvas.lab[strokes & ~lettering]
    found: list[tuple[Colour, Path]] = []
    covered = np.zeros_like(strokes)
    for colour, _ in common_colours(samples, COLOURS_TRIED, step=14) if len(samples) else []:
        if any(math.dist(colour, background) < LINE_COLOUR for background in canvas.backgrounds):
            continue
        mask = np.zeros_like(strokes)
        mask[strokes] = _resembles(canvas.lab[strokes], colour)
        mask = _without_furniture(mask, colour, lettering, last - first)
        path = _path(mask)
        if (
            _is_line(path, last - first)
            and _between_bars(path, slots, bars)
            and not any(_alongside(path, other) for _, other in found)
        ):
            found.append((colour, path))
            covered |= mask
    traces = [Trace("line", colour, _points(path, slots, colour)) for colour, path in found]
    return [trace for trace in traces if len(trace.glyphs) > 1], covered


def erase(pixels: Pixels, covered: Mask) -> Pixels:
    """The image without its lines, for reading the labels that they cross."""
    dark = pixels.max(axis=2) < 70
    return np.asarray(cv2.inpaint(pixels, (grown(covered, 1) & ~dark).astype(np.uint8), 2, cv2.INPAINT_TELEA), np.uint8)


def _resembles(samples: Lab, colour: Colour) -> Mask:
    """A thin or translucent line is paler in places, so its hue counts for more than its strength."""
    near = distance(samples, colour) < LINE_COLOUR
    if is_grey(colour):
        return near
    hues, hue = samples[:, 1] + 1j * samples[:, 2], complex(*colour[1:])
    same_hue = (np.abs(np.angle(hues / hue)) < SAME_HUE) & (np.abs(hues) > 0.6 * abs(hue))
    return np.asarray(near | same_hue & (np.abs(samples[:, 0] - colour[0]) < LINE_COLOUR))


def _without_furniture(mask: Mask, colour: Colour, lettering: Mask, span: float) -> Mask:
    """Text, grid lines, axes and the outlines of bars are not lines of data."""
    if is_grey(colour):
        mask = mask & ~lettering & ~grown(opened(mask, 25, 1), 1)
    mask = mask & ~opened(mask, 1, 40 if is_grey(colour) else 100) & ~opened(mask, round(0.9 * span), 1)
    numbers, parts = components(grown(mask, 1))
    long = np.array([False] + [max(box.width, box.height) > 16 and box.width > 8 for box, _ in parts])
    return np.asarray(mask & long[numbers])


def _path(mask: Mask) -> Path:
    path = np.full(mask.shape[1], np.nan)
    runs = {}
    for column in np.flatnonzero(mask.any(axis=0)):
        rows = np.flatnonzero(mask[:, column])
        runs[column] = [float(run.mean()) + 0.5 for run in np.split(rows, np.flatnonzero(np.diff(rows) > 3) + 1)]
    clear = [column for column, found in runs.items() if len(found) == 1]
    if clear:
        expected = np.interp(np.arange(len(path)), clear, [runs[column][0] for column in clear])
        for column, found in runs.items():
            path[column] = min(found, key=lambda row: abs(row - expected[column]))
    return path


def _is_line(path: Path, span: float) -> bool:
    columns = np.flatnonzero(~np.isnan(path))
    if len(columns) < 10 or np.ptp(columns) < MIN_SPAN * span or len(columns) < MIN_COVERAGE * np.ptp(columns):
        return False
    rises = np.abs(np.diff(path[columns]))
    # The tops of bars and pieces of the grid make level stretches that are joined by jumps alone.
    travel_by_jumps = rises[rises > 12 + 6 * np.diff(columns)].sum()
    return bool(np.ptp(path[columns]) > 3 and (rises > 0.01).mean() > 0.08 and travel_by_jumps < 0.5 * rises.sum())


def _between_bars(path: Path, slots: Sequence[Slot], bars: Sequence[Box]) -> bool:
    """Whether it goes on across the gaps, as the bars' outlines and labels do not."""
    gaps = np.zeros(len(path), bool)
    gaps[round(slots[0].position) : round(slots[-1].position)] = True
    for bar in bars:
        gaps[max(0, round(bar.left) - 2) : round(bar.right) + 2] = False
    return not bars or not gaps.any() or bool((~np.isnan(path[gaps])).mean() > MIN_COVERAGE)


def _alongside(path: Path, other: Path) -> bool:
    apart = np.abs(path - other)
    shared = apart[~np.isnan(apart)]
    return len(shared) > 0 and bool((shared < SAME_PATH).mean() > 0.6)


def _points(path: Path, slots: Sequence[Slot], colour: Colour) -> tuple[Glyph, ...]:
    pitch = min(b.position - a.position for a, b in pairwise(slots))
    reach = max(MARKER_RADIUS + 4, min(FIT_REACH, 0.8 * pitch))
    glyphs = []
    for index, slot in enumerate(slots):
        x, y = slot.position, _height_at(path, slot.position, reach)
        if y is not None:
            glyphs.append(
                Glyph(index, Box(x - MARKER_RADIUS, y - MARKER_RADIUS, x + MARKER_RADIUS, y + MARKER_RADIUS), y, colour)
            )
    return tuple(glyphs)


def _height_at(path: Path, x: float, reach: float) -> float | None:
    """Where the stretches on either side point to, since a marker or a label may hide the point itself."""
    offsets = np.arange(len(path)) + 0.5 - x
    known = ~np.isnan(path)
    estimates = []
    for side in (-1, 1):
        stretch = known & (side * offsets > MARKER_RADIUS) & (side * offsets < reach)
        if stretch.sum() >= 4:
            line = np.polyfit(offsets[stretch], path[stretch], 1)
            if np.abs(np.polyval(line, offsets[stretch]) - path[stretch]).mean() < 1:
                estimates.append(float(line[1]))
    at_point = path[known & (np.abs(offsets) <= MARKER_RADIUS)]
    if len(at_point) and (len(estimates) < 2 or np.ptp(estimates) > 3):
        estimates.append(float(path[known][np.abs(offsets[known]).argmin()]))
    return float(np.median(estimates)) if estimates else None
