"""A question on a report, with the blocks that it is asked among and the facts that answer it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tercet.document import Document
from tercet.facts.index import FactIndex
from tercet.language.question import Question, parse_in
from tercet.language.request import parse_request
from tercet.language.text import tidy
from tercet.models.embedder.encoder import Embedder
from tercet.reasoning.linking.word_similarity import Matcher
from tercet.reasoning.networks import load_networks
from tercet.reasoning.reasoner import BLOCKS_LINKED, Reasoner
from tercet.reasoning.retrieval.passages import Passage
from tercet.reasoning.retrieval.reading import PASSAGES_READ
from training.corpus.questions import TELLING_DIGITS, Asked, Place, located
from training.reader.examples import RANGING


class ReportLesson(NamedTuple):
    asked: Asked
    question: Question
    passages: list[Passage]
    """Those of its evidence, and then the retriever's best."""
    matcher: Matcher
    mentioned: np.ndarray
    meant: list[int]
    """The facts of its evidence. For a near miss, the one that a careless reader would give."""
    slots: list[set[int]]
    """The facts that it needs: one of each set."""


def lessons_of(document: Document, questions: Sequence[Asked], embedder: Embedder) -> Iterator[ReportLesson]:
    """Leaves out the questions whose evidence was not read from the page. Call it in the document's language."""
    reasoner = Reasoner([document], embedder, lambda: None, load_networks(for_reports=False))
    pages = defaultdict(list)
    for passage in reasoner.retriever.passages:
        pages[passage.location.page].append(passage)
    for asked in questions:
        places = [place for each in asked.evidence if (place := located(each, dict(pages), asked.modality))]
        if (places or not asked.answers) and (lesson := _lesson(reasoner, asked, places)):
            yield lesson


def _lesson(reasoner: Reasoner, asked: Asked, places: list[Place]) -> ReportLesson | None:
    request = parse_request(tidy(asked.question), reasoner.languages[0])
    text = request.text if reasoner.place_of(request.where) is None else request.without_places
    question = parse_in(*reasoner.reworded(text))
    passages = [*(place.passage for place in places), *reasoner.retriever.best(question, PASSAGES_READ)]
    if not question.words or not (matcher := reasoner.matcher_of(passages, BLOCKS_LINKED)):
        return None
    meant = [number for place in places if (number := fact_at(place, matcher.index, asked)) is not None]
    if asked.answers and not meant:
        return None
    slots = _slots(meant, matcher.index, asked) if asked.answers else []
    return ReportLesson(asked, question, passages, matcher, reasoner.retriever.mentions(question), meant, slots)


def fact_at(place: Place, index: FactIndex, asked: Asked) -> int | None:
    passage, numbers = place.passage, {fact.id: number for number, fact in enumerate(index.facts)}
    if passage.slots:
        return numbers.get(
            next((slot.id for slot in passage.slots if slot.start <= place.start < slot.end), passage.id)
        )
    digits = re.sub(r"\D", "", passage.text[place.start : place.end])
    printing = [
        number
        for number, fact in enumerate(index.facts)
        if fact.id.startswith(f"{passage.id}n") and fact.quantity and re.sub(r"\D", "", fact.quantity.text) == digits
    ]
    if not printing or asked.operation == "span":
        return numbers.get(passage.id)
    earlier = re.findall(
        rf"(?<![\d.,]){re.escape(passage.text[place.start : place.end])}(?![.,]?\d)", passage.text[: place.start]
    )
    return printing[min(len(earlier), len(printing) - 1)]


def _slots(meant: list[int], index: FactIndex, asked: Asked) -> list[set[int]]:
    """Where a question ranges over a family, any member will do. Otherwise any fact that repeats the figure does."""
    if meant and asked.operation in RANGING and asked.operation != "twostep":
        families = [index.families[each].members for each in index.families_of[meant[0]]]
        own = [members for members in families if np.isin(meant, members).all()]
        sizes = np.array([fact.quantity.value if fact.quantity else 0 for fact in index.facts])
        ranked = [members for members in own if sizes[meant[0]] in (sizes[members].max(), sizes[members].min())]
        fitting = ranked if asked.operation == "extreme" else own
        return [{*meant, *min(fitting, key=len, default=[])}]
    return [{number, *_repeats(number, index)} for number in dict.fromkeys(meant)]


def _repeats(number: int, index: FactIndex) -> list[int]:
    quantity = index.facts[number].quantity
    if not quantity or len(re.sub(r"\D", "", quantity.text).strip("0")) < TELLING_DIGITS:
        return []
    return np.flatnonzero(index.sizes == index.sizes[number]).tolist()
