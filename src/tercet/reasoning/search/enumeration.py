"""Runs each kind of search over the linked facts, and keeps the programs that are well typed."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from tercet.programs.arithmetic import IllTyped, Program
from tercet.reasoning.linking.answer_types import is_no_time, ruled_out
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.search import (
    abbreviations,
    arithmetic,
    lookup_by_rank,
    lookup_by_value,
    lookups,
    selections,
    series_comparison,
    verdicts,
)
from tercet.reasoning.search.candidates import Candidate, Linked
from tercet.reasoning.search.scope import Scope

REMOTE = 7.0
"""In log odds. Facts so far behind the likeliest are only looked up, not computed with."""
SEARCHES = (
    lookups.values,
    lookups.several,
    lookups.names,
    lookups.spans,
    arithmetic.of_pairs,
    arithmetic.of_groups,
    arithmetic.shares,
    selections.ranks,
    lookup_by_rank.companions,
    lookup_by_value.picked_by_value,
    selections.filters,
    selections.lists,
    verdicts.courses,
    verdicts.verdicts,
)
DECISIVE = (
    (series_comparison.crossings, series_comparison.SUPERSEDED),
    (lookup_by_rank.plain_companions, lookup_by_rank.SUPERSEDED),
    (abbreviations.expansions, abbreviations.SUPERSEDED),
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
    others = (
        each for programs in ((lookups.values, lookups.spans) if remote else SEARCHES) for each in programs(scope)
    )
    for operator, linked in (*demanded, *(each for each in others if each[0] not in ill_typed)):
        candidate = Candidate(operator, linked)
        with suppress(IllTyped, OverflowError):
            found += [] if is_no_time(links.question, candidate.result) else [candidate]
    return found
