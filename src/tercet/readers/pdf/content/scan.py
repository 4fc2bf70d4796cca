"""What only a page's pixels tell: a scan's text, rules and charts, and the words that a faulty font garbles."""

from dataclasses import replace

from tercet.document import Box
from tercet.geometry.boxes import enclose, holds, moved, overlap_x, overlap_y
from tercet.geometry.notation import in_notation
from tercet.geometry.phrases import Phrase, joined_text, text_height
from tercet.models.ocr import Pixels, Writing, in_writing, read_image, read_text
from tercet.readers.pdf.content.drawings import Drawings
from tercet.readers.pdf.content.loading import turned_page
from tercet.readers.pdf.content.page import Page, Run
from tercet.readers.pdf.content.scanned_figures import find_scanned_figures
from tercet.tables.page_text import PageText
from tercet.tables.regions import find_table_boxes
from tercet.vision.table.rules import Ink, skew_of, turned
from tercet.vision.table.text import fitted_phrases

LEGIBLE = 0.85
MOSTLY = 0.7
"""Of a page's characters. If fewer are level and legible, the page may lie on its side or its head."""
CLEARLY_BETTER = 1.5


def read_scan(page: Page, scale: float) -> Page | None:
    """`scale` is in pixels a point. None if the page shows no text."""
    skew, pixels, phrases, writing = _looked_at(page, scale)
    sideways = sum(len(phrase.text) for phrase in phrases if phrase.angle) > _legible(phrases)
    for turn in () if _is_upright(phrases) else (90, 180) if sideways else (180,):
        other = turned_page(page, turn)
        look = _looked_at(other, scale)
        if _legible(look[2]) > CLEARLY_BETTER * _legible(phrases):
            page, (skew, pixels, phrases, writing) = other, look
        else:
            page = turned_page(other, -turn)
        if _is_upright(phrases):
            break
    if not phrases:
        return None
    with in_writing(writing), in_notation(phrases, writing.language):
        return replace(_laid_out(page, pixels, phrases, scale), skew=skew)


def with_garbled_read(page: Page, scale: float) -> Page:
    """Only the garbled phrases are replaced, since the page's own text is surer than OCR."""

    def meets(a: Box, b: Box) -> bool:
        return overlap_x(a, b) > 0 and overlap_y(a, b) > 0.5 * min(a.height, b.height)

    seen = [_in_points(phrase, scale, phrase.box.height) for phrase in read_text(page.render(page.box, scale))]
    pieces: dict[Run, list[Run]] = {}
    for run in seen:
        if under := [own for own in page.runs if own.garbled and meets(own.box, run.box)]:
            pieces.setdefault(max(under, key=lambda own: overlap_x(own.box, run.box)), []).append(run)
    read = []
    for own, parts in pieces.items():
        # OCR cuts a justified line at its wide spaces, and knows nothing of its type.
        box, confidence = enclose(part.box for part in parts), min(part.confidence for part in parts)
        box = box if own.angle else box._replace(top=own.box.top, bottom=own.box.bottom)
        read.append(replace(own, text=joined_text(parts), box=box, confidence=confidence, lefts=(), rights=()))
    kept = [own for own in page.runs if not any(meets(own.box, run.box) for run in read)]
    return replace(page, runs=kept + read)


def _looked_at(page: Page, scale: float) -> tuple[float, Pixels, list[Phrase], Writing]:
    pixels = page.render(page.box, scale)
    if skew := skew_of(pixels):
        pixels = turned(pixels, skew)
    return skew, pixels, *read_image(pixels)


def _legible(phrases: list[Phrase]) -> int:
    return sum(len(phrase.text) for phrase in phrases if not phrase.angle and phrase.confidence > LEGIBLE)


def _is_upright(phrases: list[Phrase]) -> bool:
    return _legible(phrases) >= MOSTLY * sum(len(phrase.text) for phrase in phrases)


def _in_points(phrase: Phrase, scale: float, height: float) -> Run:
    return Run(phrase.text, moved(phrase.box, 1 / scale), phrase.confidence, phrase.angle, height / scale)


def _laid_out(page: Page, pixels: Pixels, phrases: list[Phrase], scale: float) -> Page:
    height = text_height(phrases)
    ink = Ink.of(pixels, height)
    rules = ink.rules(height, phrases)
    figures = find_scanned_figures(pixels, phrases, [*rules.across, *rules.down], height)
    # Only tables take the fitted text: elsewhere, stray ink is more often a speck or a drawing than a word.
    fitted = fitted_phrases(phrases, ink, rules)
    shading = ink.row_edges(height, fitted)
    tables = find_table_boxes(PageText(fitted), rules, shading)
    phrases = [phrase for phrase in phrases if not any(holds(table, phrase.box) for table in tables)]
    phrases += [phrase for phrase in fitted if any(holds(table, phrase.box) for table in tables)]
    return replace(
        page,
        runs=[_in_points(phrase, scale, height) for phrase in phrases],
        drawings=Drawings(rules=[moved(rule, 1 / scale) for rule in (*rules.across, *rules.down, *shading)]),
        is_scan=True,
        scanned_figures=[moved(figure, 1 / scale) for figure in figures],
    )
