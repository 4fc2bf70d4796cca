"""A page's characters as arrays, and the spans of them that share a line and a style."""

import ctypes
import math
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from tercet.document import Box
from tercet.readers.pdf.content import calls
from tercet.readers.pdf.content.calls import Colour, Matrix
from tercet.readers.pdf.content.drawings import Painter, paint
from tercet.readers.pdf.content.page import ASCENT, DESCENT, floats

SPAN_GAP = 0.35
"""In heights of a character's cell. Narrower gaps are spaces in any font."""
OVERPRINT = 0.12
"""In font sizes. Bold is sometimes made by printing each glyph twice, this close."""
BOLD_WEIGHTS = range(600, 1001)
PROBES = 5
"""Of a span's characters: so many are tested for a faulty font before all are."""
FEW_OBJECTS = 0.3
"""Text objects for each character. Some producers make an object of every letter."""
NO_SPACE, GUESSED_SPACE, SPACE = range(3)
UNKNOWN = "\ufffd"
_IS_BLANK = np.array([not code or chr(code).isspace() for code in range(0x3002)])
"""By character code. The last stands for all higher ones."""
_MEANINGLESS = re.compile("[\x00\x01\x03-\x08\x0e-\x1b\ue000-\uf8ff\ufffd]")
_LINE_END_HYPHENS = (0x02, 0xAD, 0xFFFE)
_BOLD = re.compile(rb"bold|black|heavy|demi|[-.m]bl?d|-w[6-9]", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|oblique|[-d]it\b", re.IGNORECASE)
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


class Style(NamedTuple):
    size: float
    angle: int
    bold: bool
    italic: bool
    colour: Colour | None
    """None for text that is not painted."""
    opacity: float
    clip: Box


@dataclass
class Span:
    """Neighbouring characters in one style. `start` and `end` index the arrays of `Characters`."""

    start: int
    end: int
    style: Style
    box: Box


class Characters:
    """All but the spaces, in the order that the file stores them."""

    def __init__(self, text: int, count: int, to_page: Matrix) -> None:
        self._text, self._to_page = text, to_page
        self._fonts: dict[int, tuple[bool, bool]] = {}
        self._styles: dict[int, Style] = {}
        codes = calls.char_codes(text, count)
        spaces = np.zeros(count + 1, np.int8)
        blanks = np.flatnonzero(_IS_BLANK.take(codes, mode="clip"))
        is_generated = np.fromiter(map(calls.char_is_generated, repeat(text), blanks.tolist()), bool, len(blanks))
        stored = blanks[~is_generated]
        inked = _have_ink(text, stored.tolist())
        codes[stored[inked]] = ord(UNKNOWN)
        spaces[blanks[is_generated]], spaces[stored[~inked]] = GUESSED_SPACE, SPACE
        kept = np.flatnonzero(spaces[:count] == NO_SPACE)
        self.indexes: list[int] = kept.tolist()
        self.spaces = spaces[kept - 1]
        """What stands before each character."""
        # A half of a surrogate pair would shift the positions of all that follows.
        codes = np.where(((codes >= 0xD800) & (codes <= 0xDFFF)) | (codes > 0x10FFFF), ord(UNKNOWN), codes)[kept]
        for hyphen in _LINE_END_HYPHENS:
            codes[codes == hyphen] = ord("-")
        self.codes = codes.astype("<u4")
        self.letters = self.codes.tobytes().decode("utf-32-le")
        self.objects: list[int] = list(map(calls.char_object, repeat(text), self.indexes))
        self.object_array = np.fromiter(self.objects, np.int64, len(kept))
        cells = calls.for_chars(calls.char_cell, text, self.indexes, 4, np.float32)
        corners = np.stack([self._mapped(cells[:, :2]), self._mapped(cells[:, 2:])])
        self.boxes = np.hstack([corners.min(axis=0), corners.max(axis=0)])
        self.origins = self._mapped(calls.for_chars(calls.char_origin, text, self.indexes, 2, np.float64))
        is_near = np.abs(self.origins[:, 0] - self.boxes[:, 0]) < 0.4 * (self.boxes[:, 2] - self.boxes[:, 0])
        self.boxes[:, 0] = np.where(is_near, self.origins[:, 0], self.boxes[:, 0])
        self.lefts, self.rights = floats(self.boxes[:, 0]), floats(self.boxes[:, 2])

    def garbled(self, start: int, end: int) -> int:
        """Counts the characters that the font draws without saying what they are."""
        own = self.indexes[start:end]
        is_faulty = 1 in map(calls.char_is_unmapped, repeat(self._text), own[:: len(own) // PROBES + 1])
        unmapped = list(map(calls.char_is_unmapped, repeat(self._text), own)).count(1) if is_faulty else 0
        return max(unmapped, len(_MEANINGLESS.findall(self.letters, start, end)))

    def spans(self, painter: Painter) -> list[Span]:
        left, top, right, bottom = self.boxes.T
        height = (bottom - top)[1:]
        gap = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:])
        breaks = (np.abs(np.diff(self.origins[:, 1])) > 0.05 * height) | (gap > SPAN_GAP * height)
        changes = np.diff(self.object_array) != 0
        if changes.sum() < FEW_OBJECTS * len(changes):
            breaks |= changes
        else:
            breaks[self._recoloured() - 1] = True
        bounds = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(self.indexes)] if self.indexes else []
        return [span for start, end in pairwise(bounds) for span in self._in_one_style(start, end, painter)]

    def _in_one_style(self, start: int, end: int, painter: Painter) -> list[Span]:
        if (style := self._style_at(start, painter)) != self._style_at(end - 1, painter):
            middle = (start + end) // 2
            return [*self._in_one_style(start, middle, painter), *self._in_one_style(middle, end, painter)]
        return [self.span(start, end, style)] if style.size > 0 else []

    def _recoloured(self) -> NDArray[np.intp]:
        """The words and digits whose fill differs from that of the last one. Asking for every letter's is slow."""
        is_digit = (self.codes >= ord("0")) & (self.codes <= ord("9"))
        is_probed = is_digit | (self.spaces != NO_SPACE)
        is_probed[:1] = True
        probes = np.flatnonzero(is_probed)
        fills = calls.fills_of(self.object_array[probes].tolist())
        return probes[np.flatnonzero((fills[1:] != fills[:-1]).any(axis=1)) + 1]

    def span(self, start: int, end: int, style: Style) -> Span:
        if style.angle:
            own = self.boxes[start:end]
            return Span(start, end, style, Box(*own[:, :2].min(axis=0).tolist(), *own[:, 2:].max(axis=0).tolist()))
        baseline = float(self.origins[start, 1])
        left, right = min(self.lefts[start:end]), max(self.rights[start:end])
        return Span(
            start, end, style, Box(left, baseline - ASCENT * style.size, right, baseline + DESCENT * style.size)
        )

    def _mapped(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        a, b, c, d, e, f = self._to_page
        return np.stack([a * points[:, 0] + c * points[:, 1] + e, b * points[:, 0] + d * points[:, 1] + f], axis=1)

    def _style_at(self, at: int, painter: Painter) -> Style:
        if (address := self.objects[at]) not in self._styles:
            self._styles[address] = self._style(address, self.indexes[at], painter)
        return self._styles[address]

    def _style(self, address: int, index: int, painter: Painter) -> Style:
        a, b, c, d, _, _ = calls.MATRIX.of(calls.char_matrix, self._text, index)
        size, angle = _size_and_angle(calls.char_font_size(self._text, index), (a, b, c, d, 0, 0), self._to_page)
        mode = calls.text_mode(address)
        colour, opacity = paint(
            calls.object_stroke if mode == raw.FPDF_TEXTRENDERMODE_STROKE else calls.object_fill, address
        )
        opacity *= painter.opacity_round(address)
        bold, italic = self._font(calls.text_font(address))
        bold = bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        colour = None if mode in _UNPAINTED else colour
        return Style(size, angle, bold, italic, colour, opacity, painter.clip_of(address))

    def _font(self, font: int) -> tuple[bool, bool]:
        if font not in self._fonts:
            name = ctypes.create_string_buffer(256)
            calls.font_name(font, name, len(name))
            # The weight is worked out from a width of stems that many producers get wrong, so a name tells more.
            is_nameless = not re.search(rb"[a-z]{3}", name.value.rpartition(b"+")[2])
            is_bold = bool(_BOLD.search(name.value)) or (is_nameless and calls.font_weight(font) in BOLD_WEIGHTS)
            self._fonts[font] = (is_bold, bool(_ITALIC.search(name.value)))
        return self._fonts[font]


@lru_cache(maxsize=256)
def _size_and_angle(nominal: float, matrix: Matrix, to_page: Matrix) -> tuple[float, int]:
    a, b, c, d, _, _ = calls.multiply(matrix, to_page)
    size = abs(nominal * (a * d - b * c)) / (math.hypot(a, b) or 1)
    angle = round(math.degrees(math.atan2(-b, a) if nominal > 0 else math.atan2(b, -a)))
    return round(size, 2), angle * (abs(angle) > 2)


def _have_ink(text: int, spaces: list[int]) -> NDArray[np.bool_]:
    """A faulty font calls a digit a space, but still draws it."""
    left, right, bottom, top = calls.for_chars(calls.char_ink, text, spaces, 4, np.float64).T
    tall = np.flatnonzero(top - bottom > 1)
    cells = calls.for_chars(calls.char_cell, text, [spaces[at] for at in tall], 4, np.float32)
    share = (top - bottom)[tall] / np.maximum(np.abs(cells[:, 1] - cells[:, 3]), 0.01)
    inked = np.zeros(len(spaces), bool)
    width = (right - left)[tall]
    inked[tall] = (share > 0.3) & (share < 0.95) & (width > 0) & (width < cells[:, 2] - cells[:, 0] - 0.01)
    return inked
