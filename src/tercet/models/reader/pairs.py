"""A question and a passage as the one sequence of pieces that the reader takes, in training as in use."""

from bisect import bisect
from typing import NamedTuple

from tercet.models.embedder.tokenizer import END, START, Pieces

MAX_QUESTION, MAX_CONTEXT, MAX_TOKENS = 64, 56, 256
"""Pieces."""


class Pair(NamedTuple):
    ids: list[int]
    first: int
    """The index of the first piece of the passage's own text."""
    ends: list[int]
    """For each piece of that text: where it ends in it."""

    def piece_at(self, character: int) -> int:
        """Returns the index, among the text's pieces, of the one that holds this character."""
        return min(bisect(self.ends, character), len(self.ends) - 1)


def pair_of(pieces: Pieces, question: str, context: str, text: str) -> Pair:
    asked, around = _shortened(pieces.of(question), MAX_QUESTION), _shortened(pieces.of(context), MAX_CONTEXT)
    opening = [START, *asked, END, END, *around, END]
    own, ends = pieces.with_ends(text or "-")
    room = MAX_TOKENS - len(opening) - 1
    return Pair([*opening, *own[:room], END], len(opening), ends[:room])


def _shortened(ids: list[int], most: int) -> list[int]:
    """Keeps both ends, since a long question has its preamble or its instructions at either."""
    return ids if len(ids) <= most else [*ids[: most // 3], *ids[most // 3 - most :]]
