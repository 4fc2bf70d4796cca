"""The questions that a library keeps, with their answers. Each goes when a document that it draws on is removed."""

import logging
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from tercet.agents.answer.model import Answer, Consulted
from tercet.errors import TercetError
from tercet.language.text import tidy
from tercet.library.records import KeptQuestion, NotInLibrary
from tercet.library.storage.database import Store
from tercet.library.storage.store import Tables, storable

log = logging.getLogger("tercet")


class History:
    def __init__(self, store: Store) -> None:
        self._store = store

    def __len__(self) -> int:
        with self._store.reading() as tables:
            return tables.questions.count()

    def ask(self, question: str, documents: Sequence[str], answer_it: Callable[[], Answer]) -> KeptQuestion:
        """Calls `answer_it` and keeps the reply, in place of any earlier one to that question on those documents.

        The result has no `id` if it was not kept: the reply is a failure, one of its documents was removed meanwhile,
        or the library cannot be written.
        """
        # Taken first, so that a correction made while the answer is worked out leaves it outdated.
        with self._store.reading() as tables:
            stamps = tables.stamps()
            chosen = tuple(tables.entry(tables.number(name)).id for name in documents)
        answer = answer_it()
        asked = KeptQuestion(
            question=tidy(storable(question)),
            documents=chosen,
            asked=datetime.now(UTC).isoformat(timespec="seconds"),
            answer=answer,
        )
        if answer.status == "failed":
            return asked
        try:
            with self._store.writing() as tables:
                return _keep(tables, asked, stamps)
        except TercetError as error:
            log.warning("the question was not kept: %s", error)
            return asked

    def latest(self, limit: int = 50, offset: int = 0) -> list[KeptQuestion]:
        """Lists the kept questions, latest first. Their answers come without evidence, passages and explanation."""
        with self._store.reading() as tables:
            return [_with_other_documents(tables, each) for each in tables.questions.latest(limit, offset)]

    def get(self, question_id: str) -> KeptQuestion:
        """Returns a kept question with its whole answer."""
        with self._store.reading() as tables:
            if (kept := tables.questions.get(storable(question_id))) is None:
                raise NotInLibrary("that question is no longer kept; ask it again")
            return _with_other_documents(tables, kept)

    def remove(self, question_id: str) -> None:
        """Removes a question, if it is still kept."""
        with self._store.writing() as tables:
            tables.questions.delete(storable(question_id))

    def clear(self) -> None:
        with self._store.writing() as tables:
            tables.questions.clear()


def _keep(tables: Tables, asked: KeptQuestion, stamps: dict[str, str]) -> KeptQuestion:
    sources: dict[int, str] = {}
    for key in set(_documents_in(asked, tables)):
        if (number := tables.find(key)) is None:
            return asked
        sources[number] = stamps.get(tables.entry(number).id, "")
    kept = asked.model_copy(update={"id": uuid.uuid4().hex})
    # A document that is merely offered is stored by its id alone, so that removing it need not take the answer along.
    offered = (Consulted(id=each.id, name="", title="", place="", period="") for each in kept.answer.other_documents)
    answer = kept.answer.model_copy(update={"other_documents": tuple(offered)})
    tables.questions.put(kept.model_copy(update={"answer": answer}), sources)
    return kept


def _documents_in(asked: KeptQuestion, tables: Tables) -> Iterator[str]:
    """Yields the id or name of each document that the question was put to, or that its answer quotes or names."""
    answer = asked.answer
    yield from asked.documents
    yield from (each.id for each in answer.documents)
    yield from filter(None, (each.entry for each in answer.evidence))
    yield from filter(None, (each.entry for each in answer.passages))
    shares = answer.explanation.allocation if answer.explanation else ()
    said = "\n".join((answer.reason or "", *answer.caveats, *(share.document for share in shares)))
    yield from (name for _, name in tables.names() if _is_named(name, said))


def _is_named(name: str, text: str) -> bool:
    """Tells whether the text has the whole name: `q1.pdf` is not named by `2024-q1.pdf`."""
    return name in text and re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", text) is not None


def _with_other_documents(tables: Tables, kept: KeptQuestion) -> KeptQuestion:
    numbers = filter(None, (tables.find(each.id) for each in kept.answer.other_documents))
    others = tuple(tables.entry(number).in_brief() for number in numbers)
    return kept.model_copy(update={"answer": kept.answer.model_copy(update={"other_documents": others})})
