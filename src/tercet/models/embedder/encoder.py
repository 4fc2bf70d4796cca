"""The multilingual embedder, which tells that words in different wordings or languages mean the same."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet import progress, storage
from tercet.errors import TercetError
from tercet.models.embedder.session import HUB_REMEDY, Session, cause_of
from tercet.models.embedder.spec import FOLDER, GRAPH, MAX_TOKENS, MODEL, WIDTH
from tercet.models.embedder.tokenizer import END, SPACE, START

BATCH_TOKENS = 1024
WORDS_REMEMBERED = 10_000

Vectors = NDArray[np.float32]


class CutWords(NamedTuple):
    """The pieces of several words, end to end, and where each word starts."""

    pieces: NDArray[np.intp]
    starts: NDArray[np.intp]


class EmbedderUnavailable(TercetError):
    pass


class Embedder:
    def __init__(self, folder: Path) -> None:
        self._session = Session(folder, GRAPH)
        self._pieces = self._session.pieces
        self._remembered: dict[str, Vectors] = {}

    def embed_words(self, words: Sequence[str]) -> Vectors:
        """Embeds words as `embed` does, and remembers each, since questions have most of their words in common.

        A batch is quantised as a whole, so each goes alone, or an answer would depend on the questions before it.
        """
        if len(self._remembered) > WORDS_REMEMBERED:
            self._remembered = {}
        known = self._remembered
        known |= {word: self.embed([word])[0] for word in set(words) if word not in known}
        return np.array([known[word] for word in words])

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Returns one vector of length 1 for each text."""
        tokens = [[START, *self._pieces.of(text)[: MAX_TOKENS - 2], END] for text in texts]
        by_length: dict[int, list[int]] = {}
        for index, ids in enumerate(tokens):
            by_length.setdefault(len(ids), []).append(index)
        # Texts of one length share a batch, so there is no padding to mask.
        batches = [
            indexes[start : start + BATCH_TOKENS // length]
            for length, indexes in by_length.items()
            for start in range(0, len(indexes), BATCH_TOKENS // length)
        ]
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for batch in progress.track("Indexing words", batches) if len(texts) > BATCH_TOKENS else batches:
            vectors[batch] = self._encode(np.array([tokens[index] for index in batch])).mean(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def word_vectors(self, words: Sequence[str]) -> Vectors:
        """Returns a rough vector of length 1 for each word, from the word table alone, which takes no time."""
        return self.vectors_of_cut(self.cut(words))

    def cut(self, words: Sequence[str]) -> CutWords:
        pieces = [self.pieces(word) or [SPACE] for word in words]
        return CutWords(np.array([piece for own in pieces for piece in own]), np.cumsum([0, *map(len, pieces[:-1])]))

    def vectors_of_cut(self, words: CutWords) -> Vectors:
        """As `word_vectors`, for words that are cut already."""
        vectors = np.add.reduceat(self._session.words(words.pieces), words.starts)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    def in_context(self, words: Sequence[str]) -> Vectors:
        """Returns a vector for each word in the context of the others.

        Words past the model's length limit get zeros.
        """
        pieces = [self.pieces(word) for word in words]
        ids = np.array([[START, *[piece for own in pieces for piece in own][: MAX_TOKENS - 2], END]])
        owners = np.repeat(np.arange(len(words)), [len(own) for own in pieces])[: MAX_TOKENS - 2]
        vectors = np.zeros((len(words), WIDTH), np.float32)
        np.add.at(vectors, owners, self._encode(ids)[0, 1:-1])
        vectors /= np.bincount(owners, minlength=len(words)).clip(1)[:, None]
        return vectors

    def pieces(self, word: str) -> list[int]:
        # Cutting a word alone adds a space, which Chinese does not have.
        return [piece for piece in self._pieces.of(word) if piece != SPACE]

    def _encode(self, ids: NDArray[np.intp]) -> Vectors:
        return np.asarray(self._session.run(ids)[0])


def load_embedder() -> Embedder:
    """Loads the embedder, which is downloaded and converted on first use."""
    loaded = _load(storage.models_folder() / FOLDER)
    if isinstance(loaded, str):
        raise EmbedderUnavailable(loaded)
    return loaded


@cache
def _load(folder: Path) -> Embedder | str:
    """A failure is remembered too, or every question would wait for the network."""
    remedy = HUB_REMEDY
    try:
        if not folder.is_dir():
            from tercet.models.embedder.install import install

            install(MODEL, folder, _keep_graph)
        remedy = f"delete {folder} to fetch it again"
        return Embedder(folder)
    except Exception as error:  # The hub client, the disk and onnxruntime share no narrower class.
        return f"the embedder is not available ({cause_of(error)}), so ask in the document's own words; {remedy}"


def _keep_graph(tensors: Any, folder: Path) -> None:
    from tercet.models.embedder.graph import Graph

    graph = Graph(tensors.get_tensor, epsilon=1e-12)
    (folder / GRAPH).write_bytes(graph.model(graph.encoded(slice(MAX_TOKENS))).SerializeToString())
