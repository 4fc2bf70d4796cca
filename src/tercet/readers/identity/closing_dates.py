"""Finds the dates on which a report says that its year, half year or quarter ended."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tercet.document import Period
from tercet.language.lexicon import phrase_pattern
from tercet.language.periods import find_periods
from tercet.language.text import fold

MONTHS_ENDED = {"year_ended": 12, "quarter_ended": 3, "half_year_ended": 6, "nine_months_ended": 9}
"""The length of the period after each kind of phrase. Of those that end together, the first is the report's."""
REACH = 45
"""Characters between "year ended" and its date."""
_DAY = re.compile(r"[\d./ 日일]")


class Closing(NamedTuple):
    """The last month of a period of accounts, and the period's length in months."""

    year: int
    month: int
    length: int

    @property
    def period(self) -> Period:
        """A fiscal year is named by the year in which it ends."""
        if self.length == 12:
            return Period(year=self.year)
        first = self.month - self.length + 1
        if first < 1:
            return Period(year=self.year - 1, last_year=self.year, month=first + 12, last_month=self.month)
        return Period(year=self.year, month=first, last_month=self.month)


def closings_after(key: str, texts: Iterable[str]) -> Iterator[Closing]:
    """Yields the date beside each phrase such as "year ended". Some languages put the date first."""
    for text in texts:
        # All kinds are sought together, so that "half year ended" is not taken for "year ended".
        for found in phrase_pattern("identity", *MONTHS_ENDED).finditer(fold(text)):
            if not phrase_pattern("identity", key).fullmatch(found[0]):
                continue
            after, before = text[found.end() :][:REACH], text[max(0, found.start() - REACH) : found.start()]
            nearest = [(span, after) for span in find_periods(after)[:1] if span.start < REACH / 3]
            nearest += [(span, before) for span in find_periods(before)[-1:] if len(before) - span.end < REACH / 2]
            for span, side in nearest[:1]:
                year, month = span.period.last_year or span.period.year, span.period.last_month or span.period.month
                if year and month:
                    if month == 1 and _is_first_week(side[max(0, span.start - 3) : span.end + 3]):
                        year, month = year - 1, 12
                    yield Closing(year, month, MONTHS_ENDED[key])


def closings_of_ranges(lines: Iterable[str]) -> Iterator[Closing]:
    """Yields the end of each range of dates, such as 01.04.2023 - 31.03.2024, that is whole quarters long."""
    joints = (phrase_pattern("period_joints", "to"), phrase_pattern("identity", "until"))
    for line in lines:
        spans = find_periods(line)
        ranges = [span.period for span in spans if span.period.last_year and span.period.last_month]
        for first, last in pairwise(spans):
            between = _DAY.sub("", fold(line[first.end : last.start]))
            if not last.period.last_month and any(joint.fullmatch(between) for joint in joints):
                ends = {"last_year": last.period.year, "last_month": last.period.month}
                ranges.append(first.period.model_copy(update=ends))
        for each in ranges:
            if each.last_year and each.last_month and (length := months_in(each)) in MONTHS_ENDED.values():
                yield Closing(each.last_year, each.last_month, length)


def months_in(period: Period) -> int:
    """Returns the length of a run of months, and 0 for any other period."""
    if not (period.month and period.last_month):
        return 0
    years = period.last_year - period.year if period.last_year and period.year else 0
    return 12 * years + period.last_month - period.month + 1


def _is_first_week(date: str) -> bool:
    """A year of 52 or 53 weeks that ends on 2 January is the year before."""
    numbers = [int(number) for number in re.findall(r"(?<!\d)\d\d?(?!\d)", date)]
    return bool(numbers) and max(numbers) <= 7
