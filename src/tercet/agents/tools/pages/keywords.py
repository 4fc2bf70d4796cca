"""Searches a document by its printed words. The retriever knows no phrases, and finds no heading by itself."""

from collections.abc import Iterator, Sequence

from tercet.agents.tools.pages.excerpts import Hit
from tercet.agents.tools.pages.lines import Line, content_terms
from tercet.agents.tools.pages.paged import PagedDocument
from tercet.document import Heading
from tercet.language.text import fold
from tercet.language.words import words_of

EXACT_HITS, HEADING_HITS = 5, 3
MIN_SHARED = 0.5
"""Of a query's words: a heading must have so many, unless the query has all of the heading's."""
PAGES_NAMED, PAGES_OF_WORD, MAX_WORDS = 30, 8, 6


def keyword_hits(query: str, document: PagedDocument) -> list[Hit]:
    """Returns the lines with the whole phrase, then the headings and titles that share most of its words.

    A heading brings the line that follows it.
    """
    exact = sorted(_lines_with(query, document), key=lambda line: not line.is_title)[:EXACT_HITS]
    lines = []
    for line in (*exact, *_titles_like(query, document)):
        lines += [line, *document.after(line)] if isinstance(line.block, Heading) else [line]
    return [Hit(document, line.id) for line in lines]


def where_printed(query: str, documents: Sequence[PagedDocument]) -> Iterator[str]:
    """Says on which pages the whole phrase stands. If it stands on none, says so, and the same of each word."""
    phrase = {own: _pages_with(query, own) for own in documents}
    for own, pages in phrase.items():
        if pages:
            of_document = f" of {own.tag}" * bool(own.tag)
            yield f"These exact words stand on {len(pages)} of the pages{of_document}: {_listed(pages, PAGES_NAMED)}"
    if documents and not any(phrase.values()):
        tags = ", ".join(own.tag for own in documents)
        yield f"These exact words stand on no page{f' of {tags}' * bool(tags)}."
        words = dict.fromkeys(word.text for word in words_of(query) if word.text != fold(query))
        yield from (_where_is(word, documents) for word in list(words)[:MAX_WORDS])


def _where_is(word: str, documents: Sequence[PagedDocument]) -> str:
    pages = [f"{own.prefix}page{page}" for own in documents for page in _pages_with(word, own)]
    return f"“{word}”: {_listed(pages, PAGES_OF_WORD) or 'on no page'}"


def _lines_with(phrase: str, document: PagedDocument) -> Iterator[Line]:
    wanted = " ".join(fold(phrase).split())
    return (line for line, words in zip(document.lines, document.folded_words, strict=True) if wanted in words)


def _pages_with(phrase: str, document: PagedDocument) -> list[int]:
    return sorted({*(line.page or 1 for line in _lines_with(phrase, document)), *document.pages_with(phrase)})


def _titles_like(query: str, document: PagedDocument) -> list[Line]:
    wanted, scored = content_terms(query), []
    for line, terms in document.title_terms:
        shared = len(wanted & terms)
        if shared and (shared >= MIN_SHARED * len(wanted) or shared == len(terms)):
            scored.append((shared / len(wanted | terms), line))
    return [line for _, line in sorted(scored, key=lambda each: -each[0])[:HEADING_HITS]]


def _listed(pages: Sequence[int | str], most: int) -> str:
    return ", ".join(map(str, pages[:most])) + ", …" * (len(pages) > most)
