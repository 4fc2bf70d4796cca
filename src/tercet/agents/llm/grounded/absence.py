"""Finds the unread figures that must be looked at before "not in this document" is said."""

from collections.abc import Sequence
from itertools import zip_longest

from tercet.agents.tools.pages.excerpts import Hit
from tercet.agents.tools.pages.lines import is_unread
from tercet.agents.tools.toolbox import Toolbox

FEW_FIGURES = 4
"""Among no more, any could hold the answer. Among more, this many of the likeliest are looked at."""
NEAR_HITS = 8
"""A figure on the page of one of a search's best passages could hold the answer, whatever its own words."""


def unseen_figures(toolbox: Toolbox) -> list[Hit]:
    """Returns the unread figures of the opened documents whose images the model was not given."""
    figures = [Hit(own, block.id) for own in toolbox.corpus.opened for block in own.document.blocks if is_unread(block)]
    citations = toolbox.citations
    return [hit for hit in figures if not citations.was_viewed(citations.place(hit.document.prefix + hit.id))]


def likely_figures(unseen: Sequence[Hit], rankings: Sequence[Sequence[Hit]]) -> list[Hit]:
    """Returns those that could hold the answer, the likeliest first."""
    if len(unseen) <= FEW_FIGURES:
        return list(unseen)
    likely = []
    for rank, hits in enumerate(zip_longest(*rankings)):
        for hit in filter(None, hits):
            pages = {line.page for line in hit.lines if rank < NEAR_HITS}
            likely += [
                own for own in unseen if own == hit or (own.document is hit.document and own.lines[0].page in pages)
            ]
    return list(dict.fromkeys(likely))[:FEW_FIGURES]
