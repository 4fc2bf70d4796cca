"""Checks a date that a model wrote in digits, such as 2021-02-08, against the dates that a text prints in any form."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tercet.language.dates import infer_day_first
from tercet.language.periods import PeriodSpan, find_periods
from tercet.language.text import fold

DATE_IN_DIGITS = re.compile(
    r"(?<![\d./-])(?:(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)"
    r"|(?P<first>\d\d?)(?P<other_mark>[-/.])(?P<second>\d\d?)(?P=other_mark)(?P<last>\d{4}))(?![-/.]?\d)"
)
_SMALL_NUMBER = re.compile(r"(?<!\d)\d\d?(?!\d)")
_DAY_AFTER = re.compile(r" ?(\d\d?)(?![.,]?\d)")
_DAY_BEFORE = re.compile(r"(?<![\d.,])(\d\d?)\D{1,7}$")
_YEAR_NEAR = re.compile(r"\D{0,3}(?:\d\d?\D{1,6})?(\d{4})(?!\d)")


class Day(NamedTuple):
    year: int | None
    month: int
    day: int


def prints_date(text: str, written: str) -> bool:
    """Tells whether the text names the day that `written` gives in digits."""
    return not set(_days_in(fold(written))).isdisjoint(_days_in(fold(text)))


def _days_in(text: str) -> Iterator[Day]:
    for found in DATE_IN_DIGITS.finditer(text):
        if found["year"]:
            yield Day(int(found["year"]), int(found["month"]), int(found["day"]))
            continue
        (day_first, _), year = infer_day_first([found[0]]), int(found["last"])
        if day_first is not False:
            yield Day(year, int(found["second"]), int(found["first"]))
        if day_first is not True:
            yield Day(year, int(found["first"]), int(found["second"]))
    worded = DATE_IN_DIGITS.sub(" ", text)
    for span in find_periods(worded):
        if span.period.month and not span.period.last_month and (day := _day_of(span, worded)):
            near = _YEAR_NEAR.match(worded, span.end)
            yield Day(span.period.year or (int(near[1]) if near else None), span.period.month, day)


def _day_of(span: PeriodSpan, text: str) -> int | None:
    """A period knows no days, so the day is the number within it, or else the one beside it."""
    own = text[span.start : span.end]
    numbers = [int(digits) for digits in _SMALL_NUMBER.findall(own)]
    if span.period.month in numbers and (len(numbers) > 1 or not re.search(r"[^\W\d]{2}", own)):
        numbers.remove(span.period.month)
    beside = _DAY_AFTER.match(text, span.end) or _DAY_BEFORE.search(text[: span.start])
    return numbers[0] if numbers else int(beside[1]) if beside else None
