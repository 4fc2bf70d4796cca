"""The sets of facts that a question may range over: a family, the part that it names, or one computed from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from tercet.facts.fact import Fact
from tercet.facts.headers import naming_words
from tercet.facts.index import FactIndex, Floats, Indexes
from tercet.language.dates import days_in
from tercet.language.question import Numeral
from tercet.language.words import WEAK_WEIGHT, Cue
from tercet.programs.arithmetic import Arithmetic, Function, IllTyped, Magnitude, Numeric, Select
from tercet.programs.members import Member
from tercet.reasoning.linking import compatibility
from tercet.reasoning.linking.links import Links
from tercet.reasoning.search.candidates import Linked, Other, Traits

FAMILIES_TRIED = 8
DERIVED_FROM = 4
MAX_DERIVED_MEMBERS = 400
MAX_NAMED = 8
TELLS_APART = 0.25
"""By how much one member must explain a word better than the others for the word to name it."""
MIN_NAMING = 0.04
NEAR = 3
"""Words between a cue and the number that goes with it."""
SUPERLATIVES = {"greatest": 1, "fastest": 1, "least": -1, "slowest": -1}
ENDS = {"first": 1, "leftmost": 1, "last": -1}
MOVES = ("rise", "fall", "change", "rate", "fastest", "slowest", "over_year", "over_month", "trend")


@dataclass(frozen=True, eq=False)
class Group:
    family: int
    numbers: Indexes
    """A fact for each member."""
    names: tuple[str, ...]
    members: tuple[Member, ...]
    """Empty for cells of words."""
    explains: Floats
    traits: Traits
    named: list[int] = field(default_factory=list)
    """The places of the members that the question names, the likeliest first."""

    def linked(self, program: Other, explains: Floats | float = 0.0, lead: int = 0, **traits: float) -> Linked[Other]:
        numbers = np.roll(self.numbers, -lead)
        size = {"group_size": min(np.log2(len(numbers)), 5) / 2, "two_members": len(numbers) == 2}
        return Linked(program, numbers.tolist(), np.maximum(self.explains, explains), self.traits | size | traits)

    def part(self, places: Sequence[int], explains: Floats, **traits: float) -> "Group":
        return Group(
            self.family,
            self.numbers[list(places)],
            tuple(self.names[at] for at in places),
            tuple(self.members[at] for at in places) if self.members else (),
            np.maximum(self.explains, explains),
            self.traits | {"others_named": 0} | traits,
        )

    @property
    def is_open(self) -> bool:
        """Whether its members were not each picked out by the question."""
        return not any(self.traits.get(name) for name in ("named", "leading", "at_end"))


def linked_groups(links: Links, facts: Sequence[int]) -> list[Group]:
    index = links.index

    def fit(number: int) -> float:
        scores = links.scores[index.families[number].members]
        return float(scores.max() + 0.5 * np.sort(scores)[-2] + 0.01 * min(len(scores), 20))

    families = sorted({number for fact in facts for number in index.families_of[fact]}, key=lambda n: (-fit(n), n))
    return [
        part
        for number in families[:FAMILIES_TRIED]
        for part in _parts(links, _without_excluded(links, whole_group(links, number)))
    ]


def derived_groups(links: Links, groups: Sequence[Group]) -> Iterator[Group]:
    """Each member's step from the one before, its gap to another series, or its total over all series."""
    question = links.question
    small = [group for group in groups if len(group.numbers) <= MAX_DERIVED_MEMBERS]
    if question.has(*MOVES):
        series = [g for g in small if g.is_open and len(g.numbers) > 2 and _is_ordered(links, g)]
        # Where "it grew most" is told by printed rates, their own steps answer another question.
        rate_moves = question.has("rate") and question.has("rise", "fall", "change", "difference")
        series = [g for g in series if rate_moves or links.index.facts[g.numbers[0]].neutral is None]
        if question.has("fastest", "slowest") and any(_is_printed_growth(links, group) for group in small):
            series = []
        for group in series[:DERIVED_FROM]:
            for function in _functions(links):
                yield from _combined(group, function, [*pairwise(group.members)], 1, _used(links, *MOVES), steps=1)
    for group in small[:DERIVED_FROM]:
        yield from _against_parallels(links, group)


def _is_printed_growth(links: Links, group: Group) -> bool:
    return _is_ordered(links, group) and links.index.facts[group.numbers[0]].role == "growth"


def numeral_beside(links: Links, cue: Cue, ordinal: bool, reach: int = 1) -> Numeral | None:
    """The 2 of "second highest", or the 3 of "top three" and "three largest"."""
    question = links.question
    own = question.places(cue)
    for numeral in question.numerals:
        at = question.places(numeral)
        if numeral.is_ordinal == ordinal and numeral.value > 1 and at and own and at != own:
            gap = max(at[0] - own[-1], own[0] - at[-1])
            if gap <= (NEAR if cue.key in ENDS and ordinal else reach):
                return numeral
    return None


def whole_group(links: Links, number: int) -> Group:
    family = links.index.families[number]
    own = links.explains[family.members]
    shared = np.sort(own, axis=0)[(len(own) - 1) // 3]
    named = _named(links, family.members, own - shared)
    kinship = float(links.kinship[links.label_numbers(family.names[:50])].mean())
    traits = {f"family_{family.kind}": 1, "others_named": min(len(named), 3) / 2, "kinship": kinship}
    return Group(number, family.members, family.names, _members(links.index, number), shared, traits, named)


_MEMBERS: WeakKeyDictionary[FactIndex, dict[int, tuple[Member, ...]]] = WeakKeyDictionary()


def _members(index: FactIndex, number: int) -> tuple[Member, ...]:
    known = _MEMBERS.setdefault(index, {})
    if number not in known:
        known[number] = _new_members(index, number)
    return known[number]


def _new_members(index: FactIndex, number: int) -> tuple[Member, ...]:
    family = index.families[number]
    facts = [index.facts[member] for member in family.members]
    return tuple(
        Member(name, Select(fact), fact.period if family.kind == "period" or is_dated_by(fact, name) else None)
        for name, fact in zip(family.names, facts, strict=True)
        if fact.quantity
    )


def is_dated_by(fact: Fact, name: str) -> bool:
    return bool(fact.period_text) and name == fact.period_text


def _named(links: Links, numbers: Indexes, lead: Floats) -> list[int]:
    lead = lead * (lead > TELLS_APART)
    left = np.ones(lead.shape[1], bool)
    named: list[int] = []
    while len(named) < MAX_NAMED:
        # A word is spent on the members that explain it best.
        gains = (lead * (lead > 0.8 * lead.max(axis=0))) @ (links.weights * left)
        if gains.max() < MIN_NAMING:
            break
        named.append(int(np.where(gains >= MIN_NAMING, links.scores[numbers], -np.inf).argmax()))
        left &= lead[named[-1]] <= 0.8 * lead.max(axis=0)
    return named


def _without_excluded(links: Links, whole: Group) -> Group:
    """What follows "excluding" is never a member."""
    excluded = [word for word in links.question.words if word.is_excluded]
    if not excluded:
        return whole

    def is_excluded(name: str) -> bool:
        words = [word for word in naming_words(name) if word.weight > WEAK_WEIGHT]
        said = (any(w.stem == own.stem or w.concepts & own.concepts for w in excluded) for own in words)
        return bool(words) and all(said) and not any(word.is_excluded for word in words)

    kept = [at for at, name in enumerate(whole.names) if not is_excluded(name)]
    if not 1 < len(kept) < len(whole.names):
        return whole
    rest = whole.part(kept, np.array([word.is_excluded for word in links.question.words], np.float32), without=1)
    return replace(rest, named=[kept.index(at) for at in whole.named if at in kept])


def _parts(links: Links, whole: Group) -> Iterator[Group]:
    question, count, named = links.question, len(whole.numbers), whole.named
    window = _window(links, whole)
    dating = links.spoken(*question.periods)
    if len(window) > 1:
        stretch = whole.part(window, dating, window=1, window_lacking=_lacks_an_end(links, whole))
        yield replace(stretch, named=[window.index(at) for at in named if at in window])
    if len(window) != count:
        yield whole
    for size in {len(named), 2} if len(named) > 1 else ():
        chosen = sorted(named[:size])
        explains = links.explains[whole.numbers[chosen]].max(axis=0)
        yield whole.part(chosen, explains, named=1, others_named=(len(named) - size) / 2)
        between = list(range(chosen[0], chosen[-1] + 1))
        if size == 2 and len(between) > 2 and between != window and _is_ordered(links, whole):
            yield whole.part(between, explains, between=1)
    yield from _counted_parts(links, whole)


def _counted_parts(links: Links, whole: Group) -> Iterator[Group]:
    """The last two, the three highest."""
    question, places = links.question, list(range(len(whole.numbers)))
    for cue in question.cues_for(*SUPERLATIVES, *ENDS):
        numeral = numeral_beside(links, cue, ordinal=False)
        if numeral and numeral.value <= len(places) and whole.members:
            used, size = links.spoken(cue, numeral), numeral.value
            if cue.key in ENDS:
                yield whole.part(places[:size] if ENDS[cue.key] > 0 else places[-size:], used, at_end=1)
            else:
                ranked = sorted(places, key=lambda at: -SUPERLATIVES[cue.key] * whole.members[at].value.amount)
                yield whole.part(ranked[:size], used, leading=1)


def _window(links: Links, whole: Group) -> list[int]:
    question, facts = links.question, links.index.facts
    if not (question.periods or question.recent) or not any(member.period for member in whole.members):
        return []
    inside = [
        at
        for at, number in enumerate(whole.numbers)
        if compatibility.strictly_within(facts[number].period, question, facts[number].origin.report_period)
    ]
    return inside[-question.recent :] if question.recent else inside


def _lacks_an_end(links: Links, whole: Group) -> bool:
    years = {member.period.year for member in whole.members if member.period}
    asked = {year for span in links.question.periods for year in (span.period.year, span.period.last_year)}
    return None not in years and bool(asked - years - {None})


def _is_ordered(links: Links, group: Group) -> bool:
    family = links.index.families[group.family]
    drawn = links.index.facts[group.numbers[0]].origin.modality == "chart"
    return family.kind == "period" or (family.kind == "siblings" and drawn)


def _used(links: Links, *keys: str) -> Floats:
    return links.spoken(*links.question.cues_for(*keys))


def _functions(links: Links) -> list[Function]:
    question = links.question
    relative = question.has("rate", "percent", "fastest", "slowest", "share") or "%" in question.text
    return (
        ["difference", "growth"] if relative or any("percent" in w.concepts for w in question.words) else ["difference"]
    )


def _combined(
    group: Group,
    function: Function,
    operands: Sequence[Sequence[Member]],
    first: int,
    explains: Floats,
    **traits: float,
) -> Iterator[Group]:
    """Each new member is named after the last of its operands, from which the first is taken."""
    members = []
    for own in operands:
        value: Numeric = Arithmetic(function, tuple(member.value for member in reversed(own)))
        try:
            value.run()
        except IllTyped:
            return
        members.append(Member(own[-1].name, Magnitude(value) if traits.get("unsigned") else value, own[-1].period))
    kept = [at for at, name in enumerate(group.names) if at >= first and name in {member.name for member in members}]
    if len(kept) == len(members) > 1:
        part = group.part(kept, explains, relative=function == "growth", **traits)
        yield replace(part, members=tuple(members), named=[kept.index(at) for at in group.named if at in kept])


def _against_parallels(links: Links, group: Group) -> Iterator[Group]:
    question = links.question
    parallels = _parallels(links, group)
    if question.has("sum", "altogether") and parallels:
        columns = [{member.name: member for member in other.members} for other in parallels]
        rows = [[*(own[m.name] for own in columns if m.name in own), m] for m in group.members]
        explains = np.max([_used(links, "sum", "altogether"), *(other.explains for other in parallels)], axis=0)
        yield from _combined(group, "sum", rows, 0, explains, totals=1)
    if not question.has(*MOVES, "difference", "than", "equal", "more", "less", "ratio") or not parallels:
        return
    other = parallels[0]
    theirs = {member.name: member for member in other.members}
    rows = [[theirs[member.name], member] for member in group.members if member.name in theirs]
    explains = np.maximum(other.explains, _used(links, *MOVES, "difference", "than"))
    ours, their = (links.index.facts[each.numbers[0]] for each in (group, other))
    common = {"gaps": 1, "other_fit": float(links.scores[other.numbers].max() - links.scores[group.numbers].max()) / 4}
    if question.has("difference"):
        yield from _combined(group, "difference", rows, 0, explains, unsigned=1, **common)
    for sign in (1, -1):
        order = order_traits(links, *[(group.explains, ours), (other.explains, their)][::sign])
        for function in _functions(links):
            yield from _combined(group, function, [row[::sign] for row in rows], 0, explains, **common, **order)


def _parallels(links: Links, group: Group) -> list[Group]:
    """Families with the same names in other series, the likeliest first."""
    index, own = links.index, links.index.families[group.family]
    pivot = int(group.numbers[links.scores[group.numbers].argmax()])
    crossing = [index.families[number] for number in index.families_of[pivot] if number != group.family]
    inside = set(own.members.tolist())
    others = {int(n) for family in crossing if family.kind != "everything" for n in family.members[:30]} - inside
    found = []
    for other in sorted(others, key=lambda number: (-links.scores[number], number))[:MAX_NAMED]:
        alike = [n for n in index.families_of[other] if index.families[n].kind == own.kind]
        common = {n: len(set(index.families[n].names) & set(own.names)) for n in alike}
        if alike and common[best := max(alike, key=common.__getitem__)] > 1 and index.is_number[other]:
            found.append(best)
    return [whole_group(links, number) for number in dict.fromkeys(found)]


def mention(links: Links, own: Floats, other: Floats) -> tuple[float, float]:
    """Where the words stand that one explains and the other does not, and how much they weigh."""
    lead = own - other
    telling = lead * (lead > TELLS_APART / 2) * (links.weights + 0.1)
    mass = float(telling.sum())
    return float(telling @ np.arange(len(own))) / mass if mass else float(len(own)), mass


def _time_of(links: Links, fact: Fact) -> tuple[int, ...] | None:
    """Of a date that can be read two ways, the reading that the question has is taken."""
    index, period = links.index, fact.period
    days = index.days[index.numbers[fact.origin, fact.id]]
    days = days.intersection(day for span in days_in(links.question.text) for day in span.days) or days
    if len(days) == 1:
        return (period.year or 0) if period else 0, *min(days)
    return (period.year or 0, period.month or 0) if period else None


def order_traits(links: Links, first: tuple[Floats, Fact], second: tuple[Floats, Fact]) -> Traits:
    """What speaks for taking the second from the first, rather than the other way round."""
    (at, mass), (other_at, other_mass) = mention(links, first[0], second[0]), mention(links, second[0], first[0])
    bases = [places[-1] for cue in links.question.cues_for("from", "than") if (places := links.question.places(cue))]
    times = [_time_of(links, fact) for _, fact in (first, second)]
    later = (times[0] > times[1]) - (times[0] < times[1]) if times[0] and times[1] else 0
    cells = [fact.place or (0, 0) for _, fact in (first, second)]

    def follows_base(own: float, other: float) -> bool:
        return any(base < own < len(first[0]) and not base < other < own for base in bases)

    return {
        "in_order": float(np.sign(other_at - at)),
        "later_first": later,
        "printed_first": (cells[0] < cells[1]) - (cells[0] > cells[1]),
        "base_second": float(follows_base(other_at, at)) - float(follows_base(at, other_at)),
        "first_telling": min(mass, 1.5),
        "second_telling": min(other_mass, 1.5),
    }
