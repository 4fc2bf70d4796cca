"""Programs that judge: whether something rose or fell, and whether a statement holds."""

from collections.abc import Iterator

import numpy as np

from tercet.language.units import PERCENT
from tercet.programs.arithmetic import (
    AllHold,
    Arithmetic,
    Condition,
    Constant,
    Direction,
    Holds,
    IllTyped,
    IndexGrowth,
    Magnitude,
    Negation,
    Program,
)
from tercet.programs.members import IsChosen, Selection, Trend
from tercet.programs.results import Number
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.search.candidates import Linked
from tercet.reasoning.search.conditions import equality, sign_for, tests_of
from tercet.reasoning.search.operands import Pair, constant, fact_of
from tercet.reasoning.search.scope import Found, Scope
from tercet.reasoning.search.selections import GROUPS_FILTERED, filters_of, ranks_of

TESTED_FACTS = 4
TWO = Constant(Number(2, places=0))

Claims = Iterator[Linked[Program]]


def courses(scope: Scope) -> Found:
    if not scope.allows(Operator.COURSE):
        return
    # Whether a rate rose between two periods is not told by its sign in one.
    of_a_rate = scope.question.has("rate") and len(scope.question.moments) > 1
    for operand in () if of_a_rate else scope.numbers:
        neutral = fact_of(scope.links, operand).neutral
        if neutral is not None:
            yield Operator.COURSE, operand.into(Direction(IndexGrowth(operand.program) if neutral else operand.program))
    forward = (pair for pair in scope.pairs if pair.traits["later_first"] >= 0)
    for pair in (pair for pair in forward if _may_move(scope.links, pair.first.facts[0])):
        yield Operator.COURSE, pair.linked(Direction(Arithmetic("difference", pair.values)))
    for group in scope.numeric_groups:
        if len(group.members) > 2 and group.is_open and _may_move(scope.links, group.numbers[0]):
            yield Operator.COURSE, group.linked(Trend(Selection(group.members)))


def _may_move(links: Links, number: int) -> bool:
    """Whether a growth rate rose cannot be told from two levels."""
    role, unit, _, neutral, own_cues = links.index.kinds.values[links.index.kinds.codes[number]]
    is_level = role == "level" and neutral is None and unit not in ("", PERCENT)
    return not (is_level and links.question.has("rate") and "rate" not in own_cues)


def verdicts(scope: Scope) -> Found:
    if not scope.allows(Operator.VERDICT):
        return
    links = scope.links
    denials = scope.question.cues_for("not")
    for claim in (
        *_of_numbers(scope),
        *(each for pair in scope.pairs for each in _of_pair(links, pair)),
        *_of_groups(scope),
    ):
        denied = bool(denials) and claim.explains[scope.question.places(*denials)].max() < MATCHED
        yield Operator.VERDICT, claim.into(Negation(claim.program), links.spoken(*denials)) if denied else claim


def _of_numbers(scope: Scope) -> Claims:
    for operand in (*scope.numbers[:TESTED_FACTS], *scope.nested):
        fact = fact_of(scope.links, operand)
        for condition, explains, traits in tests_of(scope.links, operand.program, fact, fact.neutral):
            yield operand.into(Holds(operand.program, condition), explains, **traits)


def _of_pair(links: Links, pair: Pair) -> Claims:
    question, (first, second) = links.question, pair.values
    if not first.run().is_like(second.run()):
        return
    if question.has("equal") and pair.traits["in_order"] >= 0:
        yield pair.linked(Holds(first, Condition("=", second)), equality=1)
    for direction in links.directions:
        toward = links.toward(direction)
        claim = Holds(first, Condition(sign_for(links, direction), second))
        yield pair.linked(claim, **toward)
        for cue in question.cues_for("double"):
            doubled = Holds(Arithmetic("ratio", pair.values), Condition("≥" if direction > 0 else "<", TWO))
            yield pair.linked(doubled, links.spoken(cue), **toward)
        if question.quantities and not pair.traits.get("nested"):
            yield from (each.noting(**toward) for each in _with_figures(links, pair, claim))


def _with_figures(links: Links, pair: Pair, claim: Holds) -> Claims:
    """ "Rose from 5 to 7" and "rose by 2" claim their figures too."""
    question, spans = links.question, links.question.quantities[-2:]
    facts = [fact_of(links, operand) for operand in (pair.first, pair.second)]
    if len(spans) == 2:
        ordered = spans if pair.traits["in_order"] >= 0 else spans[::-1]
        checks = [
            Holds(value, equality(constant(span, value.run()), fact))
            for value, span, fact in zip(pair.values, ordered, facts, strict=True)
        ]
        used = links.spoken(*spans)
        yield pair.linked(AllHold((claim, *checks)), used, claims_values=1)
    span = spans[-1]
    relative = span.quantity.unit == "%" and pair.values[0].run().unit != "%"
    change = Magnitude(Arithmetic("growth" if relative else "difference", pair.values))
    try:
        bound = constant(span, change.run())
    except IllTyped:
        return
    used = links.spoken(span)
    yield pair.linked(AllHold((claim, Holds(change, equality(bound, facts[0])))), used, claims_change=1, equality=1)
    for cue in question.cues_for("more", "less")[-1:]:
        size = Holds(change, Condition(">" if cue.key == "more" else "<", bound))
        yield pair.linked(AllHold((claim, size)), used, claims_change=1)


def _of_groups(scope: Scope) -> Claims:
    links = scope.links
    for group in (*scope.numeric_groups[:GROUPS_FILTERED], *scope.derived):
        for at in group.named[:1]:
            naming = np.maximum(links.explains[group.numbers[at]], links.given.valued[group.numbers[at]])
            for rank in ranks_of(links, group):
                traits = {"ranks_named": 1, "chosen_named": 0, "chosen_first": 0, "name_asked": 0}
                linked = group.linked(IsChosen(rank.program, group.members[at]), naming, at)
                yield Linked(linked.program, linked.facts, np.maximum(naming, rank.explains), rank.traits | traits)
        for passing in filters_of(scope, group):
            yield passing.into(IsChosen(passing.program, "every"), of_every=1)
            yield passing.into(IsChosen(passing.program, "any"), of_any=1)
