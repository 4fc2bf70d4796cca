"""BM25 over passages, in which a passage's headings and caption count for less than its own words."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tercet.reasoning.retrieval.terms import terms_of

Scores = NDArray[np.float32]
SATURATION, LENGTH_WEIGHT = 0.7, 0.4
"""BM25's k1 and b."""
CONTEXT_WEIGHT = 0.45


class KeywordIndex:
    def __init__(self, texts: Sequence[str], contexts: Sequence[str]) -> None:
        numbers: dict[str, int] = {}

        @cache
        def numbered(text: str) -> list[int]:
            return [numbers.setdefault(term, len(numbers)) for term in terms_of(text)]

        own, around = list(map(numbered, texts)), list(map(numbered, contexts))
        self._numbers = numbers
        self.lengths = np.array([len(terms) for terms in own], np.float32)
        relative = self.lengths * len(own) / (self.lengths.sum() + 1)
        self._norms = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative)
        self._own, self._around = Postings(own, len(numbers)), Postings(around, len(numbers))

    def holds(self, text: str) -> bool:
        """Whether each of the text's terms stands somewhere."""
        terms = terms_of(text)
        return bool(terms) and all(term in self._numbers for term in terms)

    def held(self, phrases: Sequence[Sequence[str]]) -> Scores:
        """For each phrase and passage: the share of its terms that stand in the passage's own text."""
        shares = np.zeros((len(phrases), len(self.lengths)), np.float32)
        for share, terms in zip(shares, phrases, strict=True):
            for number in (self._numbers[term] for term in terms if term in self._numbers):
                share += self._own.counts(number).clip(max=1) / len(terms)
        return shares

    def scores(self, terms: Sequence[str]) -> Scores:
        """Scores each passage for a word or a phrase, which counts as its rarest term where all its terms stand."""
        share, rarity = np.zeros(len(self.lengths), np.float32), 0.0
        for number in (self._numbers[term] for term in terms if term in self._numbers):
            counts = self._own.counts(number) + CONTEXT_WEIGHT * self._around.counts(number).clip(max=1)
            spread = float(counts.clip(max=1).sum())
            share += counts * (1 + SATURATION) / (counts + self._norms)
            rarity = max(rarity, float(np.log(1 + (len(counts) - spread + 0.5) / (spread + 0.5))))
        share /= max(len(terms), 1)
        return rarity * (share if len(terms) < 2 else share * share.clip(max=1))


class Postings:
    """For each term, the passages that hold it."""

    def __init__(self, terms: Sequence[list[int]], term_count: int) -> None:
        self._size = len(terms)
        flat = np.array([term for own in terms for term in own], np.intp)
        owners = np.repeat(np.arange(len(terms)), [len(own) for own in terms])
        order = np.argsort(flat, kind="stable")
        self._owners, self._starts = owners[order], np.searchsorted(flat[order], np.arange(term_count + 1))

    def counts(self, term: int) -> Scores:
        owners = self._owners[self._starts[term] : self._starts[term + 1]]
        return np.bincount(owners, minlength=self._size).astype(np.float32)
