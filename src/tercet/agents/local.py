"""The agents of the local engine: our reasoner in every role."""

import logging
import time
from collections.abc import Sequence
from functools import cache

import numpy as np

from tercet.agents.answer import Allocation, Alternative, Answer, Explanation
from tercet.agents.citing import answered, unanswerable
from tercet.agents.orchestration import Finding, orchestrate
from tercet.document import Document
from tercet.errors import UsageError
from tercet.language.question import parse_question
from tercet.language.text import tidy
from tercet.models.embedder import Embedder, EmbedderUnavailable, load_embedder
from tercet.reasoning.extraction import facts_of
from tercet.reasoning.facts import Modality
from tercet.reasoning.index import FactIndex
from tercet.reasoning.linking import Links
from tercet.reasoning.scoring import Candidate, score_all
from tercet.reasoning.search import outcomes, search
from tercet.reasoning.similarity import Matcher

MAX_QUESTION = 1000
"""Characters."""
ALLOCATOR_TEMPERATURE = 2.5
"""The allocator sees labels and periods but no programs, so it is made less sure than the experts."""
ALTERNATIVES_SHOWN = 5

log = logging.getLogger("tercet")


class LocalEngine:
    """Answers questions about some documents, which it indexes once."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._index = FactIndex(fact for document in documents for fact in facts_of(document))
        self._matcher = Matcher(self._index, _embedder())

    def answer(self, question: str) -> Answer:
        started = time.perf_counter()
        links = Links(parse_question(checked(question)), self._index, self._matcher)
        return orchestrate(LocalTeam(links, self._documents), started)


def checked(question: str) -> str:
    question = tidy(question)
    if not any(map(str.isalnum, question)):
        raise UsageError("the question is empty; ask something, such as “How much did exports grow?”")
    if len(question) > MAX_QUESTION:
        raise UsageError(f"the question has more than {MAX_QUESTION} characters; shorten it")
    return question


class LocalTeam:
    def __init__(self, links: Links, documents: Sequence[Document]) -> None:
        self._links, self._documents = links, documents

    def allocate(self) -> list[Allocation]:
        """Each source is as likely as its best-linked fact."""
        links, index = self._links, self._links.index
        # A question for a period ranges over periods, so none of them speaks against a fact.
        ranges = "time" in links.question.kinds or "direction" in links.question.kinds
        fit = links.naming + score_all(
            {"period_clash": links.period_clash * (not ranges), "role_clash": links.role_clash}
        )
        by_origin = np.full(len(index.origins.values), -np.inf)
        np.maximum.at(by_origin, index.origins.codes, fit)
        sources = index.sources()
        best = dict.fromkeys(sources, -np.inf)
        for origin, own in zip(index.origins.values, by_origin, strict=True):
            best[origin.source] = max(best[origin.source], own)
        odds = np.exp((np.array(list(best.values())) - max(best.values(), default=0)) / ALLOCATOR_TEMPERATURE)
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

    def consult(self, modality: Modality) -> Finding[list[Candidate]]:
        candidates = search(self._links, self._links.index.origins.map(lambda origin: origin.modality == modality) > 0)
        likeliest = outcomes(self._links, candidates)[0]
        if not likeliest.candidates:
            return Finding(None, likeliest.chance, "", candidates)
        best = likeliest.candidates[0]
        return Finding(
            best.result.say(self._links.question.language), likeliest.chance, best.program.explain(), candidates
        )

    def decide(self, findings: Sequence[Finding[list[Candidate]]]) -> Answer:
        ranked = outcomes(self._links, [candidate for finding in findings for candidate in finding.support])
        answer = (answered if ranked[0].candidates else unanswerable)(self._links, ranked, self._documents)
        language = self._links.question.language
        decision = tuple(
            Alternative(
                answer=each.candidates[0].result.say(language) if each.candidates else None,
                probability=round(each.chance, 3),
            )
            for each in ranked[:ALTERNATIVES_SHOWN]
        )
        return answer.model_copy(update={"explanation": Explanation(allocation=(), experts=(), decision=decision)})


def _embedder() -> Embedder | None:
    try:
        return load_embedder()
    except EmbedderUnavailable as error:
        _warn_once(str(error))
        return None


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
