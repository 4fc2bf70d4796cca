"""Finds the texts of a column by their terms."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tercet.facts.cell_values import terms_in


class TermIndex(Mapping[str, set[int]]):
    """Maps each term to the positions of the texts that hold it. It keeps two arrays, and no set for each term."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._numbers: dict[str, int] = {}
        terms, counts = [], []
        for own in map(terms_in, texts):
            terms += [self._numbers.setdefault(term, len(self._numbers)) for term in own]
            counts.append(len(own))
        self._terms, self._texts = np.array(terms, np.intp), np.repeat(np.arange(len(texts)), counts)

    def __getitem__(self, term: str) -> set[int]:
        return set(self._texts[self._terms == self._numbers[term]].tolist())

    def __contains__(self, term: object) -> bool:
        return term in self._numbers

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)
