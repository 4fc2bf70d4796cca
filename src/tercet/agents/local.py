"""The agents of the local engine: our reasoner in every role."""

import logging
import threading
import time
from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from tercet import limits
from tercet.agents.answer.citing import answer_from, answer_to_empty, unanswerable
from tercet.agents.answer.model import Allocation, Alternative, Answer, Exchange, Explanation
from tercet.agents.answer.passages import shown_passages
from tercet.agents.calculating import Calculator
from tercet.agents.orchestration import Finding, orchestrate
from tercet.cache import derived_from
from tercet.document import Document
from tercet.errors import UsageError
from tercet.facts.fact import Modality
from tercet.language.lexicon import in_language
from tercet.language.options import split_options
from tercet.language.question import parse_question
from tercet.language.request import Form, Request, parse_request
from tercet.language.text import fold, tidy
from tercet.language.words.segmentation import tokens_of
from tercet.models.embedder.encoder import Embedder, EmbedderUnavailable, load_embedder
from tercet.models.reader.network import Reader, ReaderUnavailable, load_reader
from tercet.reasoning.follow_ups import completed
from tercet.reasoning.formulas.operands import LIKELY
from tercet.reasoning.linking.links import Links
from tercet.reasoning.multiple_choice import choose
from tercet.reasoning.outcomes import Outcome, Scored
from tercet.reasoning.reasoner import Reasoner
from tercet.reasoning.records.mentioned_rows import LongLists
from tercet.reasoning.retrieval.places import Mask
from tercet.reasoning.retrieval.reading import Sought

ALLOCATOR_TEMPERATURE = 2.0
"""The allocator sees labels and periods but no programs, so it is made less sure than the experts."""
ALTERNATIVES_SHOWN = 5
ELSEWHERE = "This was not found where the question says to look, but in another place."

log = logging.getLogger("tercet")
reasoning = threading.RLock()
"""Held while the reasoner works: its caches are not made for threads, and it would gain nothing from them."""


class LocalEngine:
    """Answers questions about some documents."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = self._documents = documents
        self.reasoner = Reasoner(documents, optional_embedder(), optional_reader)
        self._long_lists = LongLists(documents, optional_embedder(), self.reasoner.languages)

    def prepare(self) -> None:
        """Builds the index that every search needs, which the cache then keeps if the documents are long."""
        with reasoning, in_language(*self.reasoner.languages):
            _ = self._long_lists.records or self.reasoner.retriever

    def focused_on(self, *texts: str) -> "LocalEngine":
        """Returns an engine that has, of each long list, only the rows that these questions or searches need."""
        if not self._long_lists:
            return self
        with reasoning, in_language(*self.reasoner.languages):
            questions = [parse_question(text, self.reasoner.languages[0]) for text in texts]
            return LocalEngine(self._long_lists.excerpted(questions))

    def answer(self, question: str, previous: Exchange | None = None) -> Answer:
        """A question such as "and in 2023?" takes the rest from the previous one."""
        with reasoning, derived_from(document.sha256 for document in self._documents):
            started, question = time.perf_counter(), checked(question)
            if self._long_lists:
                answer = self.focused_on(question, *[previous.question] if previous else []).answer(question, previous)
                return answer.model_copy(update={"seconds": round(time.perf_counter() - started, 4)})
            whole = self.completed(question, previous.question) if previous else None
            with in_language(*self.reasoner.languages):
                stem, options = split_options(whole or question)
                request = parse_request(stem, self.reasoner.languages[0])
                search = partial(self._search, request, options)
                answer = search() if options else Calculator(self.reasoner, self._documents, request, search).answer()
            return answer.model_copy(
                update={"understood_as": whole, "seconds": round(time.perf_counter() - started, 4)}
            )

    def completed(self, question: str, previous: str) -> str | None:
        """Returns the whole question that a follow-up stands for, or None if it is no follow-up."""
        with reasoning, in_language(*self.reasoner.languages):
            return completed(question, previous, self.focused_on(question, previous).reasoner)

    def candidates(self, question: str, sought: Sought) -> tuple[Links, list[Outcome]] | None:
        """Returns the linked facts and all the answers that they give, or None if the documents state no fact."""
        digests = (document.sha256 for document in self.documents)
        with reasoning, derived_from(digests), in_language(*self.reasoner.languages):
            links = self.reasoner.link(question, sought=sought)
            return (links, self.reasoner.outcomes(links, self.reasoner.all_candidates(links))) if links else None

    def _search(self, request: Request, options: Sequence[str]) -> Answer:
        """Looks where the question says. Pages are often numbered otherwise in print, so it may look further."""
        if (place := self.reasoner.place_of(request.where)) is None:
            return self._ask_team(request.text, None, request, options)
        there = self._ask_team(request.without_places, place, request, options)
        if request.where.blocks or _chance_of(there) >= LIKELY:
            return there
        anywhere = self._ask_team(request.without_places, None, request, options)
        if _chance_of(anywhere) <= _chance_of(there):
            return there
        is_elsewhere = anywhere.evidence[0].id not in {each.id for each in there.evidence[:1]}
        return anywhere.model_copy(update={"caveats": (*[ELSEWHERE] * is_elsewhere, *anywhere.caveats)})

    def _ask_team(self, text: str, place: Mask | None, request: Request, options: Sequence[str]) -> Answer:
        started = time.perf_counter()
        if (links := self.reasoner.link(text, place)) is None:
            return answer_to_empty(self._documents)
        return orchestrate(LocalTeam(self.reasoner, links, options, self._documents, request.form), started)


def _chance_of(answer: Answer) -> float:
    return answer.confidence if answer.status == "answered" else 0


def checked(question: str) -> str:
    """Returns the question tidied, or raises `UsageError` if it is empty or too long."""
    question = tidy(question)
    limits.QUESTION.check(len(question))
    if not any(tokens_of(fold(question))):
        raise UsageError("the question is empty; ask something, such as “How much did exports grow?”")
    return question


class LocalTeam:
    def __init__(
        self, reasoner: Reasoner, links: Links, options: Sequence[str], documents: Sequence[Document], form: Form
    ) -> None:
        self._reasoner, self._links, self._options, self._documents = reasoner, links, options, documents
        self._form = form

    def allocate(self) -> list[Allocation]:
        """Gives each source a probability, from the score of its best-linked fact."""
        index = self._links.index
        by_origin = np.full(len(index.origins.values), -np.inf)
        np.maximum.at(by_origin, index.origins.codes, self._links.scores)
        sources = index.sources()
        best = dict.fromkeys(sources, -np.inf)
        for origin, own in zip(index.origins.values, by_origin, strict=True):
            best[origin.source] = max(best[origin.source], own)
        odds = np.exp((np.array(list(best.values())) - max(best.values())) / ALLOCATOR_TEMPERATURE)
        return [
            Allocation(
                document=document,
                source=source,
                modality=origin.modality,
                title="" if source == "text" else origin.title,
                probability=round(float(own / odds.sum()), 4),
            )
            for ((document, source), origin), own in zip(sources.items(), odds, strict=True)
        ]

    def consult(self, modality: Modality) -> Finding[list[Scored]]:
        scored = self._reasoner.candidates(self._links, modality)
        likeliest = self._reasoner.outcomes(self._links, scored)[0]
        if not likeliest.candidates:
            return Finding(None, likeliest.chance, "", scored)
        best = likeliest.best
        return Finding(best.result.say(self._links.question.language), likeliest.chance, best.program.explain(), scored)

    def decide(self, findings: Sequence[Finding[list[Scored]]]) -> Answer:
        links = self._links
        ranked = self._reasoner.outcomes(links, [each for finding in findings for each in finding.support])
        if self._options:
            with in_language(*links.index.languages, links.question.language):
                ranked = choose(self._reasoner, links, ranked, self._options)
        if ranked[0].candidates:
            answer = answer_from(links, ranked, self._documents, self._form)
        else:
            answer = unanswerable(links, ranked, self._documents)
        decision = tuple(
            Alternative(
                answer=each.best.result.say(links.question.language) if each.candidates else None,
                probability=round(each.chance, 3),
            )
            for at, each in enumerate(ranked)
            if at < ALTERNATIVES_SHOWN or not each.candidates
        )
        passages = shown_passages(self._reasoner.passages(links))
        explanation = Explanation(allocation=(), experts=(), decision=decision)
        return answer.model_copy(update={"explanation": explanation, "passages": passages})


def optional_embedder() -> Embedder | None:
    """Loads the embedder, or warns once and returns None if it is unavailable."""
    try:
        return load_embedder()
    except EmbedderUnavailable as error:
        _warn_once(str(error))
        return None


def optional_reader() -> Reader | None:
    """Loads the reader, or warns once and returns None if it is unavailable."""
    try:
        return load_reader()
    except ReaderUnavailable as error:
        _warn_once(str(error))
        return None


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
