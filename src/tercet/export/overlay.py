"""Draws on an image what was read from it."""

import io
import textwrap
from collections.abc import Iterable, Sequence

import PIL.Image
from PIL import ImageDraw, ImageFont

from tercet.document import Box, Cell, Chart, Document, Image, Mark, Table
from tercet.export.caveats import DOUBTFUL, corrections_of
from tercet.export.fonts import text_font
from tercet.language.text import is_unspaced

AXIS, SURE, MEASURED, DOUBT, EVIDENCE = "#1f4fff", "#008a2e", "#c76a00", "#e0001b", "#ff00c8"
CORRECTED = "#7038c8"
MAX_NOTES = 30
MIN_WIDTH = 900
"""Smaller images are enlarged, so that what is written on them can be read."""


def overlays(document: Document, stem: str) -> dict[str, bytes]:
    """Returns an overlay PNG for each image that gave data, by file name."""
    files = {}
    for name, image in document.images.items():
        blocks = [b for b in document.blocks if isinstance(b, Chart | Table) and b.id.partition("-")[0] == name]
        if blocks:
            files[f"{stem}.{name}.overlay.png"] = png_of(overlay(image, blocks))
    return files


def overlay(image: Image, blocks: Sequence[Chart | Table]) -> PIL.Image.Image:
    """Frames the cells, axes and marks that were read from an image, coloured by how sure the reading is.

    What the user has corrected or added has a colour of its own and an asterisk, and is listed under the picture.
    """
    sheet = Sheet(on_white(image))
    for block in blocks:
        if isinstance(block, Table):
            for cell in block.cells:
                is_header = cell.row < block.header_rows or cell.column < block.header_columns
                tag = f"{cell.quantity.value:.10g}*" if cell.quantity else "*"
                sheet.frame(cell.image_box, _colour(cell, AXIS if is_header else SURE), tag * _is_corrected(cell))
            continue
        for axis in block.axes:
            sheet.frame(axis.image_box, AXIS, f"{min(axis.ticks):g} to {max(axis.ticks):g}")
        for mark in (mark for series in block.series for mark in series.marks):
            colour = _colour(mark, MEASURED if mark.reading == "measured" else SURE)
            sheet.frame(mark.label_box, colour, width=1)
            sheet.frame(mark.image_box, colour, _value(mark))
    notes = [f"* {line}" for block in blocks for line in corrections_of(block)]
    return _with_notes(sheet.finish(), notes) if notes else sheet.finish()


def on_white(image: Image) -> PIL.Image.Image:
    """Decodes an image, and puts white behind its transparent parts."""
    layer = PIL.Image.open(io.BytesIO(image.data)).convert("RGBA")
    return PIL.Image.alpha_composite(PIL.Image.new("RGBA", layer.size, "white"), layer).convert("RGB")


def png_of(picture: PIL.Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    return buffer.getvalue()


def highlighted(picture: PIL.Image.Image, boxes: Iterable[Box]) -> PIL.Image.Image:
    """Returns the picture with a frame around each box."""
    sheet = Sheet(picture)
    for box in boxes:
        sheet.frame(Box(box.left - 2, box.top - 2, box.right + 2, box.bottom + 2), EVIDENCE, width=4)
    return sheet.finish()


class Sheet:
    """A picture that frames and their tags are drawn on."""

    def __init__(self, picture: PIL.Image.Image) -> None:
        self._scale = max(1.0, MIN_WIDTH / picture.width)
        self._picture = picture.resize((round(picture.width * self._scale), round(picture.height * self._scale)))
        self._pen = ImageDraw.Draw(self._picture)
        self._font = ImageFont.load_default(max(13, self._picture.width // 65))
        self._tags: list[tuple[tuple[float, float], str, str]] = []

    def frame(self, box: Box | None, colour: str, tag: str = "", width: int = 2) -> None:
        if box:
            left, top, right, bottom = (side * self._scale for side in box)
            self._pen.rectangle((left, top, right, bottom), outline=colour, width=width)
            small = max(right - left, bottom - top) < 2 * self._font.getlength("00")
            self._tags += (
                [(((left + right) / 2, bottom + 10 if small else (top + bottom) / 2), tag, colour)] if tag else []
            )

    def finish(self) -> PIL.Image.Image:
        """Draws the tags last, so that no frame runs through one, and returns the picture."""
        for place, tag, colour in self._tags:
            self._pen.rectangle(self._pen.textbbox(place, tag, self._font, "mm", stroke_width=2), fill=colour)
            self._pen.text(place, tag, "white", self._font, "mm")
        return self._picture


def _with_notes(picture: PIL.Image.Image, notes: Sequence[str]) -> PIL.Image.Image:
    size = max(14, picture.width // 60)
    shown = [*notes[:MAX_NOTES], *[f"* and {len(notes) - MAX_NOTES} more"] * (len(notes) > MAX_NOTES)]
    ems = picture.width // size - 2
    lines = [line for note in shown for line in textwrap.wrap(note, ems if is_unspaced(note) else ems * 3 // 2)]
    pitch, font = size * 3 // 2, text_font(size)
    sheet = PIL.Image.new("RGB", (picture.width, picture.height + pitch * (len(lines) + 1)), "white")
    sheet.paste(picture)
    for at, line in enumerate(lines):
        ImageDraw.Draw(sheet).text((size, picture.height + pitch * (at + 0.5)), line, CORRECTED, font)
    return sheet


def _is_corrected(value: Cell | Mark) -> bool:
    return value.corrected_from is not None


def _colour(value: Cell | Mark, usual: str) -> str:
    return CORRECTED if _is_corrected(value) else DOUBT if value.confidence < DOUBTFUL else usual


def _value(mark: Mark) -> str:
    sign = "*" if _is_corrected(mark) else "?" if mark.confidence < DOUBTFUL else ""
    return "~" * (mark.reading == "measured") + f"{mark.quantity.value:.10g}{sign}"
