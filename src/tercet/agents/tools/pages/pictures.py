"""Gives a page or a figure as an image, whole or a part of it enlarged."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Literal

import PIL.Image
import pypdfium2

from tercet.agents.tools.pages.framing import frame_around
from tercet.cache import held_in_memory
from tercet.document import Block, Box, Document
from tercet.errors import UsageError
from tercet.export.overlay import on_white, png_of
from tercet.export.page_images import page_image, page_sizes_of, page_texts_of
from tercet.models.llm import Image

PAGE_EDGE, FIGURE_EDGE = 1200, 900
"""Pixels of the longer side. Print of 7 points is still legible."""
MAX_ENLARGEMENT = 4
WHOLE = Box(0, 0, 1, 1)


class Pictures:
    """A region is given in fractions of the page or figure, from its top left."""

    def __init__(self, document: Document, original: Callable[[], bytes | None]) -> None:
        self._document, self._original = document, original

    @cached_property
    def page_sizes(self) -> list[tuple[float, float]]:
        """Is empty unless the document is a PDF whose file is at hand."""
        try:
            return page_sizes_of(self._pdf) if self._pdf else []
        except pypdfium2.PdfiumError:
            return []

    @property
    def page_texts(self) -> list[str]:
        return _folded_texts(self._pdf) if self.page_sizes else []

    def of_page(self, number: int, region: Box = WHOLE) -> Image:
        if number > len(self.page_sizes):
            figures = ", ".join(list(self._document.images)[:20]) or "it has none"
            raise UsageError(f"this document's pages cannot be drawn; view one of its figures ({figures})")
        part = None if region == WHOLE else _within(Box(0, 0, *self.page_sizes[number - 1]), region)
        return Image(self._drawn(number, FIGURE_EDGE if part else PAGE_EDGE, part))

    def of_all_pages(self) -> list[Image]:
        """They are JPEG, since a request has a limit in bytes."""
        numbers = range(1, len(self.page_sizes) + 1)
        return [Image(self._drawn(number, PAGE_EDGE, None, "JPEG"), "image/jpeg") for number in numbers]

    def shows(self, block: Block) -> bool:
        return self._frame(block) is not None or self._document.image_of(block.id) is not None

    def of_block(self, block: Block, region: Box = WHOLE) -> Image:
        if frame := self._frame(block):
            page, part = block.location.page or 1, _within(frame, region)
            # A large frame must not come out smaller than it does on its page.
            on_page = PAGE_EDGE * max(part.width, part.height) / max(self.page_sizes[page - 1])
            return Image(self._drawn(page, max(FIGURE_EDGE, round(on_page)), part))
        if (image := self._document.image_of(block.id)) is None:
            raise UsageError(f"there is no image of {block.id}; its text is all there is")
        if region == WHOLE:
            return Image.fitted(image.data)
        whole = on_white(image)
        part = _within(Box(0, 0, *whole.size), region)
        scale = min(FIGURE_EDGE / max(part.width, part.height), MAX_ENLARGEMENT)
        size = (max(1, round(part.width * scale)), max(1, round(part.height * scale)))
        return Image(png_of(whole.resize(size, PIL.Image.Resampling.LANCZOS, part)))

    def _drawn(self, number: int, long_edge: int, part: Box | None, kind: Literal["PNG", "JPEG"] = "PNG") -> bytes:
        try:
            return page_image(self._pdf, number, long_edge, part, kind)
        except (pypdfium2.PdfiumError, ValueError) as error:
            raise UsageError(f"page {number} cannot be drawn; read its text instead") from error

    @cached_property
    def _pdf(self) -> bytes:
        return (self._original() or b"") if self._document.format == "pdf" else b""

    def _frame(self, block: Block) -> Box | None:
        page, box = block.location.page, block.location.box
        if not (page and box and page <= len(self.page_sizes)):
            return None
        frame = frame_around(box, page, self.page_sizes[page - 1], self._document)
        return frame if min(frame.width, frame.height) > 1 else None


@lru_cache(4)
def _folded_texts(pdf: bytes) -> list[str]:
    return [" ".join(text.casefold().split()) for text in page_texts_of(pdf)]


held_in_memory.append(_folded_texts.cache_clear)


def _within(frame: Box, region: Box) -> Box:
    left, right = (frame.left + side * frame.width for side in (region.left, region.right))
    top, bottom = (frame.top + side * frame.height for side in (region.top, region.bottom))
    return Box(left, top, right, bottom)
