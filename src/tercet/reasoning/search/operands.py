"""The numbers that a question may compute with: facts, values picked from a group, and pairs of those."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from tercet.facts.fact import Fact
from tercet.facts.index import Floats
from tercet.language.numbers import QuantitySpan, decimals
from tercet.language.relative_periods import YEAR, length_of
from tercet.language.units import parse_unit
from tercet.programs.arithmetic import (
    Arithmetic,
    Constant,
    Function,
    IllTyped,
    Magnitude,
    Numeric,
    Program,
    Rescale,
    Select,
)
from tercet.programs.members import AtPosition, Rank, Selection, ValueAt
from tercet.programs.results import Number
from tercet.reasoning.linking.links import Links
from tercet.reasoning.search.candidates import Linked, Operand, Other, Traits
from tercet.reasoning.search.groups import ENDS, SUPERLATIVES, Group, mention, numeral_beside, order_traits

SPELT_OUT = 1000
"""From here, a number with a unit and no scale word means what it says: $8,000."""
GROUPS_NESTED = 5
OPERANDS_READ = 4
PLAIN_PAIRS, NESTED_PAIRS = 9, 9
SUMMARIES: dict[str, Function] = {"sum": "sum", "altogether": "sum", "mean": "mean", "median": "median", "mode": "mode"}


@dataclass(frozen=True)
class Pair:
    first: Operand
    second: Operand
    traits: Traits

    @property
    def values(self) -> tuple[Numeric, Numeric]:
        return self.first.program, self.second.program

    def linked(self, program: Other, explains: Floats | float = 0.0, **traits: float) -> Linked[Other]:
        explained = np.maximum(np.maximum(self.first.explains, self.second.explains), explains)
        return Linked(program, [self.first.facts[0], self.second.facts[0]], explained, self.traits | traits)


def plain(links: Links, number: int) -> Operand:
    return Linked(Select(links.index.facts[number]), [number], links.explains[number])


def positions(links: Links, group: Group) -> Iterator[Linked[Selection]]:
    """The members that words such as "rightmost" and "third" point to."""
    question, spent = links.question, set()
    for cue in question.cues_for(*SUPERLATIVES, *ENDS, "middle"):
        ordinal = numeral_beside(links, cue, ordinal=True)
        spent.add(ordinal)
        if cue.key not in SUPERLATIVES:
            step = ordinal.value if ordinal else 1
            at = len(group.members) // 2 if cue.key == "middle" else step - 1 if ENDS[cue.key] > 0 else -step
            used = links.spoken(cue, ordinal)
            yield group.linked(AtPosition(group.members, at), used, lead=at, positioned=1)
    for numeral in question.numerals:
        if numeral.is_ordinal and numeral not in spent:
            program, used = AtPosition(group.members, numeral.value - 1), links.spoken(numeral)
            yield group.linked(program, used, lead=numeral.value - 1, positioned=1)


def nested_operands(links: Links, groups: Sequence[Group]) -> list[Operand]:
    """One for each cue, such as "lowest" or "median", and each group that it may speak of."""
    found = []
    for group in groups[:GROUPS_NESTED]:
        for operand in _of_group(links, group):
            with suppress(IllTyped):
                operand.program.run()
                found.append(operand.noting(nested=1, cue_distance=_distance(links, operand, group)))
    return found


def _of_group(links: Links, group: Group) -> Iterator[Operand]:
    question, members = links.question, group.members
    for cue in question.cues_for(*SUMMARIES):
        summary = Arithmetic(SUMMARIES[cue.key], tuple(member.value for member in members))
        yield group.linked(summary, links.spoken(cue))
    if not group.is_open:
        return
    for cue in question.cues_for(*SUPERLATIVES, "range"):
        ordinal = numeral_beside(links, cue, ordinal=True)
        used = links.spoken(cue, ordinal)
        for sign in (1, -1) if cue.key == "range" else (SUPERLATIVES[cue.key],):
            yield group.linked(ValueAt(Rank(members, sign > 0, ordinal.value if ordinal else 1)), used)
    yield from (each.into(ValueAt(each.program)) for each in positions(links, group))


def _distance(links: Links, operand: Operand, group: Group) -> float:
    """From the cue to the words that tell its group from the others."""
    cue_at, cue_mass = mention(links, operand.explains, group.explains)
    group_at, mass = mention(links, group.explains, links.explains.mean(axis=0))
    return float(np.clip((group_at - cue_at) / 5, -2, 2)) if cue_mass and mass else 0.0


def pairs_of(links: Links, numbers: list[Operand], nested: list[Operand], groups: Sequence[Group]) -> list[Pair]:
    """In both orders."""
    known = {operand.facts[0]: operand for operand in numbers}
    anywhere = [n for n in links.best(links.index.is_number, 4) if n not in known] if numbers else []
    couples = {*combinations(known, 2), *product([*known][:2], anywhere), *_partners(links, [*known][:3], groups)}
    operands = {number: known.get(number) or plain(links, number) for couple in couples for number in couple}
    ordered = sorted({(min(couple), max(couple)) for couple in couples})
    simple = _likeliest(links, [(operands[a], operands[b]) for a, b in ordered], PLAIN_PAIRS)
    taken = {(a.facts[0], b.facts[0]) for a, b in simple}
    read = sorted(links.likeliest_read(links.index.is_number, OPERANDS_READ))
    by_reader = [
        (a, b) for a, b in combinations(read, 2) if (a, b) not in taken and not known.keys().isdisjoint((a, b))
    ]
    simple += [(plain(links, a), plain(links, b)) for a, b in by_reader]
    computed = [*nested, *_differences(links, simple[:3])]
    mixed = [*combinations(computed, 2), *product(computed, numbers[:5])]
    mixed = [(a, b) for a, b in mixed if a.program != b.program and _apart(links, a, b)]
    both = [*simple, *_likeliest(links, mixed, NESTED_PAIRS)]
    return [_pair(links, *couple[::sign]) for couple in both for sign in (1, -1)]


def _partners(links: Links, numbers: Sequence[int], groups: Sequence[Group]) -> Iterator[tuple[int, int]]:
    """What a fact is set against without being named: its whole, the period or year before, its best sibling."""
    index = links.index
    for number in numbers:
        fact = index.facts[number]
        if (whole := index.numbers.get((fact.origin, fact.whole))) is not None and index.is_number[whole]:
            yield number, whole
        for family in (index.families[each] for each in index.families_of[number]):
            others = family.members[family.members != number]
            yield number, int(others[links.scores[others].argmax()])
            if family.kind == "period" and (at := int((family.members == number).argmax())):
                yield number, int(family.members[at - 1])
                earlier = family.members[:at].tolist()
                yield from ((number, other) for other in earlier if _months_apart(fact, index.facts[other]) == YEAR)
    for group in groups[:GROUPS_NESTED]:
        if group.traits.get("window") or len(group.numbers) == 2:
            yield int(group.numbers[0]), int(group.numbers[-1])


def _months_apart(a: Fact, b: Fact) -> int | None:
    if not (a.period and b.period):
        return None
    return abs(YEAR * ((a.period.year or 0) - (b.period.year or 0)) + (a.period.month or 0) - (b.period.month or 0))


def _is_on_the_baseline(links: Links, a: Fact, b: Fact) -> float:
    """1 if the two lie as far apart as "year on year" or "on the quarter before" says, and -1 if not."""
    question, apart = links.question, _months_apart(a, b)
    if question.has("over_year") == question.has("over_month") or not a.period:
        return 0
    return 1 if apart == (YEAR if question.has("over_year") else length_of(a.period)) else -1


def _differences(links: Links, couples: Sequence[tuple[Operand, Operand]]) -> Iterator[Operand]:
    """For "is the gap between A and B larger than C?"."""
    for cue in links.question.cues_for("difference") if links.question.has("than") else ():
        for a, b in couples:
            gap = Magnitude(Arithmetic("difference", (a.program, b.program)))
            used = np.max([a.explains, b.explains, links.spoken(cue)], axis=0)
            with suppress(IllTyped):
                gap.run()
                yield Linked(gap, [*a.facts, *b.facts], used, {"nested": 1, "named": 1})


def _apart(links: Links, a: Operand, b: Operand) -> bool:
    """Whether each has a word of its own."""
    lead = a.explains - b.explains
    if len(a.facts) > 1 < len(b.facts) and set(a.facts) != set(b.facts):
        # Two values are picked from different groups only if more than their cues tells the groups apart.
        both_open = not any(each.traits.get(name) for each in (a, b) for name in ("named", "leading", "at_end"))
        lead = lead * (links.given.tokens[0, :, 0] > 0) if both_open else lead
    return bool(lead.max() > 0.3 and lead.min() < -0.3) or links.question.has("range")


def _likeliest(links: Links, couples: list[tuple[Operand, Operand]], count: int) -> list[tuple[Operand, Operand]]:
    index, cued = links.index, links.given.tokens[0, :, 0] == 0

    def fit(couple: tuple[Operand, Operand]) -> float:
        a, b = couple
        explained = np.maximum(a.explains, b.explains)
        related = not set(index.families_of[a.facts[0]]).isdisjoint(index.families_of[b.facts[0]])
        own = sum(float(links.scores[each.facts[:50]].max()) for each in couple)
        uses = (
            float((explained == 1) @ cued.astype(float)) - sum(abs(o.traits.get("cue_distance", 0)) for o in couple) / 2
        )
        return 2 * float(links.weights @ explained) + own / 2 + 2 * related + 2 * uses - 3 * _interleaved(a, b)

    return sorted(couples, key=fit, reverse=True)[:count]


def _interleaved(a: Operand, b: Operand) -> bool:
    """Whether the words of one stand on both sides of the other's."""
    lead = a.explains - b.explains
    return int(np.count_nonzero(np.diff(np.sign(lead[np.abs(lead) > 0.4])))) > 1


def _pair(links: Links, first: Operand, second: Operand) -> Pair:
    index, numbers = links.index, (first.facts[0], second.facts[0])
    a, b = (index.facts[number] for number in numbers)
    together = a.origin == b.origin and a.place is not None and b.place is not None
    units = [operand.program.run().unit for operand in (first, second)]
    traits = {name: max(first.traits.get(name, 0), second.traits.get(name, 0)) for name in first.traits | second.traits}
    traits |= order_traits(links, (first.explains, a), (second.explains, b)) | {
        "pair": 1,
        "both_nested": first.traits.get("nested", 0) * second.traits.get("nested", 0),
        "cue_distance": sum(abs(each.traits.get("cue_distance", 0)) for each in (first, second)) / 2,
        "same_group": len(first.facts) > 1 and set(first.facts) == set(second.facts),
        "overlapping": len(first.facts) != len(second.facts) and not set(first.facts).isdisjoint(second.facts),
        "same_block": a.origin == b.origin,
        "same_row": together and a.place[0] == b.place[0],  # type: ignore[index]
        "same_column": together and a.place[1] == b.place[1],  # type: ignore[index]
        "same_family": not set(index.families_of[numbers[0]]).isdisjoint(index.families_of[numbers[1]]),
        "same_role": (a.role, a.neutral) == (b.role, b.neutral),
        "same_unit": units[0] == units[1],
        "of_whole": float(a.origin == b.origin) * ((a.whole == b.id) - (b.whole == a.id)),
        "year_apart": bool(a.period and b.period and abs((a.period.year or 0) - (b.period.year or 0)) == 1),
        "on_baseline": _is_on_the_baseline(links, a, b),
        "same_period": a.period == b.period,
        "same_scale": first.program.run().scale == second.program.run().scale,
        "same_value": first.program.amount == second.program.amount,
        "same_sentence": a.origin.modality == "text" and a.origin == b.origin and a.text == b.text,
        "first_larger": float(np.sign(abs(first.program.amount) - abs(second.program.amount))),
        "interleaved": _interleaved(first, second),
        "shared_missed": float(links.weights @ (links.reachable - np.minimum(first.explains, second.explains))) / 3,
    }
    return Pair(first, second, traits)


def constant(span: QuantitySpan, beside: Number) -> Constant:
    """The question's number, in the scale that it is likely meant in where one of the two names none."""
    given = span.quantity
    in_full = given.scale > 1 or (bool(given.unit) and abs(given.value) >= SPELT_OUT)
    scales = [given.scale] if in_full and beside.scale > 1 else [beside.scale, given.scale]
    reference = abs(beside.value * beside.scale) or 1
    scale = min(scales, key=lambda scale: abs(np.log((abs(given.value) or 1) * scale / reference)))
    return Constant(Number(given.value, given.unit if scale == given.scale else beside.unit, scale, decimals(given)))


def as_asked(links: Links, number: Operand) -> Iterator[Operand]:
    """In the scale asked for. A negative number is also offered as its size, as "fell by how much?" asks."""
    question = links.question
    try:
        value = number.program.run()
    except IllTyped:
        return
    asked, own = question.unit, parse_unit(value.unit)
    if asked and own and 1 < asked.scale != own.scale and asked.kind in ("", own.kind):
        number = number.into(Rescale(number.program, asked.scale, question.unit_text))
    yield number
    if value.value < 0:
        is_loss = question.says("prose", "loss")
        yield number.into(Magnitude(number.program), magnitude=1, loss=is_loss)


def fact_of(links: Links, linked: Linked[Program]) -> Fact:
    return links.index.facts[linked.facts[0]]
