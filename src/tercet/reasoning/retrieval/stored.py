"""Takes a retriever from the cache, so that a long document is cut into passages and indexed only once."""

from collections.abc import Sequence

from tercet.document import Document
from tercet.facts.index_cache import IndexKind
from tercet.language.lexicon import in_language
from tercet.models.embedder.encoder import Embedder
from tercet.reasoning.retrieval.keywords import KeywordIndex, Postings
from tercet.reasoning.retrieval.meanings import Bags, MeaningIndex
from tercet.reasoning.retrieval.retriever import Retriever

_OF_PASSAGES = IndexKind(Retriever, (KeywordIndex, Postings, MeaningIndex, Bags), lambda own: len(own.passages))


def retriever_of(documents: Sequence[Document], embedder: Embedder | None, languages: Sequence[str]) -> Retriever:
    with in_language(*languages):
        return _OF_PASSAGES.load_or_build(documents, lambda: Retriever(documents, embedder, languages), tool=embedder)
