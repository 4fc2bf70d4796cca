"""What is seen on a PDF page. Positions are in points from the top left of the upright page."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tercet.document import Box, Location
from tercet.geometry.boxes import pad, rounded, within
from tercet.geometry.phrases import Phrase
from tercet.readers.pdf.content.calls import Colour
from tercet.readers.pdf.content.drawings import Drawings
from tercet.readers.pdf.content.tags import Tags

BLACK = (0, 0, 0)
ASCENT, DESCENT = 0.82, 0.18
"""In font sizes. Fonts declare all sorts of heights, so a run's box is made from its baseline and its size."""
MAX_RENDER_SIDE = 2400
RENDER_SCALE = 2.0
"""Pixels a point, for scans and drawings."""


@dataclass(frozen=True, eq=False)
class Run(Phrase):
    """Text on one line, up to the next gap that is wider than a space."""

    size: float = 0
    bold: bool = False
    italic: bool = False
    colour: Colour = BLACK
    garbled: int = 0
    """How many of its characters the font draws without saying what they are."""
    order: int = 0
    """Its place among the page's runs as the file stores them, which is often the order of reading."""
    content_id: int = -1
    """The number by which a tagged PDF's structure refers to it."""
    lefts: Sequence[float] = field(default=(), repr=False)
    rights: Sequence[float] = field(default=(), repr=False)
    """The sides of each character of level text. OCR gives none."""

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other

    def part(self, start: int, end: int) -> Self:
        if len(self.lefts) != len(self.text):
            return super().part(start, end)
        lefts, rights = self.lefts[start:end], self.rights[start:end]
        box = Box(min(lefts), self.box.top, max(rights), self.box.bottom)
        return replace(self, text=self.text[start:end], box=box, lefts=lefts, rights=rights)

    def words(self) -> list["Run"]:
        return [self.part(*word.span()) for word in re.finditer(r"\S+", self.text)]


@dataclass(eq=False)
class Page:
    number: int
    box: Box
    handle: Any
    runs: list[Run] = field(default_factory=list)
    drawings: Drawings = field(default_factory=Drawings)
    tags: Tags = field(default_factory=Tags)
    skew: float = 0
    """Degrees by which a scan was turned to lay its runs and rules level."""
    turn: int = 0
    """Degrees clockwise by which the page was turned to stand upright."""
    is_scan: bool = False
    scanned_figures: list[Box] = field(default_factory=list)

    @cached_property
    def body_size(self) -> float:
        """The font size that most of its characters have."""
        sizes: Counter[float] = Counter()
        for run in self.runs:
            sizes[round(run.size * 2) / 2] += len(run.text)
        return max(sizes.most_common(1)[0][0], 1.0) if sizes else 10.0

    def render(self, area: Box, scale: float) -> NDArray[np.uint8]:
        margins = (area.left, self.box.bottom - area.bottom, self.box.right - area.right, area.top)
        bitmap = self.handle.render(scale=scale, crop=[max(0, side) for side in margins], rev_byteorder=True)
        return np.array(bitmap.to_numpy()[:, :, :3])

    def drop_rules_within(self, boxes: list[Box]) -> None:
        """Forgets the lines and fills of the figures, which are no part of any table."""
        for box in (pad(box, 2) for box in boxes):
            self.drawings.rules = [rule for rule in self.drawings.rules if not within(rule, box)]
            self.drawings.fills = [fill for fill in self.drawings.fills if not within(fill.box, box)]

    def close(self) -> None:
        """Frees PDFium's copy of the page. Its runs, rules and fills stay."""
        self.drawings.paths, self.drawings.objects = [], []
        self.handle.close()
        self.handle = None

    def locate(self, box: Box) -> Location:
        """Returns where a box of the upright, level page stands when the file is displayed."""
        if self.skew:
            from tercet.vision.table.rules import turned_box

            box = turned_box(box, -self.skew, self.box)
        width, height = self.box.width, self.box.height
        for _ in range(self.turn // 90):
            box, width, height = Box(box.top, width - box.right, box.bottom, width - box.left), height, width
        return Location(page=self.number, box=rounded(box))


def box_array(boxes: Iterable[Box]) -> NDArray[np.float64]:
    """Returns a row for each box. `np.array` is ten times as slow on named tuples."""
    return np.fromiter(chain.from_iterable(boxes), np.float64).reshape(-1, 4)


def floats(values: NDArray[np.float64]) -> "array[float]":
    """Returns the values in a form that is quick to slice, and has no object for each number."""
    return array("d", values.tobytes())


def render_scale(box: Box) -> float:
    """Returns the pixels a point at which to render an area."""
    return min(RENDER_SCALE, MAX_RENDER_SIDE / max(box.width, box.height, 1))
