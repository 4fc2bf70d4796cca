"""Programs that compute a number: from a pair of operands, or over a group."""

from collections.abc import Iterator

import numpy as np

from tercet.programs.arithmetic import Arithmetic, CompoundGrowth, Function, Select
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.search.candidates import Linked, Operand
from tercet.reasoning.search.conditions import COMPARING
from tercet.reasoning.search.groups import Group
from tercet.reasoning.search.lookups import together
from tercet.reasoning.search.operands import GROUPS_NESTED, Pair, as_asked, constant, fact_of
from tercet.reasoning.search.scope import Found, Scope
from tercet.reasoning.search.selections import filters_of

ORDERED: dict[Operator, Function] = {
    Operator.DIFFERENCE: "difference",
    Operator.GROWTH: "growth",
    Operator.RATIO: "ratio",
    Operator.SHARE: "share",
}
UNORDERED: dict[Operator, Function] = {Operator.SUM: "sum", Operator.MEAN: "mean", Operator.PRODUCT: "product"}
SUMMARIES: dict[Operator, Function] = {
    Operator.SUM: "sum",
    Operator.MEAN: "mean",
    Operator.MEDIAN: "median",
    Operator.MODE: "mode",
}
MAX_PICKED = 6


def of_pairs(scope: Scope) -> Found:
    operators = [operator for operator in (*ORDERED, *UNORDERED, Operator.COMPOUND) if scope.allows(operator)]
    if scope.question.has("compound") and scope.question.has("rate", "percent"):
        operators = [Operator.COMPOUND]
    for at, pair in enumerate(scope.pairs if operators else ()):
        for operator in operators:
            if operator not in UNORDERED or at % 2 == 0:
                yield from ((operator, each) for each in _of_pair(scope, pair, operator))
    if scope.allows(Operator.PRODUCT):
        for operand in (*scope.numbers[:3], *scope.nested):
            for span in scope.question.quantities:
                factor = constant(span, Select(fact_of(scope.links, operand)).run())
                used = scope.links.spoken(span)
                yield Operator.PRODUCT, operand.into(Arithmetic("product", (operand.program, factor)), used)


def _of_pair(scope: Scope, pair: Pair, operator: Operator) -> Iterator[Operand]:
    if operator == Operator.COMPOUND:
        years = [
            (period.year or 0) if (period := fact_of(scope.links, each).period) else 0
            for each in (pair.first, pair.second)
        ]
        if all(years):
            yield pair.linked(CompoundGrowth(*pair.values, years[0] - years[1]))
        return
    function = ORDERED.get(operator) or UNORDERED[operator]
    for number in as_asked(scope.links, pair.linked(Arithmetic(function, pair.values))):
        # The size of a difference is the same difference the other way round.
        if not (number.traits.get("magnitude") and function != "growth"):
            yield number


def of_groups(scope: Scope) -> Found:
    links = scope.links
    for operator, function in SUMMARIES.items():
        if not scope.allows(operator):
            continue
        found = [
            _summary(group, function)
            for group in scope.numeric_groups
            if not (_is_narrowed(group) or _counts_twice(links, group))
        ]
        found += [_summary(group, function) for group in scope.derived if function == "mean"]
        found += _of_those_that_pass(scope, function)
        linked = [operand.facts[0] for operand in scope.numbers[:MAX_PICKED]]
        read = links.likeliest_read(scope.allowed & links.index.is_number, MAX_PICKED)
        leading = {frozenset(own[:count]): own[:count] for own in (read, linked) for count in range(3, len(own) + 1)}
        for picked in leading.values():
            program = Arithmetic(function, tuple(Select(links.index.facts[number]) for number in picked))
            found.append(together(links, picked, program))
        yield from ((operator, each) for number in found for each in as_asked(links, number))


def _is_narrowed(group: Group) -> bool:
    """The sum of two members that the question names is not the sum of all."""
    return (
        len(group.named) > 1
        and not group.traits.get("window")
        and len(group.named) < len(group.members)
        and not group.members[0].period
    )


def _counts_twice(links: Links, group: Group) -> bool:
    """Whether one member is part of another."""
    facts = [links.index.facts[number] for number in group.numbers]
    return not {fact.id for fact in facts}.isdisjoint(fact.whole for fact in facts)


def _of_those_that_pass(scope: Scope, function: Function) -> Iterator[Operand]:
    tests = scope.question.quantities and scope.question.has(*COMPARING)
    for group in scope.numeric_groups[:GROUPS_NESTED] if tests else ():
        for passing in filters_of(scope, group):
            if len(passing.program.chosen) > 1 and passing.traits.get("beside_cue"):
                values = tuple(member.value for member in passing.program.chosen)
                yield passing.into(Arithmetic(function, values), filtered=1)


def _summary(group: Group, function: Function) -> Operand:
    return group.linked(Arithmetic(function, tuple(member.value for member in group.members)))


def shares(scope: Scope) -> Found:
    """Of a whole that is not printed, or of several parts together."""
    if not scope.allows(Operator.SHARE):
        return
    links, groups = scope.links, scope.numeric_groups[:GROUPS_NESTED]
    for group in groups:
        total = _summary(group, "sum")
        for part in scope.numbers[:2]:
            if part.facts[0] in group.numbers and group.is_open and not _counts_twice(links, group):
                share = Arithmetic("share", (part.program, total.program))
                yield Operator.SHARE, Linked(share, part.facts, part.explains, total.traits | {"of_sum": 1})
        fact = links.index.facts[group.numbers[0]]
        whole = links.index.numbers.get((fact.origin, fact.whole))
        if not group.is_open and whole is not None and links.index.is_number[whole]:
            share = Arithmetic("share", (total.program, Select(links.index.facts[whole])))
            yield Operator.SHARE, total.into(share, np.asarray(links.explains[whole]), of_whole=1)
