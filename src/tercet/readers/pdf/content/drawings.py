"""The paths and images of a page, each cut to the part that its clip lets through."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, repeat
from typing import NamedTuple

import pypdfium2.raw as raw

from tercet import limits
from tercet.document import Box
from tercet.readers.pdf.content import calls
from tercet.readers.pdf.content.calls import Colour, Matrix, Point

MAX_RULE_WIDTH = 2.5
MIN_RULE_LENGTH = 3
LEVEL = 0.6
"""Points. A line whose ends differ by less is level, or upright."""
PAPER = 250
"""A colour with all channels above this cannot be told from the paper."""
HAIRLINE = 0.55
"""Points. A fill this thin is a rule in any colour."""
LIGHT = 120
MAX_RULE_SEGMENTS = 5000
"""A longer path is a map or a curve, and is not searched for rules."""
MAX_CLIP_SEGMENTS = 400
MAX_FORM_DEPTH = 30


class Outline(NamedTuple):
    """One unbroken stretch of a path. A curve is given by the ends of its Bézier segments."""

    points: list[Point]
    is_closed: bool
    is_curved: bool

    @property
    def box(self) -> Box:
        xs, ys = zip(*self.points, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))

    @property
    def is_square(self) -> bool:
        """Whether all its sides are level or upright."""
        sides = pairwise(self.points)
        return not self.is_curved and all(abs(a[0] - b[0]) < LEVEL or abs(a[1] - b[1]) < LEVEL for a, b in sides)


@dataclass(eq=False)
class Path:
    box: Box
    """Around what is seen of it, with the width of its stroke."""
    clip: Box
    depth: int
    """Its place in the order of painting."""
    fill: Colour | None
    stroke: Colour | None
    opacity: float
    address: int
    to_page: Matrix
    """From the coordinates of the form that holds it."""

    @cached_property
    def matrix(self) -> Matrix:
        return calls.multiply(calls.MATRIX.of(calls.object_matrix, self.address), self.to_page)

    @property
    def size(self) -> int:
        """Its number of segments."""
        return int(calls.path_size(self.address))

    @property
    def is_dashed(self) -> bool:
        return bool(calls.object_dashes(self.address) > 0)

    @property
    def stroke_width(self) -> float:
        return float(calls.FLOAT.of(calls.object_stroke_width, self.address)[0] * math.hypot(*self.matrix[:2]))

    @cached_property
    def outlines(self) -> list[Outline]:
        """Not clipped. They are read on first use, which must be while the page is open."""
        a, b, c, d, e, f = self.matrix
        outlines: list[Outline] = []
        points: list[Point] = []
        controls, last, is_curved = 0, 0, False
        for segment in map(calls.path_segment, repeat(self.address), range(self.size)):
            kind = calls.segment_type(segment)
            controls = (controls + 1) % 3 if kind == raw.FPDF_SEGMENT_BEZIERTO else 0
            if controls:
                continue
            if kind == raw.FPDF_SEGMENT_MOVETO and points:
                outlines.append(Outline(points, bool(calls.segment_closes(last)), is_curved))
                points, is_curved = [], False
            x, y = calls.POINT.of(calls.segment_point, segment)
            points.append((a * x + c * y + e, b * x + d * y + f))
            last, is_curved = segment, is_curved or kind == raw.FPDF_SEGMENT_BEZIERTO
        outlines.append(Outline(points, bool(calls.segment_closes(last)), is_curved))
        return [outline for outline in outlines if len(outline.points) > 1]


class Image(NamedTuple):
    box: Box
    """Around what is seen of it."""
    depth: int
    pixels: tuple[int, int]
    whole: Box
    """Where it would stand without its clip."""


class Fill(NamedTuple):
    """A filled rectangle that is thicker than a rule."""

    box: Box
    colour: Colour
    depth: int


@dataclass
class Drawings:
    paths: list[Path] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    gradients: list[Image] = field(default_factory=list)
    """Areas that are painted with a shading. They have no pixels."""
    rules: list[Box] = field(default_factory=list)
    """Level and upright lines, whether stroked or filled."""
    fills: list[Fill] = field(default_factory=list)
    objects: list[int] = field(default_factory=list)
    """The address of every object, text too, by its depth."""


class Painter:
    """Walks a page's objects in the order of painting, and remembers the form and the depth of each."""

    def __init__(self, page: int, to_page: Matrix, area: Box, texts: set[int]) -> None:
        self.drawings = Drawings()
        self.depths: dict[int, int] = {}
        self._texts, self._top = texts, (to_page, area)
        self._forms: dict[int, tuple[Matrix, Box]] = {}
        self._strips: list[Fill] = []
        self._opacities: dict[int, float] = {}
        self._clips: dict[int, Box | None] = {}
        self._walk(list(map(calls.page_object, repeat(page), range(calls.page_size(page)))), to_page, area, 0)
        self.drawings.objects = list(self.depths)
        self._add_strips()

    def clip_of(self, address: int) -> Box:
        """Returns the box outside which nothing of the object is seen."""
        return self._clipped(address, *self._forms.get(address, self._top))

    def opacity_round(self, address: int) -> float:
        """Returns the opacity of the forms that hold the object."""
        return self._opacities.get(address, 1.0)

    def _walk(self, addresses: list[int], to_page: Matrix, area: Box, level: int) -> None:
        if level:
            self._forms.update(dict.fromkeys(addresses, (to_page, area)))
        for address in addresses:
            self.depths[address] = len(self.depths)
            if address in self._texts:
                continue
            kind = calls.object_type(address)
            if kind == raw.FPDF_PAGEOBJ_FORM and level < MAX_FORM_DEPTH:
                inner = list(map(calls.form_object, repeat(address), range(calls.form_size(address))))
                matrix = calls.multiply(calls.MATRIX.of(calls.object_matrix, address), to_page)
                if (opacity := self.opacity_round(address) * paint(calls.object_fill, address)[1]) < 1:
                    self._opacities.update(dict.fromkeys(inner, opacity))
                self._walk(inner, matrix, self._clipped(address, to_page, area), level + 1)
            elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING):
                self._add(kind, address, to_page, self._clipped(address, to_page, area))

    def _add(self, kind: int, address: int, to_page: Matrix, clip: Box) -> None:
        whole = _mapped(calls.BOUNDS.of(calls.object_bounds, address), to_page)
        box, depth = cut(whole, clip), self.depths[address]
        if not (box.left <= box.right and box.top <= box.bottom):
            return
        if kind == raw.FPDF_PAGEOBJ_PATH:
            is_filled, is_stroked = calls.PAIR.of(calls.path_mode, address)
            fill, opacity = paint(calls.object_fill, address) if is_filled else (None, 0.0)
            stroke, strength = paint(calls.object_stroke, address) if is_stroked else (None, 0.0)
            if fill or stroke:
                self._add_path(Path(box, clip, depth, fill, stroke, opacity or strength, address, to_page))
        elif kind == raw.FPDF_PAGEOBJ_SHADING:
            self.drawings.gradients.append(Image(box, depth, (0, 0), whole))
        else:
            width, height = calls.PAIR.of(calls.image_pixels, address) or (0, 0)
            limits.PIXELS.check(width * height)
            self.drawings.images.append(Image(box, depth, (width, height), whole))
            if min(box.width, box.height) <= MAX_RULE_WIDTH:
                self._add_rule(box)

    def _add_path(self, path: Path) -> None:
        self.drawings.paths.append(path)
        is_inked = bool(path.fill and min(path.fill) < PAPER)
        if min(path.box.width, path.box.height) <= MAX_RULE_WIDTH and path.size <= 6:
            if path.fill and is_inked and not path.stroke:
                self._strips.append(Fill(path.box, path.fill, path.depth))
            elif is_inked or path.stroke:
                self._add_rule(path.box)
            return
        for outline in path.outlines if path.size <= MAX_RULE_SEGMENTS else ():
            box = cut(outline.box, path.clip)
            if min(box.width, box.height) <= MAX_RULE_WIDTH:
                if is_inked or path.stroke:
                    self._add_rule(box)
            elif outline.is_square:
                if path.fill and len(outline.points) <= 6:
                    self.drawings.fills.append(Fill(box, path.fill, path.depth))
                for side in pairwise(outline.points) if path.stroke else ():
                    self._add_rule(cut(Outline(list(side), False, False).box, path.clip))

    def _add_strips(self) -> None:
        """A thin fill is a rule, unless it is a narrow cell of a shaded row, or the padding of a shaded cell."""
        fills = self.drawings.fills
        rows = {(fill.colour, round(fill.box.top), round(fill.box.bottom)) for fill in fills}
        edges = {(fill.colour, round(y)) for fill in fills if min(fill.colour) > LIGHT for y in fill.box[1::2]}
        for box, colour, _ in self._strips:
            top, bottom = round(box.top), round(box.bottom)
            is_padding = box.width > box.height and not edges.isdisjoint([(colour, top), (colour, bottom)])
            if min(box.width, box.height) < HAIRLINE or not (is_padding or (colour, top, bottom) in rows):
                self._add_rule(box)

    def _add_rule(self, box: Box) -> None:
        if max(box.width, box.height) >= MIN_RULE_LENGTH and min(box.width, box.height) >= 0:
            self.drawings.rules.append(box)

    def _clipped(self, address: int, to_page: Matrix, area: Box) -> Box:
        clip = calls.object_clip(address)
        for index in range(calls.clip_paths(clip)):
            # Objects share their clip's points, so the first point's address identifies it.
            first = calls.clip_segment(clip, index, 0)
            if first not in self._clips:
                size = calls.clip_size(clip, index)
                segments = (calls.clip_segment(clip, index, at) for at in range(size * (size <= MAX_CLIP_SEGMENTS)))
                points = [calls.POINT.of(calls.segment_point, segment) for segment in segments]
                self._clips[first] = Outline(points, True, False).box if points else None
            if bounds := self._clips[first]:
                area = cut(area, _mapped(bounds, to_page))
        return area


def paint(getter: object, address: int) -> tuple[Colour | None, float]:
    """Returns an object's fill or stroke colour, which is None if wholly transparent, and its opacity."""
    red, green, blue, alpha = calls.RGBA.of(getter, address) or (128, 128, 128, 255)  # type: ignore[arg-type]
    return ((red, green, blue) if alpha else None), alpha / 255


def cut(box: Box, clip: Box) -> Box:
    """Returns the part of the box within the clip. It has a negative width or height where there is none."""
    if clip[0] <= box[0] and clip[1] <= box[1] and box[2] <= clip[2] and box[3] <= clip[3]:
        return box
    return Box(max(box[0], clip[0]), max(box[1], clip[1]), min(box[2], clip[2]), min(box[3], clip[3]))


def _mapped(bounds: tuple[float, float, float, float], matrix: Matrix) -> Box:
    a, b, c, d, e, f = matrix
    x0, y0, x1, y1 = bounds
    if not (b or c) and d < 0 < a and x0 <= x1 and y0 <= y1:  # As on nearly every page.
        return Box(a * x0 + e, d * y1 + f, a * x1 + e, d * y0 + f)
    return Box(
        min(a * x0, a * x1) + min(c * y0, c * y1) + e,
        min(b * x0, b * x1) + min(d * y0, d * y1) + f,
        max(a * x0, a * x1) + max(c * y0, c * y1) + e,
        max(b * x0, b * x1) + max(d * y0, d * y1) + f,
    )
