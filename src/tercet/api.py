"""`tercet.read`, `tercet.ask` and `tercet.check`."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TextIO

from tercet.agents.answer.model import Answer, Exchange
from tercet.agents.answer.withholding import withhold_if_unsure
from tercet.document import Document
from tercet.errors import UsageError
from tercet.models.llm import load_settings
from tercet.runtime.engines import check_engine, engine_for
from tercet.runtime.read_cache import read_document

if TYPE_CHECKING:
    from tercet.factcheck.model import CheckedClaim

Source = str | os.PathLike[str] | Document


def read(source: str | os.PathLike[str]) -> Document:
    """Read a file or an http(s) URL. A second read of the same content comes from the cache.

    Raises `ReadError` if it cannot be read. Parts that could not be read are named in `Document.warnings`.
    """
    return read_document(os.fspath(source))


def ask(question: str, *sources: Source, previous: str | None = None, **settings: Any) -> Answer:
    """Answer a question from one or more documents, each a path, a URL or the result of `read`.

    `previous` is the question before, from which a follow-up such as "and in 2023?" takes the rest.
    The settings are the command's options: `model="ollama:qwen3:8b"`, `engine="aed"`, `config="models.toml"`.
    An answer below `min_confidence`, by default 0.5, has the status `unanswerable` and stands in `guess`.
    Raises `ReadError` for a source that cannot be read, and `UsageError` for an empty question, no source or a wrong
    setting. If a model fails, the answer has the status `failed`.
    """
    from tercet.agents.local import checked

    question, chosen = checked(question), load_settings(**settings)
    check_engine(chosen)
    before = Exchange(question=checked(previous), answer=None) if previous else None
    return withhold_if_unsure(engine_for(_documents(sources), chosen).answer(question, before), chosen.min_confidence)


def check(draft: Source | TextIO, *sources: Source, **settings: Any) -> "list[CheckedClaim]":
    """Check each sentence of a draft that has a figure against one or more documents.

    The draft is a path, a URL, the result of `read`, or text in a stream such as `io.StringIO`. The sources, settings
    and errors are those of `ask`, but a model's failure raises `TercetError`.
    """
    from tercet.factcheck.draft.claims import claims_in, read_draft
    from tercet.factcheck.judges import check_claims, of_documents

    chosen = load_settings(**settings)
    check_engine(chosen)
    document = read_draft(draft)
    return list(check_claims(claims_in(document), of_documents(document, _documents(sources)), chosen))


def _documents(sources: Sequence[Source]) -> list[Document]:
    if not sources:
        raise UsageError("no document was given; name a file or a URL after the question or the draft")
    return [source if isinstance(source, Document) else read(source) for source in sources]
