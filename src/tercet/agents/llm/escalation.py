"""Asks the local engine first, and a model only where that is unsure."""

from collections.abc import Sequence

from tercet.agents.answer.citing import unread_caveats
from tercet.agents.answer.model import Alternative, Answer, Exchange
from tercet.agents.local import LocalEngine, checked, reasoning
from tercet.agents.orchestration import Engine
from tercet.document import Document
from tercet.language.question import parse_question
from tercet.models.llm import Usage

ELLIPSIS = 0.75
"""A question with fewer words than this share of the one before may have left some to be understood."""
MIN_WORDS = 4


def needs_model(local: Answer, documents: Sequence[Document], below: float) -> bool:
    """Tells whether the local engine's answer is too unsure to stand."""
    # "Not in this document" is not certain while the document has a picture that only a model can read.
    may_be_unread = local.status == "unanswerable" and bool(unread_caveats(documents)) and below > 0
    return local.confidence < below or may_be_unread


class EscalatingEngine:
    def __init__(self, documents: Sequence[Document], local: LocalEngine, model: Engine, below: float) -> None:
        self._documents, self._local, self._model, self._below = documents, local, model, below
        self._language = documents[0].language

    def answer(self, question: str, previous: Exchange | None = None) -> Answer:
        if previous and self._may_lean_on(previous.question, checked(question)):
            return self._model.answer(question, previous)
        own = self._local.answer(question)
        if not needs_model(own, self._documents, self._below):
            return own.model_copy(update={"usage": Usage()})
        answer = self._model.answer(question, previous)
        changes: dict[str, object] = {"seconds": round(own.seconds + answer.seconds, 4)}
        if answer.status == "failed" and own.answer:
            changes["alternatives"] = (Alternative(answer=own.answer, probability=own.confidence),)
        return answer.model_copy(update=changes)

    def _may_lean_on(self, earlier: str, question: str) -> bool:
        """The local engine has no memory, and would take "and exports?" for a whole question."""
        with reasoning:
            before, now = (parse_question(text, self._language) for text in (earlier, question))
        is_short = len(now.words) < max(MIN_WORDS, ELLIPSIS * len(before.words))
        return is_short or bool(before.periods and not now.periods)
