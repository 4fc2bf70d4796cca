"""Finds the passages of the places that a question names: pages, numbered tables and figures, and statements."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from tercet.document import CaptionedBlock
from tercet.language.layout import numbered_in
from tercet.language.lexicon import per_language, phrase_pattern, section
from tercet.language.request import Where
from tercet.language.text import fold
from tercet.reasoning.retrieval.passages import Passage
from tercet.reasoning.retrieval.terms import words_in

Mask = NDArray[np.bool_]
"""For each passage."""
TITLE_WORTH = 4
"""In line items: what it counts for that a table is called by the statement's name."""
MOST_OF_A_TITLE = 0.35
TITLED = 0.7
MIN_WORTH, MIN_ROWS = 5, 15
MAX_PARTS = 4
NEAR = 5
"""Pages."""
NEARLY = 1
"""A later table must be worth so much more to be taken instead. The parent company's and the restated come later."""


@per_language(4096)
def _title_share(key: str, context: str) -> float:
    """Returns 1 if a heading or the caption is little more than the statement's name, and less for a mere mention."""
    parts = (fold(part) for part in context.split(" › "))
    shares = (len(found[0]) / len(part) for part in parts if (found := phrase_pattern("statements", key).search(part)))
    return min(1, max(shares, default=0) / MOST_OF_A_TITLE)


class Places:
    def __init__(self, passages: Sequence[Passage], items: Mapping[str, Sequence[str]]) -> None:
        """`items` gives each statement's usual line items, as keys of the language files' `equivalents`."""
        self._passages, self._items = passages, items
        self._statements: dict[str, Mask] = {}

    def of(self, where: Where) -> Mask | None:
        """Returns None if the documents have none of the places. The narrowest kind of place counts."""
        if where.blocks:
            mask = np.array([self._is_numbered(passage, where) for passage in self._passages], bool)
        elif where.pages:
            mask = np.array([passage.location.page in where.pages for passage in self._passages], bool)
        else:
            mask = np.any([np.zeros(len(self._passages), bool), *map(self.statement, where.statements)], axis=0)
        return mask if mask.any() else None

    def statement(self, key: str) -> Mask:
        """The rows of each document's primary statement of this kind, which its title and its line items tell."""
        if key not in self._statements:
            mask = self._statements[key] = np.zeros(len(self._passages), bool)
            for _, own in groupby(self._tables, lambda rows: id(self._passages[rows[0]].document)):
                mask[self._primary(key, list(own))] = True
        return self._statements[key]

    def wording(self, mask: Mask) -> str:
        """Returns the words of these passages, each between spaces."""
        return "".join(f" {' '.join(words_in(self._passages[at].labels))} \n" for at in np.flatnonzero(mask).tolist())

    @cached_property
    def _tables(self) -> list[list[int]]:
        rows = (at for at, passage in enumerate(self._passages) if passage.modality == "table")
        return [list(own) for _, own in groupby(rows, lambda at: id(self._passages[at].block))]

    def _primary(self, key: str, tables: list[list[int]]) -> list[int]:
        """Of the tables that are worth about the most, the first, with those that continue it."""
        firsts = [self._passages[rows[0]] for rows in tables]
        items = [self._items_in(key, rows) for rows in tables]
        # The primary statements stand together, and their summaries do not.
        others = [
            [own.location.page or 0 for own in firsts if _title_share(kind, own.context) > TITLED]
            for kind in self._items
            if kind != key
        ]
        found = []
        for at in (at for at in range(len(tables)) if items[at] or _title_share(key, firsts[at].context) > TITLED):
            run, page = self._run(tables, items, at), firsts[at].location.page
            beside = sum(any(abs(page - other) <= NEAR for other in own) for own in others) if page else 0
            held = len(set().union(*(items[each] for each in run)))
            worth = held + TITLE_WORTH * _title_share(key, firsts[at].context) + beside
            found += (
                [(worth, [row for each in run for row in tables[each]])]
                if held > 1 or len(tables[at]) >= MIN_ROWS
                else []
            )
        least = max([MIN_WORTH, *(worth - NEARLY for worth, _ in found)])
        return next((rows for worth, rows in found if worth >= least), [])

    def _run(self, tables: list[list[int]], items: list[set[str]], first: int) -> list[int]:
        """A balance sheet's liabilities often stand in a second table, and each kind of cash flow in its own."""
        run, held = [first], set(items[first])
        for at in range(first + 1, min(first + MAX_PARTS, len(tables))):
            before, own = (self._passages[row] for row in (tables[at - 1][-1], tables[at][0]))
            is_far = (own.location.page or 0) - (before.location.page or 0) > 1
            is_other = any(_title_share(kind, own.context) > TITLED for kind in self._items) and not items[first]
            if is_far or is_other or len(items[at] - held) <= len(items[at]) / 2:
                break
            run, held = [*run, at], held | items[at]
        return run

    def _items_in(self, key: str, rows: list[int]) -> set[str]:
        labels = fold("\n".join(self._passages[row].text.partition(" | ")[0] for row in rows))
        known = section("equivalents")
        return {
            item for item in self._items[key] if item in known and phrase_pattern("equivalents", item).search(labels)
        }

    @staticmethod
    def _is_numbered(passage: Passage, where: Where) -> bool:
        block = passage.block
        return isinstance(block, CaptionedBlock) and any(own in where.blocks for _, own in numbered_in(block.number))
