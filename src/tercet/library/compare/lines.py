"""Gathers an indicator's figures from many reports into one line for each subject."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tercet import progress
from tercet.agents.answer.doubts import Doubt, doubts_on, lowered
from tercet.agents.answer.model import Evidence
from tercet.document import Period, Quantity
from tercet.facts.fact import Fact
from tercet.facts.header_roles import spaced_unit
from tercet.facts.headers import unit_kind
from tercet.language.numbers import decimals
from tercet.language.periods import without_periods
from tercet.library.compare.corrected_figures import correction_of
from tercet.library.compare.lookup import look_up
from tercet.library.compare.periods import months_in
from tercet.library.compare.series import Match
from tercet.library.profiles.profile import Subject, end_of
from tercet.library.profiles.subjects import has_legal_form
from tercet.library.records import Entry
from tercet.library.search.rank_documents import Found
from tercet.library.storage.open_entries import Opened, Shelf
from tercet.library.storage.store import Tables
from tercet.reasoning.formulas.operands import LIKELY

MAX_DOCUMENTS = 200
MIN_WORDS, MIN_MEANING = 0.5, 0.5
"""An entry with less of the indicator's words and of its meaning is not opened."""
NO_SCALE = Doubt("may be in thousands or millions, as no scale was found for it", 0.4)
YEAR_SO_FAR = Doubt("may be only part of the year, which had not ended", 0.4)
"""For the years of a table or chart that has its report's own, unfinished year."""


@dataclass(frozen=True)
class Point:
    fact: Fact
    quantity: Quantity
    period: Period
    source: Evidence
    entry: Entry
    subject: Subject
    confidence: float
    doubts: tuple[str, ...]
    narrower: str

    @property
    def is_sure(self) -> bool:
        return self.confidence >= LIKELY and not self.narrower

    @property
    def kind(self) -> str:
        """Of its unit."""
        return unit_kind(self.quantity)

    @property
    def amount(self) -> float:
        return self.quantity.value * self.quantity.scale

    @property
    def digits(self) -> str:
        return f"{self.quantity.value:.{decimals(self.quantity)}f}"

    @property
    def printed(self) -> str:
        return self.digits + spaced_unit(self.quantity.unit)

    @property
    def where(self) -> str:
        return f"{self.entry.name}, {self.fact.id}"

    @property
    def owner(self) -> str:
        """Its report's subject, or else its title without the period, or else its file."""
        title = " ".join(without_periods(self.subject.title).split()).strip(" ,") if self.subject.series else ""
        return self.subject.place or title or self.entry.name


Line = dict[Period, list[Point]]
"""One subject's figures. Of several for a period, the latest report's is last."""


def may_have(found: Found) -> bool:
    return found.words >= MIN_WORDS or found.meaning >= MIN_MEANING


def gather(tables: Tables, shelf: Shelf, wanted: dict[str, list[int]], language: str = "") -> dict[str, list[Point]]:
    """Looks each indicator up in the entries listed for it. An entry is opened once for all of them."""
    points: dict[str, list[Point]] = {indicator: [] for indicator in wanted}
    for number in progress.track("Comparing", sorted({number for own in wanted.values() for number in own})):
        opened = shelf.open(tables, number)
        for indicator in (indicator for indicator, own in wanted.items() if number in own):
            for report, subject in enumerate(opened.profile.subjects):
                if match := look_up(indicator, language, opened, report):
                    points[indicator] += _points(match, opened, subject)
    return points


def sure_lines(tables: Tables, shelf: Shelf, indicator: str, numbers: list[int], language: str) -> list[Line]:
    points = gather(tables, shelf, {indicator: numbers}, language)[indicator]
    return lines_of([point for point in points if point.is_sure])


def lines_of(points: Sequence[Point]) -> list[Line]:
    lines: dict[str, Line] = {}
    whole_names = _whole_names({point.subject for point in points})
    for point in sorted(points, key=_precedence):
        series = whole_names.get(point.subject.series, point.subject.series)
        lines.setdefault(series or point.entry.id, {}).setdefault(point.period, []).append(point)
    return list(lines.values())


def latest_of(line: Line) -> Point:
    return line[max(line, key=end_of)][-1]


def _precedence(point: Point) -> tuple[bool, int, bool, float]:
    """The greatest counts: a sure figure, the latest report's, and of two copies the one that the user corrected."""
    return point.is_sure, point.subject.ends, point.source.corrected_from is not None, point.confidence


def _whole_names(subjects: set[Subject]) -> dict[str, str]:
    """Slides say "Acme" where the annual report says "Acme Platforms, Inc."."""
    companies = [each for each in subjects if each.kind == "company" and each.place]
    registered = {each.series for each in companies if has_legal_form(each.place)}
    longer = {
        short: {each.series for each in companies if each.series in registered and short in each.names + each.aliases}
        for short in {each.series for each in companies} - registered
    }
    return {short: min(own) for short, own in longer.items() if len(own) == 1}


def _points(match: Match, opened: Opened, subject: Subject) -> Iterator[Point]:
    is_likely = match.chance >= LIKELY and not match.narrower
    running = Period(year=subject.period.year) if subject.period and subject.ends % 12 else None
    unfinished = {
        own.origin for period, own in match.series.items() if period == running and own.period_text.isdecimal()
    }
    for period, printed in match.series.items():
        # Of a series that is not sure, only the figure that was found is worth noting.
        if is_likely or printed.id == match.anchor.id:
            fact = correction_of(printed, opened) or printed
            assert fact.quantity
            quantity = fact.quantity
            if match.is_outflow:
                quantity = quantity.model_copy(update={"value": abs(quantity.value)})
            if match.currency and not unit_kind(quantity) and quantity.scale == match.currency.scale:
                quantity = quantity.model_copy(update={"unit": match.currency.unit})
            doubts = doubts_on([fact], [opened.document])
            doubts += [NO_SCALE] if match.lacks_scale and quantity.scale == 1 else []
            doubts += [YEAR_SO_FAR] if months_in(period) == 12 and fact.origin in unfinished else []
            yield Point(
                fact=fact,
                quantity=quantity,
                period=period,
                source=opened.cite(fact),
                entry=opened.entry,
                subject=subject,
                confidence=lowered(match.chance, doubts),
                doubts=tuple(doubt.caveat for doubt in doubts),
                narrower=match.narrower,
            )
