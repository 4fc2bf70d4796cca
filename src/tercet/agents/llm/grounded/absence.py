"""Finds the unread figures that must be looked at before "not in this document" is said."""

from collections.abc import Sequence
from itertools import zip_longest

from tercet.agents.llm.grounded.claims import Asked
from tercet.agents.tools.pages.excerpts import Hit
from tercet.agents.tools.pages.lines import content_terms, is_unread
from tercet.agents.tools.toolbox import Toolbox
from tercet.language.layout import numbered_in
from tercet.language.lexicon import in_language
from tercet.language.request import parse_request
from tercet.language.text import fold

MAX_FIGURES = 4
NEAR_HITS = 3
"""A figure on the page of one of a search's best passages could hold the answer, whatever its own words."""
MIN_TERMS = 3
"""Fewer words do not tell what a figure is about."""


def unseen_figures(toolbox: Toolbox) -> list[Hit]:
    """Returns the unread figures of the opened documents whose images the model was not given."""
    figures = [Hit(own, block.id) for own in toolbox.corpus.opened for block in own.document.blocks if is_unread(block)]
    citations = toolbox.citations
    return [hit for hit in figures if not citations.was_viewed(citations.place(hit.document.prefix + hit.id))]


def likely_figures(unseen: Sequence[Hit], asked: Asked, first_hits: Sequence[Hit], toolbox: Toolbox) -> list[Hit]:
    """Returns those that could hold the answer, the likeliest first.

    These are the ones that the question points at, that share a word with it or with a search, or that stand beside
    the best passages. Among a few, so is any whose own words cannot rule it out.
    """
    with in_language(asked.language, *(own.document.language for own in toolbox.corpus.opened)):
        wanted = content_terms(" ; ".join((asked.text, *toolbox.searches)))
        terms = {hit: content_terms(" ; ".join(line.words for line in hit.lines)) for hit in unseen}
        named = _pointed_at(unseen, asked)
    sharing = sorted((hit for hit in unseen if terms[hit] & wanted), key=lambda hit: -len(terms[hit] & wanted))
    best = zip_longest(*(hits[:NEAR_HITS] for hits in (first_hits, *toolbox.searches.values())))
    places = [(hit.document, line.page) for hits in best for hit in filter(None, hits) for line in hit.lines]
    near = [own for place in places for own in unseen if place == (own.document, own.lines[0].page)]
    unknown = [hit for hit in unseen if len(terms[hit]) < MIN_TERMS or hit.document.document.language != asked.language]
    both = [hit for hit in sharing if hit in near]
    likely = (*named, *both, *sharing, *near, *(unknown if len(unknown) <= MAX_FIGURES else ()))
    return list(dict.fromkeys(likely))[:MAX_FIGURES]


def _pointed_at(figures: Sequence[Hit], asked: Asked) -> list[Hit]:
    where = parse_request(asked.text, asked.language).where
    return [
        hit
        for hit in figures
        if hit.lines[0].page in where.pages
        or any(number in where.blocks for _, number in numbered_in(fold(hit.lines[0].words)))
    ]
