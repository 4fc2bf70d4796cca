"""Enumerates the well-typed programs that a question's links and likely operators allow."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from tercet.reasoning.answer_types import is_no_time, ruled_out
from tercet.reasoning.candidates import Candidate, Linked
from tercet.reasoning.linking import Links
from tercet.reasoning.operators import Operator
from tercet.reasoning.programs import IllTyped, Program
from tercet.reasoning.search import claims, companions, crossings, expansions, lookups, selections, sums
from tercet.reasoning.search.scope import Scope

REMOTE = 7.0
"""In log odds. Facts so far behind the likeliest are only looked up, not computed with."""
SEARCHES = (
    lookups.values,
    lookups.several,
    lookups.names,
    lookups.spans,
    sums.of_pairs,
    sums.of_groups,
    sums.shares,
    selections.ranks,
    companions.companions,
    selections.filters,
    selections.lists,
    claims.courses,
    claims.verdicts,
)
DECISIVE = (
    (crossings.crossings, crossings.SUPERSEDED),
    (companions.plain_companions, companions.SUPERSEDED),
    (expansions.expansions, expansions.SUPERSEDED),
)
"""Searches that fit few questions, each with the operators that are ill-typed wherever it finds a program."""


def search(links: Links, allowed: NDArray[np.bool_]) -> list[Candidate]:
    """Each rests on an allowed fact. A second operand may stand anywhere."""
    scope, found = Scope(links, allowed), []
    remote = links.scores[allowed].max() < links.scores.max() - REMOTE
    ill_typed = set(ruled_out(links.question))
    demanded: list[tuple[Operator, Linked[Program]]] = []
    for programs, superseded in () if remote else DECISIVE:
        own = [each for each in programs(scope) if each[0] not in ill_typed]
        demanded += own
        ill_typed.update(superseded if own else ())
    others = (each for programs in (SEARCHES[:1] if remote else SEARCHES) for each in programs(scope))
    for operator, linked in (*demanded, *(each for each in others if each[0] not in ill_typed)):
        candidate = Candidate(operator, linked)
        with suppress(IllTyped, OverflowError):
            found += [] if is_no_time(links.question, candidate.result) else [candidate]
    return found
