"""Questions about one figure, which the document holds or lacks."""

from dataclasses import replace

from tercet.bench.questions.kinds.common import Written
from tercet.bench.questions.templates import require
from tercet.bench.questions.wording import Description, Wording
from tercet.document import Period
from tercet.facts.fact import Fact
from tercet.facts.headers import unit_kind
from tercet.language.units import PERCENT, POINTS
from tercet.programs.arithmetic import ZERO, Condition, Direction, Holds, IndexGrowth, Magnitude, Select, value_of
from tercet.reasoning.linking.intent import Operator

YEARS_AWAY = (-9, -7, -5, -3, -2, -1, 1, 2, 3)


def look_up(fact: Fact, wording: Wording) -> Written:
    """Asks for a figure or, as noise, for the title of a chart or an axis."""
    if wording.noise(0.06):
        titles = [each for each in wording.index.facts if each.origin.modality == "chart" and each.is_header]
        if titles:
            title = wording.random.choice(titles)
            return Written(wording.say("part", part=wording.reword(title.mark)), Operator.VALUE, value_of(title))
    return _ask(fact, wording.describe(fact), wording)


def look_up_in_vain(fact: Fact, wording: Wording) -> Written:
    """Asks for a figure with its subject, its year or its month changed to one that the document lacks."""
    description, random = wording.describe(fact), wording.random
    if random.random() < (0.35 if wording.is_plain else 0.7):
        description = wording.with_absent_subject(fact, description)
    else:
        require(fact.period and fact.period.year)
        assert fact.period and fact.period.year
        if not fact.period.month and random.random() < 0.2:
            period = Period(year=fact.period.year, month=random.randint(2, 11))
        else:
            year = fact.period.year + random.choice(YEARS_AWAY)
            period = Period(year=year) if wording.noise() else fact.period.model_copy(update={"year": year})
        require(wording.lacks_period(fact, period))
        description = replace(description, when=wording.say_other_period(fact, period))
    return replace(_ask(fact, description, wording), program=None)


def _ask(fact: Fact, description: Description, wording: Wording) -> Written:
    subject, is_percent = wording.phrase(description), unit_kind(fact.quantity) == PERCENT
    require(subject)
    slots = {"x": subject, "plain": wording.phrase(description, with_role=False), "unit": description.unit}
    if description.is_move:
        return _ask_how_it_moved(fact, description, wording, slots)
    template = "value"
    if description.role == "share" and description.parts and wording.noise(0.6):
        template = "value_share"
    elif is_percent and wording.noise(0.5):
        template = "value_percent"
    elif description.unit and not is_percent and wording.random.random() < (0.6 if wording.is_plain else 0.3):
        template = "value_in"
    elif description.when and wording.noise(0.4) and (undated := wording.phrase(replace(description, when=""))):
        template, slots = "value_when", {"x": undated, "when": description.when}
    return Written(wording.say(template, slots | wording.lookup_slots(fact, description)), Operator.VALUE, Select(fact))


def _ask_how_it_moved(fact: Fact, description: Description, wording: Wording, slots: dict[str, str]) -> Written:
    say, change = wording.say, IndexGrowth(Select(fact)) if fact.neutral else Select(fact)
    slots["base"] = say(f"base_{fact.baseline}".lower())
    if wording.noise(0.2):
        return Written(say("did_rise_or_fall", slots), Operator.COURSE, Direction(change))
    if wording.noise(0.125):
        sign = wording.random.choice((1, -1))
        claim = Holds(change, Condition(">" if sign > 0 else "<", ZERO))
        return Written(say("did_change", slots | wording.direction_slots(sign)), Operator.VERDICT, claim, sign)
    if wording.noise(0.17):
        return Written(say("value_change", slots), Operator.VALUE, change)
    require(change.amount)
    way, template = "up" if change.amount > 0 else "down", "value_moved"
    slots |= wording.direction_slots(1 if way == "up" else -1)
    if way == "up" and wording.templates.pattern("price").search(slots["plain"]):
        slots["rise"] = say("rise_in_price")
    if fact.role == "change":
        own = f"value_{'points' if unit_kind(fact.quantity) == POINTS else 'changed'}_{way}"
        template = wording.templates.first_of(own, "value_moved_in" if description.unit else template)
    when = say("during", when=description.when) if description.when and wording.is_plain else ""
    question = say(template, slots, what=description.parts[0], when=when)
    return Written(question, Operator.VALUE, change if way == "up" else Magnitude(change))
