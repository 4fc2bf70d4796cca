"""Measures, moves and groups boxes."""

import math
from collections.abc import Callable, Iterable
from typing import TypeVar

from tercet.document import Box

Item = TypeVar("Item")


def transpose(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def pad(box: Box, margin: float) -> Box:
    return Box(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)


def moved(box: Box, factor: float, x: float = 0, y: float = 0) -> Box:
    """Scales a box by the factor, then shifts it."""
    return Box(box.left * factor + x, box.top * factor + y, box.right * factor + x, box.bottom * factor + y)


def within(inner: Box, outer: Box) -> bool:
    """Tells whether the whole of `inner` lies in `outer`."""
    return outer.contains(inner.left, inner.top) and outer.contains(inner.right, inner.bottom)


def enclose(boxes: Iterable[Box]) -> Box:
    boxes = list(boxes)
    if len(boxes) == 1:
        return boxes[0]
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def rounded(box: Box) -> Box:
    return Box(*(round(float(side), 1) for side in box))


def overlap_x(a: Box, b: Box) -> float:
    """Returns how far two boxes overlap horizontally. It is negative where there is a gap."""
    return min(a.right, b.right) - max(a.left, b.left)


def overlap_y(a: Box, b: Box) -> float:
    return min(a.bottom, b.bottom) - max(a.top, b.top)


def gap(a: Box, b: Box) -> float:
    return math.hypot(max(0, -overlap_x(a, b)), max(0, -overlap_y(a, b)))


def holds(outer: Box, inner: Box) -> bool:
    """Tells whether the centre of `inner` lies in `outer`."""
    return outer.contains(inner.center_x, inner.center_y)


def cluster(items: Iterable[Item], key: Callable[[Item], float], tolerance: float) -> list[list[Item]]:
    """Sorts the items by key, and groups them into runs in which neighbours are within the tolerance."""
    runs: list[list[Item]] = []
    for item in sorted(items, key=key):
        if runs and key(item) - key(runs[-1][-1]) <= tolerance:
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def pair_off(costs: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """Match each first index to one second index, cheapest pairs first."""
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for _, first, second in sorted(costs):
        if first not in pairs and second not in taken:
            pairs[first] = second
            taken.add(second)
    return pairs
