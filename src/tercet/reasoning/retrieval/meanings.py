"""How near in meaning a question's words are to those of each passage, within and across languages.

Only the embedder's word table is used. Running its layers over a long report would take a minute.
"""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from tercet.language.text import is_unspaced
from tercet.language.words.segmentation import tokens_of
from tercet.models.embedder.encoder import Embedder, Vectors
from tercet.reasoning.retrieval.keywords import Scores
from tercet.reasoning.retrieval.terms import words_in


class MeaningIndex:
    def __init__(self, texts: Sequence[str], contexts: Sequence[str], embedder: Embedder) -> None:
        numbers = {"": 0}

        @cache
        def of_word(word: str) -> list[int]:
            parts = [token.text for token in tokens_of(word)] if is_unspaced(word) else [word]
            return [numbers.setdefault(part, len(numbers)) for part in parts if part[0].isalpha()]

        @cache
        def numbered(text: str) -> list[int]:
            # The blank word opens each list, so that none is empty.
            return [0, *{number for word in words_in(text) for number in of_word(word)}]

        distinct = {context: at for at, context in enumerate(dict.fromkeys(contexts))}
        self._context_of = np.array([distinct[context] for context in contexts], np.intp)
        self._own, self._around = Bags(list(map(numbered, texts))), Bags(list(map(numbered, distinct)))
        self._embedder, self._words = embedder, embedder.cut(list(numbers))
        spread = np.bincount(self._own.words, minlength=len(numbers))
        self._rarity = np.log((len(texts) + 1) / (spread + 1)).astype(np.float32)

    @cached_property
    def _vectors(self) -> Vectors:
        """Made on first use, since they are a hundred times the size of the pieces that a stored index keeps."""
        vectors = self._embedder.vectors_of_cut(self._words)
        vectors[0] = 0
        return vectors

    def nearest(self, asked: Vectors) -> Scores:
        """For each word and passage: the best cosine in its text, that times rarity, and the best in its context."""
        planes = []
        for cosines in asked @ self._vectors.T:
            rare = (cosines - 0.25).clip(0) * self._rarity
            around = self._around.highest(cosines)[self._context_of]
            planes.append(np.stack([self._own.highest(cosines), self._own.highest(rare), around], axis=1))
        return np.array(planes, np.float32).reshape(len(asked), -1, 3)

    def covered(self, asked: Vectors) -> Scores:
        """Returns, for each passage, how far its own words are near to any of those asked, the rarer counting more."""
        best = (asked @ self._vectors.T).max(axis=0, initial=0) ** 2
        return self._own.total(best * self._rarity) / (self._own.total(self._rarity) + 2)


class Bags:
    """The words of several texts, end to end."""

    def __init__(self, words: Sequence[list[int]]) -> None:
        self.words = np.array([word for own in words for word in own], np.intp)
        self._starts = np.cumsum([0, *map(len, words[:-1])])

    def highest(self, by_word: Scores) -> Scores:
        return np.maximum.reduceat(by_word[self.words], self._starts)

    def total(self, by_word: Scores) -> Scores:
        return np.add.reduceat(by_word[self.words], self._starts)
