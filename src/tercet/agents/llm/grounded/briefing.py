"""What an agent is shown first: the whole text where that is small, and otherwise the likeliest passages."""

from collections.abc import Sequence
from dataclasses import dataclass

from tercet.agents.answer.model import Answer, Evidence, Passage
from tercet.agents.tools.corpus import Corpus
from tercet.agents.tools.pages.excerpts import Hit, excerpt
from tercet.agents.tools.pages.lines import is_unread
from tercet.agents.tools.pages.paged import PagedDocument
from tercet.document import Chart, Picture, Table
from tercet.facts.fact import Modality
from tercet.models.llm.tokens import tokens_in

WHOLE_TEXT, PASSAGES = 9000, 2600
"""Tokens. Up to the first, the whole text costs less than a second request would."""
ROOM_SHARE = 0.6
"""Of a small context: what the briefing may take, so that some is left for the tools."""
GUESS_IDS = 6


@dataclass(frozen=True)
class Briefing:
    text: str
    hits: Sequence[Hit]
    """The passages that fit the question, best first."""
    is_whole: bool = False


def first_hits(corpus: Corpus, question: str, local: Answer) -> list[Hit]:
    """Returns the local engine's evidence and passages, then the retriever's, and last a picture without data.

    That one has no words to be found by, and may be all that the document is.
    """
    places: list[Evidence | Passage] = [*local.evidence[:GUESS_IDS], *local.passages]
    own = [Hit(corpus.open(place.document), place.id) for place in places]
    pictures = [
        Hit(each, block.id)
        for each in corpus.opened
        for block in each.document.blocks
        if is_unread(block) or (isinstance(block, Picture) and len(each.blocks) == 1)
    ]
    return [*own, *corpus.search(question, None), *pictures[:1]]


def briefing_for(corpus: Corpus, hits: Sequence[Hit], room: int) -> Briefing:
    room = int(room * ROOM_SHARE)
    if len(corpus.opened) == len(corpus) and (whole := _whole_text(corpus.opened, min(room, WHOLE_TEXT))):
        return Briefing(f"The whole text:\n{whole}", hits, is_whole=True)
    opening = corpus.open("").label if len(corpus) == 1 else f"There are {len(corpus)} documents."
    return Briefing(f"{opening}\nThe likeliest passages:\n{excerpt(hits, min(room, PASSAGES))}", hits)


def guess_of(local: Answer, corpus: Corpus) -> dict[str, object] | None:
    if local.answer is None:
        return None
    ids = [corpus.open(each.document).prefix + each.id for each in local.evidence[:GUESS_IDS]]
    return {"answer": local.answer, "cited": ids, "confidence": round(local.confidence, 2)}


def modality_of(hit: Hit) -> Modality:
    block = hit.lines[0].block if hit.lines else None
    if isinstance(block, Table):
        return "table"
    return "chart" if isinstance(block, Chart | Picture) else "text"


def _whole_text(documents: Sequence[PagedDocument], room: int) -> str:
    """Is empty if the text does not fit."""
    texts = []
    for document in documents:
        for text in (document.label, *document.written(document.lines[:room])):
            if (room := room - tokens_in(text) - 1) < 0:
                return ""
            texts.append(text)
    return "\n".join(texts)
