"""PDFium's functions on plain addresses. A page takes some 20,000 calls, which typed wrappers would slow."""

import ctypes
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

Colour = tuple[int, int, int]
Point = tuple[float, float]
Matrix = tuple[float, float, float, float, float, float]

_ADDRESS, _INT = ctypes.c_void_p, ctypes.c_int
_NOT_TEXT = 0xFFFE
"""What PDFium's text has for a hyphen at a line's end, and for a glyph without a code."""


def address_of(handle: Any) -> int:
    return ctypes.cast(handle, _ADDRESS).value or 0


def _bound(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(result, *arguments)(address_of(getattr(raw, name)))


char_code = _bound("FPDFText_GetUnicode", ctypes.c_uint, _ADDRESS, _INT)
chars_as_text = _bound("FPDFText_GetText", _INT, _ADDRESS, _INT, _INT, _ADDRESS)
char_object = _bound("FPDFText_GetTextObject", ctypes.c_size_t, _ADDRESS, _INT)
char_is_generated = _bound("FPDFText_IsGenerated", _INT, _ADDRESS, _INT)
char_is_unmapped = _bound("FPDFText_HasUnicodeMapError", _INT, _ADDRESS, _INT)
char_cell = _bound("FPDFText_GetLooseCharBox", _INT, _ADDRESS, _INT, _ADDRESS)
char_ink = _bound("FPDFText_GetCharBox", _INT, _ADDRESS, _INT, *[_ADDRESS] * 4)
char_origin = _bound("FPDFText_GetCharOrigin", _INT, _ADDRESS, _INT, _ADDRESS, _ADDRESS)
char_matrix = _bound("FPDFText_GetMatrix", _INT, _ADDRESS, _INT, _ADDRESS)
char_font_size = _bound("FPDFText_GetFontSize", ctypes.c_double, _ADDRESS, _INT)
text_font = _bound("FPDFTextObj_GetFont", _ADDRESS, _ADDRESS)
text_mode = _bound("FPDFTextObj_GetTextRenderMode", _INT, _ADDRESS)
font_name = _bound("FPDFFont_GetBaseFontName", ctypes.c_size_t, _ADDRESS, _ADDRESS, ctypes.c_size_t)
font_weight = _bound("FPDFFont_GetWeight", _INT, _ADDRESS)
page_size = _bound("FPDFPage_CountObjects", _INT, _ADDRESS)
page_object = _bound("FPDFPage_GetObject", _ADDRESS, _ADDRESS, _INT)
form_size = _bound("FPDFFormObj_CountObjects", _INT, _ADDRESS)
form_object = _bound("FPDFFormObj_GetObject", _ADDRESS, _ADDRESS, ctypes.c_ulong)
object_type = _bound("FPDFPageObj_GetType", _INT, _ADDRESS)
object_bounds = _bound("FPDFPageObj_GetBounds", _INT, *[_ADDRESS] * 5)
object_matrix = _bound("FPDFPageObj_GetMatrix", _INT, _ADDRESS, _ADDRESS)
object_fill = _bound("FPDFPageObj_GetFillColor", _INT, *[_ADDRESS] * 5)
object_stroke = _bound("FPDFPageObj_GetStrokeColor", _INT, *[_ADDRESS] * 5)
object_stroke_width = _bound("FPDFPageObj_GetStrokeWidth", _INT, _ADDRESS, _ADDRESS)
object_dashes = _bound("FPDFPageObj_GetDashCount", _INT, _ADDRESS)
object_clip = _bound("FPDFPageObj_GetClipPath", _ADDRESS, _ADDRESS)
object_content_id = _bound("FPDFPageObj_GetMarkedContentID", _INT, _ADDRESS)
object_set_active = _bound("FPDFPageObj_SetIsActive", _INT, _ADDRESS, _INT)
image_pixels = _bound("FPDFImageObj_GetImagePixelSize", _INT, *[_ADDRESS] * 3)
clip_paths = _bound("FPDFClipPath_CountPaths", _INT, _ADDRESS)
clip_size = _bound("FPDFClipPath_CountPathSegments", _INT, _ADDRESS, _INT)
clip_segment = _bound("FPDFClipPath_GetPathSegment", _ADDRESS, _ADDRESS, _INT, _INT)
path_mode = _bound("FPDFPath_GetDrawMode", _INT, *[_ADDRESS] * 3)
path_size = _bound("FPDFPath_CountSegments", _INT, _ADDRESS)
path_segment = _bound("FPDFPath_GetPathSegment", _ADDRESS, _ADDRESS, _INT)
segment_point = _bound("FPDFPathSegment_GetPoint", _INT, *[_ADDRESS] * 3)
segment_type = _bound("FPDFPathSegment_GetType", _INT, _ADDRESS)
segment_closes = _bound("FPDFPathSegment_GetClose", _INT, _ADDRESS)


class Results:
    """Room for the values that one call writes through its pointers. Only one thread at a time may use PDFium."""

    def __init__(self, kind: Any, count: int, *, as_struct: bool = False) -> None:
        self._values = (kind * count)()
        start, step = ctypes.addressof(self._values), ctypes.sizeof(kind)
        self._pointers = [start + step * index for index in range(1 if as_struct else count)]

    def of(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Returns the values as a list, or None where the call fails."""
        return self._values[:] if function(*arguments, *self._pointers) else None


FLOAT, POINT, BOUNDS = (Results(ctypes.c_float, count) for count in (1, 2, 4))
PAIR, RGBA = Results(ctypes.c_uint, 2), Results(ctypes.c_uint, 4)
MATRIX = Results(ctypes.c_float, 6, as_struct=True)


def char_codes(text: int, count: int) -> NDArray[np.uint32]:
    """Returns the code of each character. One call gives them all, unless it leaves some out."""
    buffer = np.zeros(count + 1, np.uint16)
    is_whole = chars_as_text(text, 0, count, buffer.ctypes.data) == len(buffer)
    codes = buffer[:count].astype(np.uint32)
    unsure = np.flatnonzero(codes == _NOT_TEXT).tolist() if is_whole else range(count)
    codes[unsure] = list(map(char_code, repeat(text), unsure))
    return codes


def for_chars(
    function: Callable[..., Any], text: int, indexes: Sequence[int], width: int, kind: type[np.floating[Any]]
) -> NDArray[np.float64]:
    """Calls the function for each character, and returns a row of `width` values for each."""
    rows = np.zeros((len(indexes), width), kind)
    pointers = _pointers(rows, len(function.argtypes) - 2)  # type: ignore[attr-defined]
    list(map(function, repeat(text), indexes, *pointers))
    return rows.astype(np.float64)


def fills_of(objects: Sequence[int]) -> NDArray[np.uint32]:
    """Returns a row of red, green, blue and alpha for each object."""
    rows = np.zeros((len(objects), 4), np.uint32)
    list(map(object_fill, objects, *_pointers(rows, 4)))
    return rows


def _pointers(rows: NDArray[Any], count: int) -> list[range]:
    """For each of the first columns: the addresses of its values."""
    starts = range(rows.ctypes.data, rows.ctypes.data + count * rows.itemsize, rows.itemsize)
    return [range(start, start + rows.nbytes, rows.itemsize * rows.shape[1]) for start in starts]


def multiply(first: Sequence[float], then: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = then
    return (a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m)
