"""Reads days. In a date such as 03/02/2023, only the other dates of a table tell the day from the month."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tercet.document import Period
from tercet.language.lexicon import per_language
from tercet.language.periods import PeriodSpan, find_periods, full_year
from tercet.language.text import fold

_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2((?:19|20)\d\d|(?<=/)\d\d)(?: \d\d?:\d\d.*)?")
_DAY_IN_DIGITS = re.compile(
    r"(?<![\d.,/-])(?:(?P<first_year>(?:19|20)\d\d)[/.-] ?)?(?P<first>\d\d?)(?:[/-]|\.(?=\d\d?\.)|(?<=\d\d)\.(?=\d\d))"
    r"(?P<second>\d\d?)(?:[/.-](?P<year>(?:19|20)?\d\d))?(?![\d%])"
)
_DAY = re.compile(r"(?<![\d.,'])(\d\d?)(?![.,]?\d|%| ?[月월])( ?[日号일])?")
LAST_DAY = 31
MAX_DATE = 36
"""Characters."""
DAY_REACH = 6
"""Characters between a day and its month: "1st of July"."""

Day = tuple[int, int]
"""A month, and a day in it."""


class DaySpan(NamedTuple):
    start: int
    end: int
    days: frozenset[Day]
    """Two, where the order of day and month cannot be told."""


def infer_day_first(texts: Iterable[str]) -> tuple[bool | None, str]:
    """Returns whether the dates put the day first, or None if nothing tells.

    With None comes one of the dates that can be read both ways, if there is any.
    """
    dates = [
        found for text in texts if len(text) < 25 and text[:1].isdigit() and (found := _DATE.fullmatch(fold(text)))
    ]
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    if day_first != any(int(date[3]) > 12 for date in dates):
        return day_first, ""
    return None, next((date[0] for date in dates if 12 >= int(date[1]) != int(date[3]) <= 12), "")


def month_of(text: str, day_first: bool | None) -> Period | None:
    """Returns the month of a date in digits, or None if the text is no date or the order is unknown."""
    found = None if day_first is None else _DATE.fullmatch(fold(text))
    if not found or not 1 <= (month := int(found[3 if day_first else 1])) <= 12:
        return None
    return Period(year=int(found[4]) if len(found[4]) == 4 else full_year(int(found[4])), month=month)


@per_language(16384)
def days_in(text: str) -> tuple[DaySpan, ...]:
    """Finds the days of the year that a text names, in digits or beside a month's name."""
    folded = fold(text)
    found = [
        DaySpan(*date.span(), days)
        for date in _DAY_IN_DIGITS.finditer(folded)
        if (days := _valid_days(date)) and (date["year"] or date["first_year"] or date[0] == folded.strip())
    ]
    months = (span for span in find_periods(text) if span.period.month and not span.period.last_month)
    for span in months:
        start, end = max(0, span.start - DAY_REACH), span.end + DAY_REACH
        numbers = [
            number
            for number in _DAY.finditer(folded)
            if start <= number.end() and number.start() <= end and _is_day_of(number, span, folded)
        ]
        if numbers and not any(day.start < span.end and span.start < day.end for day in found):
            day = min(numbers, key=lambda number: max(span.start - number.end(), number.start() - span.end))
            days = frozenset({(span.period.month or 0, int(day[1]))})
            found.append(DaySpan(min(day.start(), span.start), max(day.end(), span.end), days))
    return tuple(found)


def _valid_days(date: re.Match[str]) -> frozenset[Day]:
    first, second = int(date["first"]), int(date["second"])
    readings = [(first, second)] if date["first_year"] else [(first, second), (second, first)]
    return frozenset((month, day) for month, day in readings if 1 <= month <= 12 and 1 <= day <= LAST_DAY)


def _is_day_of(number: re.Match[str], month: PeriodSpan, folded: str) -> bool:
    """Within the month's own words, a number may be a short year, unless a sign for "day" follows."""
    is_inside = month.start <= number.start() < month.end
    if number[2]:
        return number.start() > month.start
    is_short_year = month.period.year and str(month.period.year) not in folded
    return 1 <= int(number[1]) <= LAST_DAY and not (is_inside and is_short_year)


def in_iso(text: str) -> str:
    """Writes a text that is one whole date as YYYY-MM-DD. Any other stays, as does a date that can be read two ways."""
    days = {day for span in days_in(text) for day in span.days}
    years = {span.period.year for span in find_periods(text)} - {None}
    if len(days) != 1 or len(years) != 1 or len(text) > MAX_DATE:
        return text
    ((month, day),) = days
    return f"{years.pop()}-{month:02}-{day:02}"
