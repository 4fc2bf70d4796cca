"""Enumerates the well-typed programs that a question's links and likely operators allow."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from tercet.reasoning.candidates import Candidate
from tercet.reasoning.linking import Links
from tercet.reasoning.operators import Operator
from tercet.reasoning.programs import IllTyped
from tercet.reasoning.search import claims, lookups, selections, sums
from tercet.reasoning.search.scope import Scope

REMOTE = 7.0
"""In log odds. Facts so far behind the likeliest are only looked up, not computed with."""
NO_ANSWER_TO = {"asks_figure": (Operator.NAME, Operator.NAMES, Operator.PICK), "asks_name": (Operator.EXTREME,)}
"""Operators whose results are of the wrong type, where a question says outright which it wants."""
SEARCHES = (
    lookups.values,
    lookups.several,
    lookups.names,
    lookups.spans,
    sums.of_pairs,
    sums.of_groups,
    sums.shares,
    selections.ranks,
    selections.filters,
    selections.lists,
    claims.courses,
    claims.verdicts,
)


def search(links: Links, allowed: NDArray[np.bool_]) -> list[Candidate]:
    """Each rests on an allowed fact. A second operand may stand anywhere."""
    scope, found = Scope(links, allowed), []
    remote = links.scores[allowed].max() < links.scores.max() - REMOTE
    ruled_out = {
        operator for cue, operators in NO_ANSWER_TO.items() if links.question.has(cue) for operator in operators
    }
    for enumerate_programs in SEARCHES[:1] if remote else SEARCHES:
        for operator, linked in (each for each in enumerate_programs(scope) if each[0] not in ruled_out):
            candidate = Candidate(operator, linked)
            with suppress(IllTyped, OverflowError):
                _ = candidate.result
                found.append(candidate)
    return found
