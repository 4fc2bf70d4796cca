"""Finds the terms, numbers, durations and dates within a text, so that cells of words can be filtered and ordered."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tercet.language.dates import month_of
from tercet.language.lexicon import per_language
from tercet.language.numbers import parse_quantity
from tercet.language.periods import find_periods
from tercet.language.text import SPACED_WORD, UNSPACED, fold, unaccented
from tercet.language.words import stem

MAX_DATED = 48
"""Characters. A longer cell is a sentence, whatever dates it names."""
MAX_DIGITS = 18
DURATION = re.compile(r"(?<![\d.:])(?:(\d{1,3}):)?(\d{1,3}):(\d\d(?:\.\d+)?)(?![\d:])")
YEAR = re.compile(r"(?<![\d.,])(?:1\d|20)\d\d(?![.,]?\d)")
_TERM = re.compile(rf"\d+|[{UNSPACED}]|{SPACED_WORD}")
_NUMBER = re.compile(r"(?:^-)?\d+(?:[.,]\d+)*")
_CLOCK = re.compile(r"[ T]\d\d?:\d\d.*")
_DAY_AFTER = re.compile(r"[-/. ]{0,2}(\d\d?)(?![\d:])")
_DAY_BEFORE = re.compile(r"(?<![\d:])(\d\d?)(?:[a-z]{2}|[.º])?[-/ ]?(?:[a-z]{2} )?$")
_SHORT_NUMBER = re.compile(r"(?<!\d)\d\d?(?!\d)")


class Date(NamedTuple):
    """A part that is not given is 0."""

    year: int
    month: int = 0
    day: int = 0


class DateSpan(NamedTuple):
    """A date or a run of dates, and where it stands in a text."""

    start: int
    end: int
    first: Date
    last: Date


def terms_in(text: str) -> list[str]:
    """Cuts a text into stems, runs of digits and, where a script has no spaces, single characters."""
    return [stem(term) if term[1:].isalpha() else term for term in _TERM.findall(unaccented(fold(text)))]


def numbers_in(text: str, decimal_mark: str) -> list[float]:
    """Returns the first two numbers of a text such as "W 21–14". A duration such as 1:36:24 is one, in seconds."""
    folded = fold(text)
    if found := DURATION.search(folded):
        return [seconds_of(found)]
    values = (_value(digits, decimal_mark) for digits in _NUMBER.findall(folded)[:2] if len(digits) <= MAX_DIGITS)
    return [value for value in values if value is not None]


def seconds_of(duration: re.Match[str]) -> float:
    return 3600 * int(duration[1] or 0) + 60 * int(duration[2]) + float(duration[3])


def date_in(text: str, day_first: bool | None) -> DateSpan | None:
    """Returns the first date that a cell names."""
    return _first_date(_CLOCK.sub("", text), day_first) if len(text) <= MAX_DATED else None


def dates_in(text: str) -> Iterator[DateSpan]:
    """Yields the periods that a text names, each with the day that stands beside its month."""
    folded = fold(text)
    for span in (span for span in find_periods(text) if span.year_offset is None):
        period, start, end, day = span.period, span.start, span.end, 0
        if period.month and not period.last_month:
            start, end, day = _with_day(folded, start, end, period.month)
        year = period.year or 0
        if day and not year and (later := YEAR.match(folded, end + len(re.split(r"[^, ]", folded[end:])[0]))):
            year, end = int(later[0]), later.end()
        last = Date(period.last_year or year, period.last_month or period.month or 0, day)
        yield DateSpan(start, end, Date(year, period.month or 0, day), last)


@per_language(65536)
def _first_date(text: str, day_first: bool | None) -> DateSpan | None:
    if (period := month_of(text, day_first)) and period.year and period.month:
        date = Date(period.year, period.month, int(_SHORT_NUMBER.findall(fold(text))[0 if day_first else 1]))
        return DateSpan(0, len(text), date, date)
    found, year = next(dates_in(text), None), YEAR.search(fold(text))
    if year is None or (found and found.first.year):
        return found
    # The language files know only the years that reports speak of.
    date = found.first._replace(year=int(year[0])) if found else Date(int(year[0]))
    return DateSpan(min(found.start, year.start()) if found else year.start(), year.end(), date, date)


def _with_day(folded: str, start: int, end: int, month: int) -> tuple[int, int, int]:
    within = [int(digits) for digits in _SHORT_NUMBER.findall(folded[start:end])]
    is_named = any(character.isalpha() and character not in "年月日号년월일" for character in folded[start:end])
    if not is_named and month in within:
        within.remove(month)
    if within and (YEAR.search(folded[start:end]) or not is_named):
        return start, end, within[0] * (within[0] <= 31)
    if (before := _DAY_BEFORE.search(folded[:start])) and 0 < int(before[1]) <= 31:
        return before.start(), end, int(before[1])
    if (after := _DAY_AFTER.match(folded, end)) and 0 < int(after[1]) <= 31:
        return start, after.end(), int(after[1])
    return start, end, 0


def _value(digits: str, decimal_mark: str) -> float | None:
    if digits.isdigit():
        return float(digits)
    quantity = parse_quantity(digits, decimal_mark)
    return quantity.value if quantity else None
