"""Enumerates the programs that a question's links allow, and turns their scores into chances."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tercet.reasoning.family_search import family_candidates
from tercet.reasoning.linking import Links
from tercet.reasoning.pair_search import pair_candidates
from tercet.reasoning.scoring import Candidate, score
from tercet.reasoning.single_search import single_candidates
from tercet.reasoning.span_search import span_candidates

SEARCHES = (single_candidates, pair_candidates, family_candidates, span_candidates)
CANDIDATES_KEPT = 40


@dataclass(frozen=True)
class Outcome:
    """One possible answer."""

    candidates: tuple[Candidate, ...]
    """Those that give it, best first, one a block. Empty for "not in this document"."""
    chance: float


def search(links: Links, allowed: NDArray[np.bool_]) -> list[Candidate]:
    """The best programs over the allowed facts, best first."""
    found = [candidate for enumerate_programs in SEARCHES for candidate in enumerate_programs(links, allowed)]
    return sorted(found, key=lambda candidate: -candidate.score)[:CANDIDATES_KEPT]


def outcomes(links: Links, candidates: Iterable[Candidate]) -> list[Outcome]:
    """Likeliest first. Candidates from different blocks that agree add up."""
    groups: list[list[Candidate]] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        same = next((group for group in groups if group[0].result.same_as(candidate.result)), None)
        if same is None:
            groups.append([candidate])
        elif all(other.program.leaves()[0].origin != candidate.program.leaves()[0].origin for other in same):
            same.append(candidate)
    scores: list[Sequence[float]] = [
        [score({"abstain": 1, **links.absence()})],
        *([c.score for c in group] for group in groups),
    ]
    highest = max(own[0] for own in scores)
    odds = [sum(math.exp(each - highest) for each in own) for own in scores]
    found = [Outcome(tuple(group), own / sum(odds)) for group, own in zip([[], *groups], odds, strict=True)]
    return sorted(found, key=lambda outcome: -outcome.chance)
