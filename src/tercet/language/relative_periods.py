"""Periods that are told from another: "the three months ended June 30", "last quarter", "a year earlier"."""

import re
from dataclasses import replace

from tercet.document import Period
from tercet.language.lexicon import listed_pattern, per_language
from tercet.language.periods import PeriodSpan, find_periods
from tercet.language.text import fold

YEAR, QUARTER = 12, 3
LENGTHS = (3, 6, 9)
"""In months: the keys of a language's `lengths`."""
REACH = 6
"""Characters between the words for a length and the date that ends it."""


def length_in(text: str) -> int | None:
    """Returns the months that words such as "nine months ended" speak of."""
    return next((months for months in LENGTHS if listed_pattern("lengths", str(months)).search(fold(text))), None)


def length_of(period: Period) -> int:
    """Returns its months within one year. A run may go on into the next."""
    return ((period.last_month or period.month or YEAR) - (period.month or 1)) % YEAR + 1


def ending_with(period: Period, months: int | None) -> Period:
    """Returns the run of months that ends with this one. Its year stays that of its end."""
    if not (months and period.month) or period.last_month:
        return period
    return period.model_copy(update={"month": (period.month - months) % YEAR + 1, "last_month": period.month})


@per_language(16384)
def find_whole_periods(text: str) -> tuple[PeriodSpan, ...]:
    """As `find_periods`, but a date that ends a run of months stands for all of them."""
    folded, spans = fold(text), list(find_periods(text))
    for months in LENGTHS if spans else ():
        for found in listed_pattern("lengths", str(months)).finditer(folded):
            at = min(range(len(spans)), key=lambda at: _gap(found, spans[at]))
            if _gap(found, spans[at]) <= REACH:
                spans[at] = replace(spans[at], period=ending_with(spans[at].period, months))
    return tuple(spans)


def _gap(words: re.Match[str], span: PeriodSpan) -> int:
    return max(span.start - words.end(), words.start() - span.end)


def with_quarter_named(question: str, report: Period | None) -> str:
    """Adds the quarter that "last quarter" or "a year earlier" means to a question on a quarterly report."""
    if (
        not (report and report.year and report.last_month and length_of(report) == QUARTER)
        or report.last_month % QUARTER
    ):
        return question
    spans, folded = find_periods(question), fold(question)
    if any(span.year_offset is None for span in spans):
        return question
    steps = [
        (found.end(), back)
        for key, back in (("year_ago_quarter", 4), ("quarter_before", 1), ("latest_quarter", 0))
        if (found := listed_pattern("relative_quarters", key).search(folded))
    ]
    if not steps:
        return question
    end, back = steps[0]
    year, quarter = divmod(4 * report.year + report.last_month // QUARTER - 1 - back, 4)
    return f"{question[:end]} (Q{quarter + 1} {year}){question[end:]}"
