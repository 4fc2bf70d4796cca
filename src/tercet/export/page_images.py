"""Draws a page of a PDF, or a part of one, as an image, and gives its pages' sizes and text layers."""

import io
from contextlib import closing
from typing import Literal

import pypdfium2

from tercet.document import Box
from tercet.pdfium_lock import PDFIUM_LOCK

MAX_SCALE = 8
"""Pixels a point, for a part of a page. More shows nothing new."""


def page_sizes_of(data: bytes) -> list[tuple[float, float]]:
    """Returns each page's width and height, in points."""
    with PDFIUM_LOCK, pypdfium2.PdfDocument(data) as pdf:
        return [pdf.get_page_size(index) for index in range(len(pdf))]


def page_texts_of(data: bytes) -> list[str]:
    """Returns each page's text layer as it stands, hidden text included. A damaged page gives no text."""
    texts = []
    with PDFIUM_LOCK, pypdfium2.PdfDocument(data) as pdf:
        for index in range(len(pdf)):
            try:
                with closing(pdf[index]) as page:
                    texts.append(page.get_textpage().get_text_range())
            except pypdfium2.PdfiumError:
                texts.append("")
    return texts


def page_image(
    data: bytes, number: int, long_edge: int, part: Box | None = None, kind: Literal["PNG", "JPEG"] = "PNG"
) -> bytes:
    """Draws the page with this number, counted from 1. The longer side of the image has about `long_edge` pixels."""
    with PDFIUM_LOCK, pypdfium2.PdfDocument(data) as pdf:
        pdf.init_forms()
        page = pdf[number - 1]
        width, height = page.get_size()
        box = part or Box(0, 0, width, height)
        scale = long_edge / max(box.width, box.height)
        margins = tuple(max(0, side) for side in (box.left, height - box.bottom, width - box.right, box.top))
        bitmap = page.render(scale=min(scale, MAX_SCALE) if part else scale, crop=margins)
        picture = bitmap.to_pil().convert("RGB")
        bitmap.close()
    buffer = io.BytesIO()
    picture.save(buffer, kind, compress_level=3, quality=85)
    return buffer.getvalue()
