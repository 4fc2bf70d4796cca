"""Draws a picture that shows where an answer's evidence stands."""

import textwrap
from collections.abc import Callable, Sequence

import PIL.Image
from PIL import ImageChops, ImageDraw

from tercet.agents.answer.locating import lines_of
from tercet.agents.answer.model import Evidence
from tercet.document import Box, Document, Location, Paragraph
from tercet.errors import ReadError
from tercet.export.fonts import text_font
from tercet.export.overlay import MIN_WIDTH, highlighted, on_white, png_of
from tercet.geometry.boxes import moved
from tercet.language.text import is_unspaced
from tercet.pdfium_lock import PDFIUM_LOCK

PAGE_SCALE = 2
MAX_PLACES = 4
FONT_SIZE, MARGIN = 22, 24
MARKER = "#ffe9a6"


def highlight(evidence: Sequence[Evidence], documents: Sequence[Document], fetch: Callable[[str], bytes]) -> bytes:
    """Returns a PNG of each cited PDF page or image with its evidence framed, or else of the cited words."""
    by_source = {document.source: document for document in documents}
    places: dict[tuple[str, int | str], list[Evidence]] = {}
    for item in evidence:
        pages = dict.fromkeys(line.page for line in _lines(item, by_source[item.document], None)) or [item.page]
        for page in pages:
            places.setdefault((item.document, page or item.id.partition(".")[0]), []).append(item)
    shown = list(places.items())[:MAX_PLACES]
    pictures = [_picture(items, by_source[source], place, fetch) for (source, place), items in shown]
    sheet = PIL.Image.new("RGB", (max(p.width for p in pictures), sum(p.height for p in pictures)), "white")
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (0, sum(above.height for above in pictures[:index])))
    return png_of(sheet)


def _picture(
    items: Sequence[Evidence], document: Document, place: int | str, fetch: Callable[[str], bytes]
) -> PIL.Image.Image:
    if document.format == "pdf" and isinstance(place, int) and (page := _page(document.source, place, fetch)):
        return _marked_page(page, place, items, document)
    if image := document.image_of(items[0].id.partition(".")[0]):
        return highlighted(on_white(image), [item.image_box for item in items if item.image_box])
    return _quotation(items)


def _marked_page(page: PIL.Image.Image, number: int, items: Sequence[Evidence], document: Document) -> PIL.Image.Image:
    """Tints each line of a cited sentence, and frames the answer's own words, cell or mark."""

    def on_this_page(locations: Sequence[Location]) -> list[Box]:
        return [moved(each.box, PAGE_SCALE) for each in locations if each.box and each.page == number]

    tint, frames = PIL.Image.new("RGB", page.size, "white"), []
    for item in items:
        for line in on_this_page(_lines(item, document, None)):
            ImageDraw.Draw(tint).rectangle(line, MARKER)
        frames += on_this_page(_lines(item, document, item.span) or [Location(page=item.page, box=item.box)])
    return highlighted(ImageChops.multiply(page, tint), frames)


def _lines(item: Evidence, document: Document, span: tuple[int, int] | None) -> list[Location]:
    """The printed lines of a sentence of a PDF, or of a span of it. Other evidence has none."""
    if document.format != "pdf" or item.modality != "text":
        return []
    block = next((block for block in document.blocks if block.id == item.id.partition(".")[0]), None)
    return lines_of(item.text, span, block) if isinstance(block, Paragraph) else []


def _page(source: str, number: int, fetch: Callable[[str], bytes]) -> PIL.Image.Image | None:
    """None where the PDF is no longer there, as for a document that was loaded from its JSON."""
    import pypdfium2

    try:
        data = fetch(source)
        with PDFIUM_LOCK, pypdfium2.PdfDocument(data) as pdf:
            page: PIL.Image.Image = pdf[number - 1].render(scale=PAGE_SCALE).to_pil().convert("RGB")
            return page
    except (ReadError, pypdfium2.PdfiumError):
        return None


def _quotation(items: Sequence[Evidence]) -> PIL.Image.Image:
    """A format without pages has no look of its own, so the words are set anew."""
    font = text_font(FONT_SIZE)
    texts = [items[0].title, *dict.fromkeys(item.text for item in items[: 2 * MAX_PLACES])]
    blocks = ["\n".join(textwrap.wrap(text, 36 if is_unspaced(text) else 66)) for text in texts]
    pitch = FONT_SIZE + 10
    picture = PIL.Image.new(
        "RGB", (MIN_WIDTH, sum(pitch * (block.count("\n") + 1) + MARGIN for block in blocks) + MARGIN), "white"
    )
    pen, top, boxes = ImageDraw.Draw(picture), MARGIN, []
    for block in blocks:
        pen.text((MARGIN, top), block, "black", font)
        boxes.append(Box(*pen.textbbox((MARGIN, top), block, font, stroke_width=4)))
        top += pitch * (block.count("\n") + 1) + MARGIN
    return highlighted(picture, boxes[1:])
