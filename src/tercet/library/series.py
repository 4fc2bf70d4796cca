"""An indicator's figures in one report, for every period that the report has."""

from collections.abc import Iterator
from dataclasses import dataclass

from tercet.agents.answer import Evidence
from tercet.agents.local import reasoning
from tercet.document import Period, Quantity
from tercet.language.lexicon import in_language
from tercet.language.numbers import decimals
from tercet.library.profiles import Subject
from tercet.library.records import Entry
from tercet.library.shelf import Opened
from tercet.reasoning.echoes import agreeing_with
from tercet.reasoning.facts import Fact
from tercet.reasoning.headers import unit_kind
from tercet.reasoning.linking import MATCHED, Links
from tercet.reasoning.meanings import spaced_unit
from tercet.reasoning.mismatches import TELLING
from tercet.reasoning.programs import Select

MIN_CHANCE = 0.3


@dataclass(frozen=True)
class Point:
    fact: Fact
    quantity: Quantity
    period: Period
    kind: str
    """Of its unit."""
    source: Evidence
    entry: Entry
    subject: Subject
    chance: float

    @property
    def digits(self) -> str:
        return f"{self.quantity.value:.{decimals(self.quantity)}f}"

    @property
    def printed(self) -> str:
        return self.digits + spaced_unit(self.quantity.unit)

    @property
    def where(self) -> str:
        return f"{self.entry.name}, {self.fact.id}"


def points_of(indicator: str, opened: Opened, report: int) -> list[Point]:
    """The figure that answers the indicator as a question, and the series that it or its repeats stand in."""
    reasoner, subject = opened.engine(report).reasoner, opened.profile.subjects[report]
    if reasoner is None:
        return []
    with reasoning, in_language(*reasoner.index.languages):
        links, outcomes = reasoner.solve(indicator)
        lookups = (each for each in outcomes if each.candidates and isinstance(each.best.program, Select))
        best = next((each for each in lookups if each.best.program.leaves()[0].quantity), None)
        if best is None or best.chance < MIN_CHANCE or not _is_explained(links, best.best.linked.facts[0]):
            return []
        anchors = [*best.best.program.leaves(), *agreeing_with(links, best)]
        points: dict[Period, Point] = {}
        for fact in (*anchors[:1], *(other for anchor in anchors for other in _over_time(links, anchor))):
            period = fact.period if fact.period and fact.period.year else _dated(fact.period, subject)
            if fact.quantity and period and period not in points:
                kind, source = unit_kind(fact.quantity), opened.cite(fact, links.question.language)
                points[period] = Point(fact, fact.quantity, period, kind, source, opened.entry, subject, best.chance)
    return list(points.values())


def differ(one: Fact, other: Fact) -> bool:
    """By more than rounding, or the measuring of a chart, explains."""
    slack = max(_slack(one), _slack(other))
    return unit_kind(one.quantity) == unit_kind(other.quantity) and abs(one.amount - other.amount) > slack


def _slack(fact: Fact) -> float:
    assert fact.quantity
    return float(max(fact.bound or 0, 0.5001 * 10 ** -decimals(fact.quantity)) * fact.quantity.scale)


def _is_explained(links: Links, number: int) -> bool:
    telling = [at for at, word in enumerate(links.question.words) if word.weight > TELLING]
    return bool(links.explains[number, telling].min(initial=1) >= MATCHED / 2)


def _over_time(links: Links, fact: Fact) -> Iterator[Fact]:
    index = links.index
    for number in index.families_of.get(index.numbers[fact.origin, fact.id], ()):
        if index.families[number].kind == "period":
            yield from (index.facts[member] for member in index.families[number].members)


def _dated(period: Period | None, subject: Subject) -> Period | None:
    if period is None or subject.period is None:
        return subject.period
    return period.model_copy(update={"year": subject.period.last_year or subject.period.year})
