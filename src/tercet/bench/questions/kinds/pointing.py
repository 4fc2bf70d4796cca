"""Members by name, value, position or colour, and their course."""

from tercet.bench.questions.draft import Draft, combine, fact_of
from tercet.bench.questions.kinds.common import Drawn, kind, position
from tercet.bench.questions.templates import require
from tercet.programs.arithmetic import Direction, Each, Quote
from tercet.programs.members import Selection, Trend, ValueAt
from tercet.reasoning.linking.intent import Operator


@kind(noisy=2.5, plain=0.5)
def several(draft: Draft) -> Drawn:
    if draft.wording.noise(0.3):
        require(len(draft.members) < 8 and draft.modality != "text")
        return "names_time" if draft.in_time else "names", Operator.NAMES, Selection(draft.members)
    members = draft.pick(draft.random.choice((2, 2, 3)))
    return "several", Operator.SEVERAL, Each(tuple(member.value for member in members))


@kind(noisy=1.8)
def by_position(draft: Draft) -> Drawn:
    if draft.random.random() < 0.73:
        return "value_at", Operator.VALUE, ValueAt(position(draft))
    return "name_at", Operator.NAME, position(draft)


@kind(noisy=2.1)
def by_value(draft: Draft) -> Drawn:
    member = draft.random.choice(draft.members)
    require(sum(other.value.amount == member.value.amount for other in draft.members) == 1)
    draft.constant(member.value.run())
    return "time_with" if draft.in_time else "name_with", Operator.NAME, Selection((member,))


@kind(noisy=2.1)
def by_colour(draft: Draft) -> Drawn:
    fact = fact_of(member := draft.pick(1)[0])
    require(fact.colour and [other.colour for other in draft.facts].count(fact.colour) == 1)
    draft.slots["colour"] = draft.wording.reword(fact.colour)
    if draft.random.random() < 0.57:
        return "name_of_colour", Operator.NAME, Quote(fact, (member.name,))
    return "colour_of", Operator.NAME, Quote(fact, (fact.colour,))


@kind(noisy=3, plain=1)
def course(draft: Draft) -> Drawn:
    require(draft.in_time)
    if len(draft.members) > 2 and draft.random.random() < 0.6:
        return "trend", Operator.COURSE, Trend(Selection(draft.span(0.8)))
    return "rose_or_fell", Operator.COURSE, Direction(combine("difference", draft.pick(2, in_order=True)[::-1]))
