"""Answers a question from a library: find the likely entries, ask them, and say which was used."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from tercet.agents.answer import Answer, Exchange
from tercet.library.engines import engine_for
from tercet.library.finding import Finder, Found
from tercet.library.queries import Query, parse_query
from tercet.library.shelf import Opened, Shelf
from tercet.library.store import Tables
from tercet.models.llm import Settings
from tercet.reasoning.confidence import DISPUTED

MAX_ASKED = 3
WORTH_ASKING = 2.0
"""An entry that scores further below the first is not asked."""
SURE = 0.8
"""After an answer with this confidence no further entry is asked."""
NO_ANSWER = 0.15
"""What "not in this document" counts as, beside an answer's confidence."""
AS_LIKELY = 0.75
"""An entry of another place or period that scores within this may be meant as well."""
MAX_OFFERED = 12


@dataclass(frozen=True)
class Attempt:
    found: Found
    opened: Opened
    answer: Answer

    @property
    def worth(self) -> float:
        chance = self.answer.confidence if self.answer.status == "answered" else 0
        return self.found.score + log(max(chance, NO_ANSWER))


class Asker:
    def __init__(self, tables: Tables, shelf: Shelf, among: Sequence[int] | None, settings: Settings) -> None:
        self._tables, self._shelf, self._settings = tables, shelf, settings
        self._finder = Finder(tables, among)

    def answer(self, question: str, previous: Exchange | None) -> Answer:
        query = parse_query(question, self._tables)
        ranked = self._finder.rank(query)
        if not ranked:
            return Answer(status="unanswerable", reason="the library is empty; add documents with `tercet add`")
        best = max(self._attempts(question, ranked), key=lambda attempt: attempt.worth)
        answer = best.answer
        if self._settings.engine != "local":
            answer = engine_for([best.opened.document], self._settings).answer(question, previous)
        others = [self._tables.entry(each.number).in_brief() for each in _rivals(query, best.found, ranked)]
        return answer.model_copy(
            update={
                "evidence": tuple(map(best.opened.marked, answer.evidence)),
                "documents": (best.opened.entry.in_brief(),),
                "other_documents": tuple(others),
                "confidence": min(answer.confidence, DISPUTED if others else 1),
            }
        )

    def _attempts(self, question: str, ranked: Sequence[Found]) -> list[Attempt]:
        attempts: list[Attempt] = []
        for found in ranked[:MAX_ASKED]:
            if ranked[0].score - found.score <= WORTH_ASKING:
                opened = self._shelf.open(self._tables, found.number)
                attempts.append(Attempt(found, opened, opened.engine().answer(question)))
                if attempts[-1].answer.status == "answered" and attempts[-1].answer.confidence >= SURE:
                    break
        return attempts


def _rivals(query: Query, used: Found, ranked: Sequence[Found]) -> list[Found]:
    return [
        each
        for each in ranked
        if used.score - each.score < AS_LIKELY
        and (
            (not query.places and each.profile.place != used.profile.place)
            or (not query.periods and each.profile.period != used.profile.period)
        )
    ][:MAX_OFFERED]
