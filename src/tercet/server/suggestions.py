"""Suggests questions. Each is written from a document's own figures, asked, and kept only if answered correctly."""

import threading
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple, get_args

from tercet.agents.answer.model import Answer
from tercet.agents.local import reasoning
from tercet.bench.questions import PlainWording, QuestionWriter
from tercet.document import Chart, Document, Table, Value
from tercet.facts.excerpts import excerpted
from tercet.facts.fact import Fact, Modality
from tercet.facts.from_document import BlockFacts
from tercet.facts.index import FactIndex
from tercet.language.definitions.files import language
from tercet.language.lexicon import in_language
from tercet.library.library import Library
from tercet.library.records import Entry
from tercet.models.llm import Settings
from tercet.reasoning.linking.intent import Operator

WANTED, MAX_ASKED, DRAFTED = 5, 16, 40
SURE = 0.6
MAX_FACTS = 500
"""Of each modality: questions are written about a long document's first figures."""
LATEST_DOCUMENTS = 3
KEPT = 256


class Suggestion(Value):
    question: str
    modality: Modality


class Draft(NamedTuple):
    question: str
    answer: str
    operator: Operator
    leaves: tuple[Fact, ...]

    @property
    def traits(self) -> tuple[object, ...]:
        origin = self.leaves[0].origin
        return origin.document, origin.modality, origin.source, self.operator

    def is_met_by(self, answer: Answer) -> bool:
        is_own = any(each.document == self.leaves[0].origin.document for each in answer.evidence)
        return answer.answer == self.answer and answer.confidence >= SURE and is_own


class Suggester:
    """Makes suggestions with the local engine whatever the server's is, so that they cost no request to a model."""

    def __init__(self, library: Library) -> None:
        self._library, self._lock = library, threading.Lock()
        self._kept = lru_cache(KEPT)(self._checked)

    def suggest(self, document: str | None) -> list[Suggestion]:
        """Suggests questions on one document or, given None, on the library as a whole."""
        total = None if document else len(self._library)
        offset = max(0, (total or 0) - LATEST_DOCUMENTS)
        entries = [self._library.entry(document)] if document else self._library.entries(LATEST_DOCUMENTS, offset)
        with self._lock:
            return self._kept(tuple(entries), total)

    def _checked(self, entries: Sequence[Entry], total: int | None) -> list[Suggestion]:
        drafts = [draft for entry in entries for draft in _drafts(self._library.document(entry.id))]
        among = [entries[0].id] if total is None else []
        found, used = list[Suggestion](), Counter[object]()
        for _ in range(min(MAX_ASKED, len(drafts))):
            # The least like those before it, and of those the shortest.
            draft = min(drafts, key=lambda each: (sum(used[trait] for trait in each.traits), len(each.question)))
            drafts.remove(draft)
            answer = self._library.ask(draft.question, among, settings=Settings())
            is_met = draft.is_met_by(answer)
            used.update(draft.traits * (1 + is_met))
            if is_met and answer.modality and all(each.question != draft.question for each in found):
                found.append(Suggestion(question=draft.question, modality=answer.modality))
            if len(found) == WANTED:
                break
        return found


def _first_facts(document: Document) -> list[Fact]:
    """Makes only the facts that are needed, since the user's own questions wait meanwhile."""
    blocks = BlockFacts(document)
    found: dict[Modality, list[Fact]] = {modality: [] for modality in get_args(Modality)}
    for block_id, setting in blocks.settings.items():
        block = setting.block
        modality: Modality = "table" if isinstance(block, Table) else "chart" if isinstance(block, Chart) else "text"
        if len(found[modality]) < MAX_FACTS:
            for fact in blocks.of(block_id):
                found[fact.origin.modality].append(fact)
    return [fact for facts in found.values() for fact in facts[:MAX_FACTS]]


def _drafts(document: Document) -> list[Draft]:
    code = language(document.language).code
    with reasoning, in_language(document.language):
        if not (facts := _first_facts(excerpted(document))):
            return []
        written = QuestionWriter(PlainWording(FactIndex(facts), code, Random(0), document)).write(DRAFTED)
        return [
            Draft(each.question, each.program.run().say(code), each.operator, each.program.leaves())
            for each in written
            if each.program
        ]
