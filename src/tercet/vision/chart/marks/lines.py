"""Traces the lines of a chart, and finds their points at the categories."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from tercet.document import Box
from tercet.geometry.boxes import overlap_x, pad
from tercet.geometry.phrases import Phrase
from tercet.models.ocr import Pixels, crop
from tercet.vision.canvas import (
    Canvas,
    Colour,
    Lab,
    Mask,
    common_colours,
    components,
    dilated,
    distance,
    distinct,
    hue_turn,
    is_grey,
    median_colour,
    opened,
)
from tercet.vision.chart.plot import Glyph, Slot, Trace

STROKE_CONTRAST = 16
"""Against what lies around it."""
LINE_COLOUR = 20
SAME_HUE = 0.2
"""In radians."""
COLOURS_TRIED = 16
MIN_CORE = 0.08
"""Pixels of a colour for each column of the plot."""
MAX_AMBIGUOUS = 0.45
"""Of the columns. A curve that doubles back more, such as a contour, is no series."""
MIN_COVERAGE = 0.5
"""Of the columns between a line's ends. Labels and markers hide the rest."""
MIN_SPAN = 0.3
"""Of the distance from the first category to the last."""
SAME_PATH, SHADOW = 4, 9
"""Pixels. A line's blurred rim and its grey shadow run this close to it."""
OFF_LABEL = 0.4
MIN_JUMP = 12
MAX_DASH, MAX_DASH_GAP = 30, 12
"""Pixels. Markers and labels break a solid line too, but less often."""
MIN_DASHES = 15
MAX_STRAY = 0.15
MIN_RIM = 0.6
MARKER_RADIUS = 5
FIT_REACH = 30
HIDDEN_STRETCH = 100
BLACK = 30
"""Lightness. Grid lines are paler, so they are removed more readily."""
FLOOR = 14
WINDOW_MARGIN = 8
UPRIGHT = 23
"""Pixels. A thin stroke that is upright for this long is an error bar or a step's riser."""

Path = NDArray[np.float64]
"""For each column of pixels, the line's height there, or NaN."""


def find_lines(
    canvas: Canvas,
    plot: Box,
    slots: Sequence[Slot],
    text: Sequence[Phrase],
    bars: Sequence[Box],
    swatches: Sequence[Box],
    keyed: Sequence[Colour],
) -> tuple[list[Trace], Mask, bool]:
    """Returns the lines, the pixels that they cover, and whether they go in steps.

    `keyed` has the colours that the legend gives to lines.
    """
    first, last = slots[0].position, slots[-1].position
    area = canvas.mask_of([Box(first - FIT_REACH, plot.top, last + FIT_REACH, plot.bottom)]) & canvas.mask_of([plot])
    contrast = canvas.contrast
    strokes = area & (contrast > STROKE_CONTRAST) & ~canvas.mask_of(swatches)
    for bar in bars:
        # A bar's corners and outline stand out from their surroundings too.
        crop(strokes, pad(bar, 1))[
            distance(crop(canvas.lab, pad(bar, 1)), median_colour(crop(canvas.smooth, bar)[::3, ::3])) < LINE_COLOUR / 2
        ] = False
        for side in (bar.left, bar.right) if bar.height > UPRIGHT else ():
            crop(strokes, Box(side - 2, bar.top, side + 2, bar.bottom))[:] = False
    # An axis, even a coloured one, lies on the plot's floor or runs on past the categories.
    lengths = strokes.sum(axis=1)
    on_floor = np.arange(len(strokes)) > plot.bottom - FLOOR
    strokes[(lengths > last - first + FIT_REACH) | (on_floor & (lengths > 0.9 * (last - first)))] = False
    lettering = canvas.mask_of([phrase.box for phrase in text])
    # A name in the line's colour would carry the line on past its end.
    names = canvas.mask_of([pad(phrase.box, -2) for phrase in text if sum(map(str.isalpha, phrase.text)) > 2])
    cores = strokes & ~lettering & (contrast > 0.8 * cv2.dilate(contrast, np.ones((3, 3), np.uint8)))
    found: list[tuple[Colour, Path]] = []
    covered = np.zeros_like(strokes)
    beside: list[Mask] = []
    blots: list[Mask] = []
    samples = canvas.lab[strokes]
    tried = common_colours(canvas.lab[cores], COLOURS_TRIED, step=14) if cores.any() else []
    # A line's rim and shadow are weaker than the line, so the strong colours choose first.
    tried.sort(key=lambda pair: -_strength(pair[0], canvas) * pair[1] ** 0.25)
    nearest = (min((colour for colour, _ in tried), key=partial(math.dist, key), default=key) for key in keyed)
    sure = distinct([own for own, key in zip(nearest, keyed, strict=True) if math.dist(own, key) < LINE_COLOUR / 2])
    sure = [colour for colour in sure if not is_grey(colour)]
    for colour, share in sorted(tried, key=lambda pair: pair[0] not in sure):
        taken = any(math.dist(colour, other) < LINE_COLOUR for other in canvas.backgrounds)
        if (
            taken
            or share * cores.sum() < MIN_CORE * (last - first)
            or any(math.dist(colour, other) < LINE_COLOUR / 2 for other, _ in found)
        ):
            continue
        mask = np.zeros_like(strokes)
        mask[strokes] = _resembles(samples, colour)
        for other in sure if colour in sure else ():
            mask[strokes] &= distance(samples, colour) <= distance(samples, other)
        inked = mask.copy()
        mask &= ~names
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        window = pad(Box(left, top, left + width, top + height), WINDOW_MARGIN)
        crop(mask, window)[:] = _without_furniture(crop(mask, window), colour, crop(lettering, window), last - first)
        # The blurred rim of a dark line has the colour of a pale one of its hue.
        is_shade = colour in sure and any(hue_turn(colour, other) < 2 * SAME_HUE for other, _ in found)
        mask &= ~(dilated(covered, 2) if is_shade else covered)
        if mask.sum() < MIN_CORE * (last - first):
            continue
        rims = (_is_rim(mask, colour, near, other) for (other, _), near in zip(found, beside, strict=True))
        if colour not in sure and any(rims):
            continue
        path, ambiguous = _path(mask)
        if ambiguous >= MAX_AMBIGUOUS and not is_grey(colour) and not bars:
            # Two lines may differ only in shade.
            mask[mask] = distance(canvas.lab[mask], colour) < LINE_COLOUR / 2
            path, ambiguous = _path(mask)
        path = _without_strays(path if bars or is_grey(colour) else _with_dots_joined(path), last - first)
        is_line = (
            ambiguous < MAX_AMBIGUOUS
            and _is_line(path, last - first, may_be_level=not bars and (_is_stepped(path) or not is_grey(colour)))
            and _between_bars(path, slots, bars)
        )
        if is_line and not any(_alongside(path, other, SHADOW if is_grey(colour) else SAME_PATH) for _, other in found):
            found.append((colour, path))
            blots.append(inked & (~lettering | opened(inked, MARKER_RADIUS, MARKER_RADIUS)))
            covered |= mask
            beside.append(dilated(mask, SHADOW if bars else SAME_PATH))
    stepped = bool(found) and all(_is_stepped(path) for _, path in found)
    traces = [
        Trace("line", colour, _points(path, slots, colour, own))
        for (colour, path), own in zip(found, blots, strict=True)
    ]
    return [trace for trace in traces if len(trace.glyphs) > 1], covered, stepped


def erase(pixels: Pixels, covered: Mask) -> Pixels:
    """Paints the lines out of the image, so that the labels which they cross can be read."""
    dark = pixels.max(axis=2) < 70
    return np.asarray(
        cv2.inpaint(pixels, (dilated(covered, 1) & ~dark).astype(np.uint8), 2, cv2.INPAINT_TELEA), np.uint8
    )


def _is_rim(mask: Mask, colour: Colour, beside_line: Mask, line: Colour) -> bool:
    """Whether it is a darker or paler edge of a line that is already found."""
    return bool((is_grey(colour) or hue_turn(colour, line) < 2 * SAME_HUE) and beside_line[mask].mean() > MIN_RIM)


def _strength(colour: Colour, canvas: Canvas) -> float:
    return math.dist(colour, canvas.backgrounds[-1]) * (0.3 if is_grey(colour) else 1)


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
        mask = mask & ~lettering & ~opened(mask, 1, 40)
        mask &= opened(mask, 1, 3) | (mask.sum(axis=1) < (0.8 if colour[0] < BLACK else 0.3) * span)[:, None]
    upright = opened(mask, 1, UPRIGHT)
    mask = mask & ~(upright & ~opened(upright, 4, 1))
    # Grown, the dashes of a line join, and letters stay small.
    numbers, parts = components(dilated(mask, 3))
    if len(parts) > 2 * MIN_DASHES and not is_grey(colour):
        numbers, parts = components(dilated(mask, MAX_DASH_GAP // 2))
    on_text = np.bincount(numbers[mask & lettering], minlength=len(parts) + 1) > 0.6 * np.bincount(
        numbers[mask], minlength=len(parts) + 1
    )
    long = np.array([False] + [max(box.width, box.height) > 22 and box.width > 12 for box, _ in parts])
    level = np.array([False] + [box.height < 10 for box, _ in parts])
    # A coloured rule above or below a line of its colour is no part of that line.
    sloping = [box for (box, _), flat, kept in zip(parts, level[1:], long[1:], strict=True) if kept and not flat]
    level &= np.array([False] + [any(overlap_x(box, other) > 0.5 * box.width for other in sloping) for box, _ in parts])
    return np.asarray(mask & (long & ~on_text & ~level)[numbers])


def _path(mask: Mask) -> tuple[Path, float]:
    """The path, and the share of columns in which the colour stands at several heights."""
    path = np.full(mask.shape[1], np.nan)
    joined = ~opened(~mask, 1, 5).T
    edges = np.diff(np.pad(joined, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    (columns, starts), ends = np.nonzero(edges > 0), np.nonzero(edges < 0)[1]
    middles, counts = (starts + ends) / 2, np.bincount(columns, minlength=len(path))
    clear = counts[columns] == 1
    if clear.any():
        off = np.abs(middles - np.interp(columns, columns[clear], middles[clear]))
        order = np.argsort(-off, kind="stable")
        path[columns[order]] = middles[order]
    return path, float((counts > 1).sum() / max(1, (counts > 0).sum()))


def _with_dots_joined(path: Path) -> Path:
    """Fills the many short gaps of a dotted or dashed line."""
    columns = np.flatnonzero(~np.isnan(path))
    widths = np.diff(columns)
    short = (widths > 1) & (widths <= MAX_DASH_GAP) & (np.abs(np.diff(path[columns])) < MIN_JUMP)
    if short.sum() < MIN_DASHES or short.sum() < np.ptp(columns) / MAX_DASH:
        return path
    joined = path.copy()
    for start, end in zip(columns[:-1][short], columns[1:][short], strict=True):
        joined[start : end + 1] = np.linspace(path[start], path[end], end - start + 1)
    return joined


def _without_strays(path: Path, span: float) -> Path:
    """A short level stroke of the line's colour past either end, such as a logo's, is not joined to it."""
    columns = np.flatnonzero(~np.isnan(path))
    if len(columns) < 2 or _is_stepped(path):
        return path
    jumps = np.abs(np.diff(path[columns])) > MIN_JUMP + np.diff(columns) / 2
    pieces, kept = np.split(columns, np.flatnonzero(jumps) + 1), path.copy()
    for piece in (pieces[0], pieces[-1]) if len(pieces) > 1 else ():
        if np.ptp(piece) < MAX_STRAY * span and np.ptp(path[piece]) < 3:
            kept[piece] = np.nan
    return kept


def _is_line(path: Path, span: float, may_be_level: bool) -> bool:
    columns = np.flatnonzero(~np.isnan(path))
    if len(columns) < 10 or np.ptp(columns) < MIN_SPAN * span or len(columns) < MIN_COVERAGE * np.ptp(columns):
        return False
    rises = np.abs(np.diff(path[columns]))
    # The tops of bars and pieces of the grid make level stretches that are joined by jumps alone.
    travel_by_jumps = rises[rises > 12 + 6 * np.diff(columns)].sum()
    sloping = np.ptp(path[columns]) > 3 and (rises > 0.01).mean() > 0.08 and travel_by_jumps < 0.5 * rises.sum()
    return bool(sloping or (may_be_level and len(columns) > 0.9 * np.ptp(columns) > 0.8 * span))


def _is_stepped(path: Path) -> bool:
    rises = np.abs(np.diff(path[~np.isnan(path)]))
    return bool(len(rises) and (rises < 0.3).mean() > 0.85 and rises[rises > 3].sum() > 0.8 * rises.sum() > 20)


def _between_bars(path: Path, slots: Sequence[Slot], bars: Sequence[Box]) -> bool:
    """Whether it goes on across the gaps, as the bars' outlines and labels do not."""
    gaps = np.zeros(len(path), bool)
    drawn = np.flatnonzero(~np.isnan(path))
    gaps[max(drawn[0], round(slots[0].position)) : min(drawn[-1], round(slots[-1].position))] = True
    for bar in bars:
        gaps[max(0, round(bar.left) - 2) : round(bar.right) + 2] = False
    return not bars or not gaps.any() or bool((~np.isnan(path[gaps])).mean() > MIN_COVERAGE)


def _alongside(path: Path, other: Path, reach: float) -> bool:
    apart = np.abs(path - other)
    shared = apart[~np.isnan(apart)]
    return len(shared) > 0 and bool((shared < reach).mean() > 0.65)


def _points(path: Path, slots: Sequence[Slot], colour: Colour, inked: Mask) -> tuple[Glyph, ...]:
    pitch = min(b.position - a.position for a, b in pairwise(slots))
    reach = max(MARKER_RADIUS + 4, min(FIT_REACH, 0.8 * pitch))
    glyphs = []
    for index, slot in enumerate(slots):
        x, y = slot.position, _height_at(path, slot.position, reach)
        if y is None:
            y = _last_point(path, x, pitch, inked) or (_lone_marker(x, inked) if slot.phrases else None)
            y = y or (_marker_among_scraps(x, pitch, inked) if slot.phrases else None)
        elif not slot.phrases and not _reaches(path, x, pitch):
            continue
        if y is not None:
            glyphs.append(
                Glyph(index, Box(x - MARKER_RADIUS, y - MARKER_RADIUS, x + MARKER_RADIUS, y + MARKER_RADIUS), y, colour)
            )
    return tuple(glyphs)


def _reaches(path: Path, x: float, pitch: float) -> bool:
    """Whether the line is drawn up to a place that has no label, and does not merely point at it."""
    offsets = np.flatnonzero(~np.isnan(path)) - x
    if offsets[0] < -pitch / 2 and offsets[-1] > pitch / 2:
        return True
    return bool(np.abs(offsets).min() < min(MARKER_RADIUS, pitch / 2) and (np.abs(offsets) < pitch).sum() > pitch / 2)


def _last_point(path: Path, x: float, pitch: float, inked: Mask) -> float | None:
    """Where the line's name hides the stretch before its last marker, or the last label stands a little aside."""
    end = int(np.flatnonzero(~np.isnan(path))[-1])
    if not 0 < x - end < max(pitch, HIDDEN_STRETCH):
        return None
    top = max(0, round(path[end] - (x - end) / 2))
    rows = np.nonzero(crop(inked, Box(x - MARKER_RADIUS, top, x + MARKER_RADIUS, path[end] + (x - end) / 2)))[0]
    if len(rows) > MARKER_RADIUS and np.ptp(rows) < 3 * MARKER_RADIUS:
        return top + float(rows.mean()) + 0.5
    return float(path[end]) if x - end < OFF_LABEL * pitch else None


def _marker_among_scraps(x: float, pitch: float, inked: Mask) -> float | None:
    """Where labels cut the line into pieces too short to follow, its marker is the one solid spot."""
    reach = min(2 * MARKER_RADIUS, pitch / 2)
    strip = crop(inked, Box(x - reach, 0, x + reach, len(inked)))
    spots = [box for box, _ in components(opened(strip, MARKER_RADIUS, MARKER_RADIUS))[1]]
    return spots[0].center_y if len(spots) == 1 and spots[0].height < 3 * MARKER_RADIUS else None


def _lone_marker(x: float, inked: Mask) -> float | None:
    """A point that the line is not drawn to."""
    wide = crop(inked, Box(x - 3 * MARKER_RADIUS, 0, x + 3 * MARKER_RADIUS, len(inked)))
    rows, columns = np.nonzero(wide)
    if len(rows) < MARKER_RADIUS**2 or max(np.ptp(rows), np.ptp(columns)) > 3 * MARKER_RADIUS:
        return None
    round_enough = min(np.ptp(rows), np.ptp(columns)) >= MARKER_RADIUS
    return (
        float(rows.mean()) + 0.5 if round_enough and abs(columns.mean() - wide.shape[1] / 2) < MARKER_RADIUS else None
    )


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
