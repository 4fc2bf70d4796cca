"""Reads a PDF: loads each page, takes off its figures and furniture, and has its layout analysed."""

from typing import Any, NamedTuple

import pypdfium2 as pdfium

from tercet import limits, progress
from tercet.geometry.boxes import enclose
from tercet.geometry.phrases import Phrase
from tercet.language.lexicon import detect_language, in_language
from tercet.readers.drafts import Contents
from tercet.readers.fetch.source import Source
from tercet.readers.pdf.content.loading import load_page, open_pdf
from tercet.readers.pdf.content.page import Page, Run
from tercet.readers.pdf.content.unreadable import with_pixels_read
from tercet.readers.pdf.figures.figure import Figure, figure_at
from tercet.readers.pdf.figures.regions import find_figures
from tercet.readers.pdf.layout.analysis import body_typeface, drafts_of, page_elements
from tercet.readers.pdf.layout.elements import Visual
from tercet.readers.pdf.layout.furniture import remove_furniture
from tercet.readers.pdf.layout.headings import Bookmark
from tercet.readers.pdf.layout.table_parts import is_part_of_table, without_table_head
from tercet.workers import shared

SAMPLED_PAGES, SAMPLE_LENGTH = 6, 700
"""How much text tells the language: pages, and characters of each."""


class _ReadPage(NamedTuple):
    page: Page | None
    """None if it is damaged."""
    figures: list[Visual]
    warnings: list[str]


class _PageReader:
    """Reads one page by its number. A copy in another process opens the file anew."""

    def __init__(self, data: bytes, language: str, pdf: Any = None) -> None:
        self._data, self._language = data, language
        self._pdf = open_pdf(data) if pdf is None else pdf

    def __reduce__(self) -> tuple[Any, ...]:
        return _PageReader, (self._data, self._language)

    def __call__(self, number: int) -> _ReadPage:
        warnings: list[str] = []
        try:
            with in_language(self._language):
                page = with_pixels_read(load_page(self._pdf, number), warnings)
                figures = _take_figures(page)
        except pdfium.PdfiumError:
            return _ReadPage(None, [], [*warnings, f"page {number} is damaged and could not be read"])
        page.close()
        return _ReadPage(page, figures, warnings)


def read(source: Source) -> Contents:
    contents = Contents(is_laid_out=True)
    with open_pdf(source.data) as pdf:
        page_count = len(pdf)
        limits.PAGES.check(page_count)
        language = detect_language(_sample(pdf))
        read_pages = shared("Reading pages", _PageReader(source.data, language, pdf), range(1, page_count + 1))
        bookmarks, contents.metadata = _bookmarks(pdf), pdf.get_metadata_dict(skip_empty=True)
    pages = [each.page for each in read_pages if each.page]
    contents.warnings = [warning for each in read_pages for warning in each.warnings]
    if any(page.is_scan for page in pages):
        language = detect_language(" ".join(run.text for page in pages[:SAMPLED_PAGES] for run in page.runs))
    with in_language(language):
        body = body_typeface(pages)
        contents.furniture = remove_furniture(pages, body.size)
        elements = [
            page_elements(page, figures, page_count)
            for page, figures, _ in progress.track("Finding tables and paragraphs", read_pages)
            if page
        ]
        contents.drafts = drafts_of(elements, body, bookmarks, contents.furniture)
    return contents


def rasterize_drawing(data: bytes) -> tuple[bytes, list[Phrase]]:
    """Returns what is drawn on a PDF's first page as a PNG, with its own text."""
    with open_pdf(data) as pdf:
        page = load_page(pdf, 1)
        parts = [each.box for own in (page.drawings.paths, page.drawings.images, page.runs) for each in own]
        figure = figure_at(page, enclose(parts or [page.box])).draft
    return figure.data or b"", figure.phrases


def _sample(pdf: Any) -> str:
    texts = []
    for index in range(0, len(pdf), max(1, len(pdf) // SAMPLED_PAGES)):
        try:
            text = pdf[index].get_textpage().get_text_range()
        except pdfium.PdfiumError:
            continue
        words = [word for word in text.split() if any(map(str.isalpha, word))]
        texts.append(" ".join(words)[:SAMPLE_LENGTH])
    return " ".join(texts)


def _take_figures(page: Page) -> list[Visual]:
    figures = find_figures(page)
    rest, rules = _runs_outside(figures, page), page.drawings.rules
    figures = [own for own in figures if not (own.draft.panels and is_part_of_table(own.runs, own.box, rest, rules))]
    figures = [without_table_head(figure, rest) for figure in figures]
    page.runs = _runs_outside(figures, page)
    page.drop_rules_within([figure.box for figure in figures])
    return [Visual(page, figure.box, figure.draft) for figure in figures]


def _runs_outside(figures: list[Figure], page: Page) -> list[Run]:
    used = {run for figure in figures for run in figure.runs}
    return [run for run in page.runs if run not in used]


def _bookmarks(pdf: Any) -> list[Bookmark]:
    bookmarks = []
    for entry in pdf.get_toc():
        target = entry.get_dest()
        if target and (index := target.get_index()) is not None:
            bookmarks.append(Bookmark(index + 1, entry.get_title(), entry.level))
    return bookmarks
