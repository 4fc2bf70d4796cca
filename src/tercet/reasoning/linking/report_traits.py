"""What the fact scorer knows of a fact beyond the linker's inputs: its day, its place in time, and its kind."""

from collections import defaultdict

import numpy as np

from tercet.document import Period
from tercet.facts.fact import Fact, Origin
from tercet.facts.headers import unit_kind
from tercet.facts.index import FactIndex, Floats
from tercet.language.dates import days_in
from tercet.language.question import Question
from tercet.language.relative_periods import length_of
from tercet.language.units import POINTS

YEARS_APART = (-2, -1, 0, 1)
MONTHS_LONG = (1, 3, 6, 9, 12)


def report_traits(question: Question, index: FactIndex) -> Floats:
    """Returns a row for each fact."""
    offsets = {span.year_offset for span in (*question.periods, *question.base_periods)}
    asked = (bool(question.periods), 0 in offsets, -1 in offsets, -2 in offsets, bool(days_in(question.text)))
    columns = [
        np.tile(asked, (len(index.facts), 1)),
        _of_days(question, index),
        _in_series(index),
        _in_time(index),
        np.array([_of_kind(fact) for fact in index.facts]),
    ]
    return np.column_stack(columns).astype(np.float32)


def _of_days(question: Question, index: FactIndex) -> Floats:
    asked = {day for span in days_in(question.text) for day in span.days}
    return np.array([(bool(own), bool(own & asked), bool(own and asked and not own & asked)) for own in index.days])


def _in_series(index: FactIndex) -> Floats:
    """Its place in its families: first or last, a step or a year before the last, highest or lowest."""
    traits = np.zeros((len(index.facts), 8), np.float32)
    for family in index.families:
        members = family.members
        if family.kind == "period":
            periods = [index.facts[member].period or Period() for member in members]
            year_ago = periods[-1].model_copy(update={"year": (periods[-1].year or 0) - 1})
            traits[members, 0] = traits[members[-2], 1] = traits[members[0], 2] = 1
            traits[members[[period == year_ago for period in periods]], 3] = 1
        elif family.kind in ("siblings", "across"):
            traits[members[0], 4] = traits[members[-1], 5] = 1
        if family.kind in ("period", "siblings") and index.is_number[members].all():
            sizes = index.sizes[members]
            traits[members[sizes.argmax()], 6] = traits[members[sizes.argmin()], 7] = 1
    return traits


def _in_time(index: FactIndex) -> Floats:
    """Its period's length, and how it stands to its report's period and to the latest in its block."""
    in_block: dict[Origin, set[Period]] = defaultdict(set)
    for fact in index.facts:
        if fact.period and fact.period_text:
            in_block[fact.origin].add(fact.period)
    latest = {origin: max(periods, key=_end) for origin, periods in in_block.items()}
    rows: dict[tuple[Period | None, Origin], tuple[bool, ...]] = {}
    for period, origin in {(fact.period, fact.origin) for fact in index.facts}:
        length = period and length_of(period)
        rows[period, origin] = (
            *(length == months for months in MONTHS_LONG),
            bool(period and period.last_year),
            *_beside(period, origin.report_period),
            *_beside(period, latest.get(origin)),
        )
    return np.array([rows[fact.period, fact.origin] for fact in index.facts])


def _end(period: Period) -> tuple[int, int]:
    return period.last_year or period.year or 0, period.last_month or period.month or 12


def _beside(period: Period | None, other: Period | None) -> tuple[bool, ...]:
    if not (period and period.year and other and other.year):
        return (False,) * (len(YEARS_APART) + 1)
    (year, month), (other_year, other_month) = _end(period), _end(other)
    apart = min(max(year - other_year, YEARS_APART[0]), YEARS_APART[-1])
    return *(apart == years for years in YEARS_APART), month == other_month


def _of_kind(fact: Fact) -> tuple[float, ...]:
    unit = unit_kind(fact.quantity)
    in_sentence = fact.id.rpartition("n")[2] if fact.origin.modality == "text" and fact.quantity else ""
    return (
        fact.origin.modality == "chart",
        fact.baseline == "year",
        fact.baseline == "month",
        bool(fact.quantity and fact.quantity.scale > 1),
        unit in (POINTS, "basis_points"),
        "/" in unit,
        fact.is_note,
        1 - fact.confidence,
        in_sentence == "0",
        in_sentence == "1",
        bool(fact.origin.title),
    )
