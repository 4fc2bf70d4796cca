"""What other blocks say of the figure that was chosen: the same, something else, or a rate on another basis."""

from collections.abc import Iterator
from contextlib import suppress

from tercet.facts.fact import OWN, Fact, Tie
from tercet.facts.headers import naming_words
from tercet.programs.arithmetic import Arithmetic, IllTyped, Numeric, Select
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.outcomes import Outcome

AGREEING = 4.0
"""In log odds: how far behind the best a program from another block may be and still be cited."""
FACTS_COMPARED = 40
TELLING = 0.5
GENERIC = frozenset(("sector", "product", "services"))
"""Concepts that say only what a table is broken down by."""
OTHER_BASIS = 0.3
"""Percentage points between a printed and a computed rate. Less may come from rounding."""


def agreeing_with(links: Links, outcome: Outcome) -> list[Fact]:
    """One for each other block that gives the same answer."""
    best, *others = outcome.candidates
    found = [each.candidate.program.leaves()[0] for each in others if each.score > best.score - AGREEING]
    if (fact := _looked_up(outcome)) is not None:
        found += [other for other in _namesakes(links, fact, fact.role) if _is_repeat(fact, other, agrees=True)]
    own = {leaf.origin for leaf in best.candidate.program.leaves()}
    return [*{fact.origin: fact for fact in reversed(found) if fact.origin not in own}.values()][::-1]


def conflicting_with(links: Links, outcome: Outcome) -> list[Fact]:
    """Figures of another modality with the same name, period and unit, but another value."""
    fact = _looked_up(outcome)
    others = _namesakes(links, fact, fact.role) if fact else ()
    return [
        o for o in others if fact and o.origin.modality != fact.origin.modality and _is_repeat(fact, o, agrees=False)
    ][:1]


def other_growth(links: Links, outcome: Outcome) -> Numeric | None:
    """For a printed rate, the one that the levels give, and the other way round; if the two differ."""
    best, fact = outcome.best, outcome.best.program.leaves()[0]
    if best.operator == Operator.GROWTH and is_year_before(best.program.leaves()[-1], fact):
        rates = (Select(other) for other in _namesakes(links, fact, "growth") if other.period == fact.period)
        own = Arithmetic("growth", (Select(fact), Select(best.program.leaves()[-1])))
        other = next(rates, None)
        return other if other and abs(other.amount - own.amount) > OTHER_BASIS else None
    if _looked_up(outcome) and fact.role == "growth" and fact.baseline != "month":
        levels = list(_namesakes(links, fact, "level", anywhere=True))
        for later in (level for level in levels if level.period == fact.period):
            for earlier in (level for level in levels if level.origin == later.origin and is_year_before(level, later)):
                with suppress(IllTyped):
                    rate = Arithmetic("growth", (Select(later), Select(earlier)))
                    return rate if abs(rate.amount - fact.amount) > OTHER_BASIS else None
    return None


def _looked_up(outcome: Outcome) -> Fact | None:
    leaves = outcome.best.program.leaves()
    return leaves[0] if outcome.best.operator == Operator.VALUE and len(leaves) == 1 and leaves[0].quantity else None


def _namesakes(links: Links, fact: Fact, role: str, anywhere: bool = False) -> Iterator[Fact]:
    index, (name, _) = links.index, _names(fact)
    allowed = index.is_number & (index.kinds.map(lambda kind: kind[0] == role) > 0)
    for number in links.best(allowed, FACTS_COMPARED * (1 + 4 * anywhere)) if name else ():
        other = index.facts[number]
        if other is not fact and other.origin.report_title == fact.origin.report_title and are_namesakes(fact, other):
            yield other


def are_namesakes(fact: Fact, other: Fact) -> bool:
    """Whether each one's name is said of the other, in its labels or its caption."""
    (name, said), (other_name, other_said) = _names(fact), _names(other)
    return bool(name & other_name) and name <= other_said and other_name <= said


def have_same_qualifiers(fact: Fact, other: Fact) -> bool:
    return _within(fact, other) or _within(other, fact)


def _names(fact: Fact) -> tuple[frozenset[str], frozenset[str]]:
    """What it is a figure of, in any wording that the glossary knows; and that with its caption's words."""
    own = [label.text for label in fact.labels if label.tie in OWN and naming_words(label.text)]
    name = _meanings(own or [label.text for label in fact.labels if naming_words(label.text)][:1])
    return name, name | _meanings([fact.origin.title] if fact.origin.modality != "text" else [])


def _meanings(texts: list[str]) -> frozenset[str]:
    words = (word for text in texts for word in naming_words(text) if word.weight > TELLING)
    return frozenset(min(word.concepts, default=word.stem) for word in words)


def _is_repeat(fact: Fact, other: Fact, agrees: bool) -> bool:
    ours, theirs = Select(fact).run(), Select(other).run()
    slack = sum((each.bound or 0) * each.quantity.scale for each in (fact, other) if each.quantity)
    same = ours.same_as(theirs) or abs(fact.amount - other.amount) <= slack
    comparable = ours.is_like(theirs) and bool(ours.unit) == bool(theirs.unit) and other.origin != fact.origin
    alike = other.period == fact.period and (other.baseline == fact.baseline or not (other.baseline and fact.baseline))
    return comparable and alike and same == agrees and (agrees or have_same_qualifiers(fact, other))


def _within(fact: Fact, other: Fact) -> bool:
    """Whether all that qualifies one, such as "exports" for the row "Japan", is said of the other too."""
    said = {word.stem for label in other.labels if label.tie <= Tie.LINE for word in naming_words(label.text)}
    needed = (word for label in fact.labels if label.tie <= Tie.TITLE for word in naming_words(label.text))
    return fact.origin.modality != "text" and all(
        word.stem in said for word in needed if word.weight > TELLING and word.concepts - GENERIC
    )


def is_year_before(earlier: Fact, later: Fact) -> bool:
    period = later.period
    return bool(period and period.year and earlier.period == period.model_copy(update={"year": period.year - 1}))
