"""Renders a PDF's pages as pictures for the web app."""

from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2

from tercet.document import Value
from tercet.errors import ReadError
from tercet.export.page_images import page_image
from tercet.library.records import NotInLibrary
from tercet.pdfium_lock import PDFIUM_LOCK
from tercet.server.middleware.errors import Overloaded

LONGER_SIDE = 2000
"""Pixels."""
WAIT_SECONDS = 20


class Size(Value):
    """Of an image in pixels, or of a page in points."""

    width: float
    height: float


def page_sizes(data: bytes) -> list[Size]:
    """Returns each page's size, or nothing if the data is no PDF, as for a document that was added as its JSON."""
    try:
        with _opened(data) as pdf:
            return [Size(width=width, height=height) for width, height in map(pdf.get_page_size, range(len(pdf)))]
    except ReadError:
        return []


def page_picture(data: bytes, number: int) -> bytes:
    """Renders a page, counted from 1, as a PNG."""
    with _opened(data) as pdf:
        if not 1 <= number <= len(pdf):
            raise NotInLibrary(f"there is no page {number}; the pages are 1 to {len(pdf)}")
        return page_image(data, number, LONGER_SIDE)


@contextmanager
def _opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    if not PDFIUM_LOCK.acquire(timeout=WAIT_SECONDS):
        raise Overloaded("other pages are being drawn; try again in a moment")
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        raise ReadError("it has no pages that can be drawn; look at its blocks instead") from error
    finally:
        PDFIUM_LOCK.release()
