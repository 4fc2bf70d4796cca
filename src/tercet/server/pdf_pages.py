"""A PDF's pages for the web app: their sizes, their pictures and their words."""

from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2

from tercet.document import Document, Value
from tercet.errors import ReadError
from tercet.export.page_images import page_image
from tercet.language.lexicon import in_language
from tercet.library.records import NotInLibrary
from tercet.pdfium_lock import PDFIUM_LOCK
from tercet.readers.pdf.content.loading import load_page
from tercet.server.middleware.errors import Overloaded
from tercet.server.text_layer import Word, words_on

LONGER_SIDE, MAX_LONGER_SIDE = 2000, 4000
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


def page_picture(data: bytes, number: int, longer_side: int) -> bytes:
    """Renders a page, counted from 1, as a PNG."""
    with _opened(data) as pdf:
        _check_number(number, pdf)
        return page_image(data, number, longer_side)


def page_words(data: bytes, number: int, document: Document) -> list[Word]:
    """Returns the words on a page, counted from 1. `document` is what was read from the data."""
    with _opened(data) as pdf, in_language(document.language):
        _check_number(number, pdf)
        return words_on(load_page(pdf, number), document)


def _check_number(number: int, pdf: pypdfium2.PdfDocument) -> None:
    if not 1 <= number <= len(pdf):
        raise NotInLibrary(f"there is no page {number}; the pages are 1 to {len(pdf)}")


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
