"""Pixels to rectangles, rectangles to bars, bars to series."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean, median

import numpy as np

from tercet.document import Box
from tercet.models.ocr import Phrase, crop
from tercet.vision.canvas import SAME_COLOUR, Canvas, Colour, Mask, closed, components, distance, opened, typical
from tercet.vision.geometry import cluster, enclose, overlap_x, overlap_y, pad, transpose
from tercet.vision.plot import Glyph, Slot, Trace

EDGE_CONTRAST = 5
"""Between neighbouring pixels. A gradient stays under it, so a shaded bar is one region."""
MIN_THICKNESS = 5
MIN_LENGTH = 3
"""Anything thinner is an outline or a piece of an axis."""
MIN_FILL = 0.5
"""Of its box. Low, because a label, a line or a neighbouring bar may cover part of a bar."""
MIN_STRAIGHT_SIDES = 2
FLAT_COLOUR = 9
LARGEST_TRIED = 8
CROSSING = 13
"""Pixels: the widest line or marker that a bar is joined across."""
SAME_THICKNESS = 0.12
TOUCHING = 5
"""Pixels between the segments of a stack, outlines included."""


@dataclass(frozen=True)
class Rectangle:
    box: Box
    colour: Colour


@dataclass(frozen=True)
class Bars:
    """In the plot's frame."""

    horizontal: bool
    lanes: tuple[tuple[Rectangle, ...], ...]
    """Each is one bar or one stack, by ascending position."""
    baseline: float

    @property
    def box(self) -> Box:
        return enclose(bar.box for lane in self.lanes for bar in lane)


def find_rectangles(canvas: Canvas, phrases: Sequence[Phrase]) -> list[Rectangle]:
    """Regions of one colour, which survive blur and crossing lines, and regions without edges, which allow shading."""
    smooth = canvas.smooth
    even = canvas.filled.copy()
    even[:-1] &= distance(smooth[1:], smooth[:-1]) < EDGE_CONTRAST
    even[:, :-1] &= distance(smooth[:, 1:], smooth[:, :-1]) < EDGE_CONTRAST
    found = [
        replace(each, box=pad(each.box, 0.5)._replace(right=each.box.right + 1.5, bottom=each.box.bottom + 1.5))
        for each in _rectangles_in(even, canvas)
    ]
    large = sorted(found, key=lambda each: -each.box.width * each.box.height)[:LARGEST_TRIED]
    for colour in _distinct_colours([each.colour for each in large]):
        flat = closed(opened(distance(smooth, colour) < FLAT_COLOUR, 3, 3), CROSSING) & canvas.filled
        for whole in _rectangles_in(opened(flat, MIN_THICKNESS, MIN_THICKNESS), canvas):
            parts = [each for each in found if _within(each.box, pad(whole.box, 3))]
            several_bars = sum(min(each.box.width, each.box.height) > CROSSING for each in parts) > 2
            if not several_bars and not any(_within(whole.box, pad(each.box, 2)) for each in found):
                found = [each for each in found if each not in parts] + [whole]
    return [each for each in found if not any(_within(each.box, pad(phrase.box, 1)) for phrase in phrases)]


def _rectangles_in(mask: Mask, canvas: Canvas) -> list[Rectangle]:
    numbers, parts = components(mask, connectivity=4)
    rectangles = []
    for number, (box, area) in enumerate(parts, 1):
        if min(box.width, box.height) < MIN_LENGTH or area < max(12, MIN_FILL * box.width * box.height):
            continue
        region = crop(numbers, box) == number
        inset = int(min(box.width, box.height) > 4)
        sides = (region[inset], region[-1 - inset], region[:, inset], region[:, -1 - inset])
        if sum(side.mean() > 0.6 for side in sides) >= MIN_STRAIGHT_SIDES:
            rectangles.append(Rectangle(box, typical(crop(canvas.smooth, box)[region])))
    return rectangles


def find_bars(rectangles: Sequence[Rectangle], height: float) -> list[Bars]:
    """For each direction, the largest family of rectangles that are equally thick and stand on one line."""
    families = []
    for horizontal in (False, True):
        framed = [replace(each, box=transpose(each.box)) if horizontal else each for each in rectangles]
        for thickness in {round(each.box.width) for each in framed if each.box.width >= MIN_THICKNESS}:
            alike = [each for each in framed if abs(each.box.width - thickness) <= 2 + SAME_THICKNESS * thickness]
            if bars := _standing(alike, framed, horizontal, height):
                families.append(bars)

    def size(bars: Bars) -> float:
        return math.sqrt(len(bars.lanes)) * sum(bar.box.width * bar.box.height for lane in bars.lanes for bar in lane)

    largest = {bars.horizontal: bars for bars in sorted(families, key=size)}
    return sorted(largest.values(), key=size, reverse=True)


def group_centres(bars: Bars) -> list[float]:
    """Where each category stands: at a bar, or amid the bars of a group."""
    boxes = [lane[0].box for lane in bars.lanes]
    gaps = [right.left - left.right for left, right in pairwise(boxes)]
    colours = _distinct_colours([lane[0].colour for lane in bars.lanes])
    grouped = 1 < len(colours) <= 0.75 * len(boxes) and max(gaps) > min(gaps) + max(4, 0.2 * boxes[0].width)
    groups = [[boxes[0]]]
    for box, space in zip(boxes[1:], gaps, strict=True):
        if grouped and space < min(gaps) + max(3, 0.15 * box.width):
            groups[-1].append(box)
        else:
            groups.append([box])
    return [enclose(group).center_x for group in groups]


def bar_traces(bars: Bars, slots: Sequence[Slot]) -> list[Trace]:
    glyphs = []
    for lane in bars.lanes:
        slot = min(range(len(slots)), key=lambda index: abs(slots[index].position - lane[0].box.center_x))
        for bar in sorted(lane, key=lambda bar: abs(bar.box.center_y - bars.baseline)):
            start, end = sorted((bar.box.top, bar.box.bottom), key=lambda edge: abs(edge - bars.baseline))
            rests = abs(start - bars.baseline) > TOUCHING
            glyphs.append(Glyph(slot, bar.box, end, bar.colour, start if rests else None))
    if len({glyph.slot for glyph in glyphs}) == len(glyphs):
        return [_with_unseen(glyphs, slots, bars.baseline)]
    colours = _distinct_colours([glyph.colour for glyph in glyphs])
    series: list[dict[int, Glyph]] = [{} for _ in colours]
    for glyph in sorted(glyphs, key=lambda glyph: glyph.box.height):
        nearest = min(range(len(colours)), key=lambda index: math.dist(colours[index], glyph.colour))
        series[nearest][glyph.slot] = glyph
    # A colour that shows once among many slots is a marker or a shadow.
    real = [found for found in series if len(found) > 1 or (found and len(slots) <= 3)]
    return [_with_unseen(list(found.values()), slots, bars.baseline) for found in real]


def _within(inner: Box, outer: Box) -> bool:
    return outer.contains(inner.left, inner.top) and outer.contains(inner.right, inner.bottom)


def _standing(alike: list[Rectangle], framed: list[Rectangle], horizontal: bool, height: float) -> Bars | None:
    lanes = [
        stack for lane in cluster(alike, lambda each: each.box.center_x, 3) for stack in _stacks(lane, framed, height)
    ]
    # On a tie the usual side wins: the bottom, or the left of a horizontal chart.
    edges = [
        (edge, index) for index, lane in enumerate(lanes) for bar in lane for edge in (bar.box.top, bar.box.bottom)
    ]
    best: tuple[tuple[int, float], float, set[int]] | None = None
    for run in cluster(edges, lambda edge: edge[0], 2):
        line = median(edge for edge, _ in run)
        members = {index for edge, index in edges if abs(edge - line) <= TOUCHING}
        rank = (len(members), -line if horizontal else line)
        if best is None or rank > best[0]:
            best = (rank, line, members)
    if best is None or len(best[2]) < 2:
        return None
    standing = tuple(tuple(lanes[index]) for index in sorted(best[2]))
    outlines = {tuple(round(bar.box.height / 3) for bar in lane) for lane in standing}
    longest = max(enclose(bar.box for bar in lane).height for lane in standing)
    # Rectangles all alike are a legend's swatches or a table's shading.
    return Bars(horizontal, standing, best[1]) if len(outlines) > 1 and longest > 2 * height else None


def _stacks(lane: list[Rectangle], framed: list[Rectangle], height: float) -> list[list[Rectangle]]:
    """The lane's runs of touching rectangles, with those rejoined that a line or a label cut apart."""
    span = enclose(each.box for each in lane)
    scraps = [
        each
        for each in framed
        if each not in lane
        and each.box.width - 2 <= overlap_x(each.box, span) >= 0.25 * span.width
        and any(math.dist(each.colour, bar.colour) < SAME_COLOUR for bar in lane)
    ]
    stacks: list[list[Rectangle]] = []
    for bar in sorted(lane + scraps, key=lambda each: each.box.top):
        last = stacks[-1][-1] if stacks else None
        space = -overlap_y(last.box, bar.box) if last else math.inf
        if last and space < 1.5 * height and math.dist(last.colour, bar.colour) < SAME_COLOUR:
            colour = max(last, bar, key=lambda each: each.box.height).colour
            stacks[-1][-1] = Rectangle(last.box.union(bar.box), colour)
        elif last and space <= max(TOUCHING, 0.8 * height):
            stacks[-1].append(bar)
        else:
            stacks.append([bar])
    return [stack for stack in stacks if max(bar.box.width for bar in stack) > 0.8 * span.width]


def _distinct_colours(colours: Sequence[Colour]) -> list[Colour]:
    distinct: list[Colour] = []
    for colour in colours:
        if all(math.dist(colour, other) > SAME_COLOUR for other in distinct):
            distinct.append(colour)
    return distinct


def _with_unseen(glyphs: list[Glyph], slots: Sequence[Slot], baseline: float) -> Trace:
    colour = typical(np.array([glyph.colour for glyph in glyphs], np.float32))
    offset = fmean(glyph.box.center_x - slots[glyph.slot].position for glyph in glyphs)
    half = glyphs[0].box.width / 2
    unseen = [
        Glyph(index, Box(x - half, baseline, x + half, baseline), baseline, colour, seen=False)
        for index, x in enumerate(slot.position + offset for slot in slots)
        if all(glyph.slot != index and glyph.start is None for glyph in glyphs)
    ]
    return Trace("bar", colour, tuple(sorted(glyphs + unseen, key=lambda glyph: glyph.slot)))
