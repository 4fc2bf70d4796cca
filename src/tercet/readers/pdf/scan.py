"""A scanned page's text and rules, from its pixels."""

from dataclasses import replace

from tercet.document import Box
from tercet.models.ocr import Phrase, Pixels, in_writing, read_image
from tercet.readers.pdf.page import Page, Run
from tercet.vision.geometry import holds, text_height
from tercet.vision.notation import in_notation
from tercet.vision.table_ink import Ink, skew_of, turned
from tercet.vision.table_regions import ruled_tables, unruled_tables
from tercet.vision.table_text import fitted_phrases


def read_scan(page: Page, scale: float) -> Page | None:
    """`scale` is in pixels a point. None if the page shows no text."""
    pixels = page.render(page.box, scale)
    if skew := skew_of(pixels):
        pixels = turned(pixels, skew)
    phrases, writing = read_image(pixels)
    if not phrases:
        return None
    with in_writing(writing), in_notation(phrases, writing.language):
        return replace(_laid_out(page, pixels, phrases, scale), skew=skew)


def _laid_out(page: Page, pixels: Pixels, phrases: list[Phrase], scale: float) -> Page:
    height = text_height(phrases)
    ink = Ink.of(pixels, height)
    rules = ink.rules(height, phrases)
    # Only tables take the fitted text: elsewhere, stray ink is more often a speck or a drawing than a word.
    fitted = fitted_phrases(phrases, ink, rules)
    shading = ink.row_edges(height, fitted)
    tables = ruled_tables(fitted, rules, shading) + unruled_tables(fitted)
    phrases = [phrase for phrase in phrases if not any(holds(table, phrase.box) for table in tables)]
    phrases += [phrase for phrase in fitted if any(holds(table, phrase.box) for table in tables)]

    def in_points(box: Box) -> Box:
        return Box(*(side / scale for side in box))

    return replace(
        page,
        runs=[Run(p.text, in_points(p.box), p.confidence, p.angle, height / scale) for p in phrases],
        rules=[in_points(rule) for rule in (*rules.across, *rules.down, *shading)],
    )
