"""Which named figures may be set against each other, and which questions are fair to ask of them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from tercet.bench.questions.plain.cell_names import Name
from tercet.bench.questions.plain.peers import ROUNDING
from tercet.bench.questions.templates import Templates
from tercet.facts.fact import Fact, Tie
from tercet.facts.families import Family
from tercet.facts.headers import unit_kind
from tercet.facts.index import FactIndex
from tercet.language.layout import is_total
from tercet.language.lexicon import phrase_pattern
from tercet.language.text import fold
from tercet.language.units import PERCENT
from tercet.programs.arithmetic import Arithmetic, Program
from tercet.programs.members import Rank, Trend

MAX_PAIRED = 3
"""Of a block with more series, two that are drawn by chance have nothing to do with each other."""

AMONG_NAMED = {"pick_of_two", "pick_among", "several"}
SUBTRACTING = {"difference", "how_much_more"}
AMONG_ALL = {"pick", "count_moving", "which_moving"}
"""These need the list to be complete."""
OF_PARTS = {"share", "share_of", "sum_of"}
AT_NAMED_TIMES = {"moved", "moved_points", "rose_or_fell", *SUBTRACTING}
OVER_A_SPAN = {"pick_time", "extreme", "trend", "extremes_apart"}
OF_AMOUNTS_OVER_A_SPAN = {"pick_step", "compound", "mean"}
OF_TWO_SERIES = {"beside", "pick_gap", "extreme_gap"}


def comparable_families(index: FactIndex, names: Mapping[Fact, Name], templates: Templates) -> Iterator[Family]:
    """Splits each family into the members that are named alike."""
    for family in index.families:
        if family.kind not in ("period", "siblings", "across", "prose"):
            continue
        groups: dict[tuple[object, ...], dict[Fact, int]] = defaultdict(dict)
        for at, number in enumerate(family.members.tolist()):
            fact = index.facts[number]
            if fact.quantity and fact.role != "change" and (name := names.get(fact)):
                # Names that stand alone must measure the same: "urban income", "rural income".
                stands_alone = not (name.whole or name.measure or name.is_quoted)
                ending = templates.pattern("measure").search(name.item) if stands_alone else None
                alike: object = (name.setting, fact.period, ending and ending[0].lower())
                if family.kind == "period":
                    alike = name.when and replace(name, when="", peers=None)
                elif family.kind != "prose" and not _has_peers(fact, name, family):
                    continue
                groups[alike, fact.origin, fact.baseline, fact.quantity.unit][fact] = at
        for group in (group for key, group in groups.items() if key[0]):
            facts = [fact for fact in group if family.kind != "prose" or not _holds_another(fact, [*group], names)]
            if len(facts) > 1 and not any(map(_is_deduction, facts)):
                said = tuple(names[fact].when if family.kind == "period" else names[fact].item for fact in facts)
                yield Family(family.members[[group[fact] for fact in facts]], said, family.kind)


def is_fair(template: str, program: Program, family: Family, index: FactIndex, names: Mapping[Fact, Name]) -> bool:
    """Whether a question about a family means something, and has just one defensible answer."""
    facts = [index.facts[number] for number in family.members]
    name, quantity = names[facts[0]], facts[0].quantity
    # A number without a unit may be an index, of which no ratio is taken.
    has_unit = bool(quantity and quantity.unit) and unit_kind(quantity) != PERCENT
    is_amount = name.role == "level" and has_unit and min(fact.amount for fact in facts) > 0
    if family.kind == "period":
        fair = AT_NAMED_TIMES | ({"moved_percent"} if is_amount else set())
        if len(facts) > 2 and _is_unbroken(facts):
            fair |= OVER_A_SPAN | (OF_AMOUNTS_OVER_A_SPAN if is_amount and not name.is_quoted else set())
            series = {own.item for fact, own in names.items() if fact.origin == facts[0].origin}
            fair |= (OF_TWO_SERIES if is_amount else {"beside"}) if len(series) <= MAX_PAIRED else set()
        return template in fair and _is_clear(template, program, facts)
    if any(a != b and a in b for a in family.names for b in family.names) and not (name.whole or name.peers):
        return False
    leaves = [leaf for leaf in program.leaves() if leaf in names]
    if template not in AMONG_ALL | OF_PARTS and any(_is_residual(names[leaf]) for leaf in leaves):
        return False
    fair = set(AMONG_NAMED)
    # Nobody takes the tonnes of yarn from the tonnes of cement.
    if name.is_quoted or not (is_amount and name.measure):
        fair |= SUBTRACTING | ({"ratio"} if is_amount and not name.is_quoted else set())
    if (name.whole or name.source) and len(facts) > 2 and family.kind == "siblings":
        adds_up = bool(name.whole) and not name.is_quoted and _adds_up(facts, index, names)
        fair |= AMONG_ALL if adds_up or _fills_its_block(facts, name, index) else set()
        fair |= OF_PARTS if adds_up and is_amount else set()
    return template in fair and _is_clear(template, program, facts)


def _has_peers(fact: Fact, name: Name, family: Family) -> bool:
    """A table's columns are alike only if their names are phrases, and they are amounts in one stated unit."""
    is_amount = unit_kind(fact.quantity) not in ("", PERCENT) and not name.is_quoted
    if is_total(name.item):
        return False
    return bool(name.peers) and (family.kind != "across" or fact.origin.modality == "chart" or is_amount)


def _is_clear(template: str, program: Program, facts: Sequence[Fact]) -> bool:
    leaves = program.leaves()
    if template == "moved_percent":
        # A report may print the growth between neighbours in real terms, which is not the one that the levels give.
        return abs(facts.index(leaves[0]) - facts.index(leaves[-1])) > 1 or len(facts) == 2
    if template == "extremes_apart":
        return len({fact.amount for fact in facts}) > 1
    if isinstance(program, Rank) and program.place > 1:
        return False  # Nobody asks for the third lowest.
    if isinstance(program, Arithmetic) and program.function == "ratio":
        return program.amount > 1
    if isinstance(program, Trend):
        # A course that turns twice has no one name.
        steps = [later.value.amount - earlier.value.amount for earlier, later in pairwise(program.among.members)]
        return sum(earlier * later <= 0 for earlier, later in pairwise(steps)) == ("then" in program.run().key)
    return not template.endswith("_gap") or len({unit_kind(fact.quantity) for fact in leaves}) == 1


def _adds_up(parts: Sequence[Fact], index: FactIndex, names: Mapping[Fact, Name]) -> bool:
    """Whether the rows are all the parts of their whole, as their amounts in any column show."""
    origin = parts[0].origin
    number = index.numbers.get((origin, parts[0].whole))
    whole = index.facts[number] if number is not None else None
    if not (whole and whole.place and whole in names and names[whole].item == names[parts[0]].whole):
        return False
    rows = [fact.place[0] for fact in (whole, *parts) if fact.place]
    for column in {place[1] for own, place in index.places if own == origin}:
        numbers = [index.places.get((origin, (row, column))) for row in rows]
        facts = [index.facts[number] for number in numbers if number is not None and index.is_number[number]]
        amounts = [fact.amount for fact in facts if fact.role == "level"]
        if len(amounts) == len(numbers) and math.isclose(sum(amounts[1:]), amounts[0], rel_tol=ROUNDING):
            return True
    return False


def _fills_its_block(facts: Sequence[Fact], name: Name, index: FactIndex) -> bool:
    """Whether the question points at one block, and none of its rows or categories is left out."""
    origin = facts[0].origin
    rows = {fact.place[0] for fact in index.facts if fact.origin == origin and fact.place and not fact.is_header}
    return (name.is_quoted or origin.modality == "chart") and rows == {fact.place[0] for fact in facts if fact.place}


def _is_residual(name: Name) -> bool:
    """A row such as "other liabilities" holds what is left over, and is no item to compare another with."""
    return bool(phrase_pattern("glossary", "other").match(fold(name.item)))


def _is_deduction(fact: Fact) -> bool:
    """Accounts print a cost as (389). Whether that is the lowest or the highest figure has no one answer."""
    return fact.role == "level" and fact.amount < 0 and unit_kind(fact.quantity) != PERCENT


def _holds_another(fact: Fact, others: Sequence[Fact], names: Mapping[Fact, Name]) -> bool:
    """That revenue is more than the tax revenue "of which" it consists needs no report."""
    wholes = (label.text for other in others if other is not fact for label in other.labels if label.tie == Tie.TITLE)
    return fact.role == "level" and any(whole.endswith(names[fact].item) for whole in wholes)


def _is_unbroken(facts: Sequence[Fact]) -> bool:
    """Whether each period starts where the one before ends."""
    periods = [fact.period for fact in facts if fact.period and not fact.period.last_year]
    starts = [12 * (period.year or 0) + (period.month or 1) for period in periods]
    ends = [12 * (period.year or 0) + (period.last_month or period.month or 12) for period in periods]
    spans = pairwise(zip(starts, ends, strict=True))
    return len(periods) == len(facts) and all(later[0] == earlier[1] + 1 for earlier, later in spans)
