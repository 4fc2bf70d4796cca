"""Gives a figure the period under which it is compared: "three months ended June 30" is a second quarter."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tercet.document import Period
from tercet.facts.fact import Fact, Tie
from tercet.language.lexicon import in_language, per_language, phrase_pattern
from tercet.language.numbers import count_pattern, parse_count
from tercet.language.periods import find_periods
from tercet.language.text import fold
from tercet.library.profiles.profile import Subject, end_of

MAX_GAP = 50
"""Periods. A longer gap is not filled."""
FIRST_WEEK = 7
WEEKS_A_MONTH = 52 / 12
TO_DATE = 0
"""In place of a number of months: from the start of the year."""
_DATING = (Tie.SERIES, Tie.SERIES_GROUP, Tie.NAME, Tie.GROUP, Tie.TITLE, Tie.BEFORE)
"""The labels that may date a figure, the nearest first."""


def period_of(fact: Fact, subject: Subject) -> Period | None:
    """What the fact leaves open is taken from its report. A company's years and quarters are its fiscal ones."""
    period = fact.period or subject.period
    if period and not period.year and subject.period:
        period = period.model_copy(update={"year": subject.period.last_year or subject.period.year})
    with in_language(fact.origin.language):
        printed = [span.period for span in find_periods(fact.period_text)]
    if (
        period
        and period.last_month
        and any(own.month for own in printed)
        and not any(own.last_month for own in printed)
    ):
        # "Three months ended October 1" is placed by its last day, which tells the fiscal quarter.
        period = Period(year=period.year, month=period.last_month)
    if not (period and period.year and fact.period_text) or period.last_month or period.last_year:
        return period
    with in_language(fact.origin.language):
        texts = [label.text for tie in _DATING for label in fact.labels if label.tie == tie]
        months = next((length for text in texts for length in _lengths(text)), None)
        day = next((day for text in (*texts, fact.period_text) for day in _days(text, period.month)), None)
    own = subject.period
    if not period.month and months not in (None, 12) and own and own.last_month and fact.origin.modality != "text":
        period = Period(year=period.year, month=own.last_month)
    if not period.month or (months is None and not (day and subject.kind == "company")):
        return period
    # A year or a quarter of whole weeks may end a few days into the next month.
    end = end_of(period) - bool(day and day <= FIRST_WEEK)
    return _fiscal(end, months, subject) if subject.kind == "company" else _run(end, months or (end - 1) % 12 + 1)


def _lengths(text: str) -> Iterator[int]:
    """Yields the number of months that a header says its figures cover."""
    folded = fold(text)
    for found in _length_pattern().finditer(folded):
        if count := parse_count(found["count"]):
            months = round(count / WEEKS_A_MONTH) if found["weeks"] else count
            yield from [months] if months in (3, 6, 9, 12) else []
    for key, months in (("year_to_date", TO_DATE), ("quarter_ended", 3), ("year_ended", 12)):
        yield from [months] if phrase_pattern("identity", key).search(folded) else []


@per_language()
def _length_pattern() -> re.Pattern[str]:
    month, week = (phrase_pattern("glossary", key).pattern for key in ("month", "week"))
    return re.compile(rf"(?P<count>{count_pattern()})[ -](?:{month}|(?P<weeks>{week}))")


def _days(text: str, month: int | None) -> Iterator[int]:
    """Yields the day, where the text has a date in this month."""
    for span in find_periods(text) if month else ():
        if span.period.month == month:
            around = fold(text[max(0, span.start - 3) : span.end + 4])
            numbers = [int(each) for each in re.findall(r"(?<![\d\['-])\d\d?(?![\d\]%])", around)]
            if month in numbers and not phrase_pattern("months").search(around) and not re.search("[a-z]{3}", around):
                numbers.remove(month)
            yield from (number for number in numbers if 1 <= number <= 31)


def _fiscal(end: int, months: int | None, subject: Subject) -> Period:
    """`months` is None for a balance on that date, which goes with the year or the quarter that it closes."""
    is_annual = not (subject.period and subject.period.last_month)
    is_year = months == 12 or (months is None and is_annual)
    year_end = subject.year_end or ((end - 1) % 12 + 1 if is_year else 12)
    # In months from the end of fiscal year 0, which a closing date may miss by a few days either way.
    fiscal_end = 3 * round((end - year_end + 12) / 3)
    if not subject.year_end and end % 3 and not is_year:
        return _run(end, months or 3)
    if is_year and fiscal_end % 12:
        return _run(end, months or 1)
    return _run(fiscal_end, 12 if is_year else 3 if months is None else months or (fiscal_end - 1) % 12 + 1)


def _run(end: int, months: int) -> Period:
    """Returns so many months up to `end`, which counts as `end_of` does."""
    (year, first), (last_year, last) = divmod(end - months, 12), divmod(end - 1, 12)
    if (first, months) == (0, 12):
        return Period(year=year)
    last_month = last + 1 if months > 1 else None
    return Period(year=year, last_year=last_year if last_year != year else None, month=first + 1, last_month=last_month)


def months_in(period: Period) -> int:
    return end_of(period) - 12 * (period.year or 0) - (period.month or 1) + 1


def label_of(period: Period) -> str:
    """Writes a quarter as `2024-Q2` and a half year as `2024-H1`."""
    letter, months = {3: "Q", 6: "H"}.get(months_in(period)), months_in(period)
    if letter and period.last_month and not period.last_month % months:
        return f"{period.year}-{letter}{period.last_month // months}"
    return str(period)


def in_order(periods: set[Period]) -> list[Period]:
    """By their ends, and of two that end together the shorter first."""
    return sorted(periods, key=lambda period: (end_of(period), months_in(period)))


def filled(periods: set[Period]) -> list[Period]:
    """With the years, or the months, that are missing between them."""
    filled = set(periods)
    years = sorted(each.year for each in periods if each.year and each == Period(year=each.year))
    months = sorted(end_of(each) - 1 for each in periods if each.month and not (each.last_month or each.last_year))
    for first, last in pairwise(years):
        filled |= {Period(year=year) for year in range(first, last) if last - first <= MAX_GAP}
    # The same month of each year is a yearly series.
    for first, last in pairwise(months):
        step = 12 if len({month % 12 for month in months}) == 1 else 1
        filled |= {
            Period(year=n // 12, month=n % 12 + 1) for n in range(first, last, step) if last - first <= MAX_GAP * step
        }
    return in_order(filled)
