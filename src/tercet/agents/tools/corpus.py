"""The documents that the tools work on: those that were given, or those of a library."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Protocol

from tercet.agents.local import LocalEngine
from tercet.agents.tools.pages.excerpts import Hit
from tercet.agents.tools.pages.paged import PagedDocument
from tercet.document import Document
from tercet.errors import ReadError, UsageError
from tercet.language.lexicon import in_language
from tercet.language.question import parse_question
from tercet.readers.fetch.source import open_source

HITS = 40


class Corpus(Protocol):
    """Its methods are called with the `reasoning` lock held."""

    @property
    def opened(self) -> Sequence[PagedDocument]:
        """The documents that have been opened so far."""

    @property
    def digests(self) -> set[str | None]:
        """The SHA-256 of each file of which anything was given out. A model's replies are cached under these."""

    def __len__(self) -> int: ...

    def open(self, name: str) -> PagedDocument:
        """Finds a document by its tag or its name, or raises `UsageError`. A lone document needs no name."""

    def listing(self, offset: int) -> Iterator[str]:
        """Yields a line for each document from this one on, with its tag."""

    def search(self, query: str, within: PagedDocument | None) -> list[Hit]:
        """Returns the passages that fit the query, best first."""


class GivenDocuments:
    def __init__(self, documents: Sequence[Document], local: LocalEngine) -> None:
        self.opened, self.digests = paged(documents), {document.sha256 for document in documents}
        self._all, self._each = local, dict[PagedDocument, LocalEngine]()

    def __len__(self) -> int:
        return len(self.opened)

    def open(self, name: str) -> PagedDocument:
        for each in self.opened:
            if len(self) == 1 or name in (each.tag, each.document.source):
                return each
        raise UsageError(f"name the document, from d1 to d{len(self)}")

    def listing(self, offset: int) -> Iterator[str]:
        return (each.label for each in self.opened[offset:])

    def search(self, query: str, within: PagedDocument | None) -> list[Hit]:
        if within is None or len(self) == 1:
            return hits_of(self._all, query, self.opened)
        if within not in self._each:
            self._each[within] = LocalEngine([within.document])
        return hits_of(self._each[within], query, [within])


def paged(documents: Sequence[Document]) -> list[PagedDocument]:
    return [
        PagedDocument(document, f"d{number}" * (len(documents) > 1), partial(_file_of, document))
        for number, document in enumerate(documents, 1)
    ]


def hits_of(engine: LocalEngine, query: str, documents: Sequence[PagedDocument]) -> list[Hit]:
    """Searches with the retriever of an engine that was made for these documents."""
    reasoner = engine.focused_on(query).reasoner
    by_source = {each.document.source: each for each in documents}
    with in_language(*reasoner.languages):
        passages = reasoner.retriever.best(parse_question(query, reasoner.languages[0]), HITS, only_related=True)
    return [Hit(by_source[passage.document.source], passage.id) for passage in passages]


def _file_of(document: Document) -> bytes | None:
    """None if the file is gone, or is no longer the one that was read."""
    try:
        data = open_source(document.source).data
    except ReadError:
        return None
    return data if hashlib.sha256(data).hexdigest() == document.sha256 else None
