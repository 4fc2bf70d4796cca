"""Says a figure's period as it is printed, so that a quarter, a fiscal year and a forecast stay what they are."""

import re
from collections.abc import Sequence

from tercet.bench.questions.templates import Templates
from tercet.document import Period
from tercet.facts.fact import Origin
from tercet.facts.index import squeezed
from tercet.language.lexicon import in_force, period_words
from tercet.language.periods import find_periods, parse_period, without_periods

MAX_CODE = 18
"""Characters of a label such as Q3 FY24."""
MAX_QUARTER = 24
"""Characters of a quarter in words, with its year."""

_REMARK = re.compile(r"\s*[(（]([^()（）]*)[)）]$")
_DAY_AND_YEAR = re.compile(r"(?<=\d) (?=\d{4}$)")
_MONTH_AND_YEAR = re.compile(r"\d{4}\W+[^\W\d]{3,}\.?|[^\W\d]{3,}\W+\d{4}")
_STACKED = re.compile(r"\d{4} .*[^\W\d]{3}")
"""A year's header and the one below it, which no language says in that order."""
_PLAIN_YEAR = re.compile(r"(?!(?i:fiscal))(?:[^\W\d]{3,5} )?\d{4}年?")
_FORECAST = re.compile(r"(?:FY ?)?(\d\d(?:\d\d)?) ?[EFP]\b", re.IGNORECASE)


def say_when(printed: str, templates: Templates, language: str) -> str:
    """Words a label that is a period and nothing else. Returns an empty string for any other, or if it has no year."""
    printed, remark = printed.strip(" *"), ""
    if found := _REMARK.search(printed):
        printed, remark = printed[: found.start()], "" if templates.pattern("generic").fullmatch(found[1]) else found[0]
    if not has_year(printed) or any(map(str.isdigit, remark)):
        return ""
    period = parse_period(printed)
    says_forecasts = "forecast" in templates.entries
    is_month = period and period.month and not period.last_month and _MONTH_AND_YEAR.fullmatch(printed)
    if period and (is_month or is_calendar(printed.removesuffix("A") if says_forecasts else printed, period)):
        return period_words(period, language, with_year=True) + remark
    if period and _FORECAST.fullmatch(printed) and says_forecasts and printed[0].isdigit():
        return templates.say("forecast", when=period_words(period, language, with_year=True)) + remark
    if span := templates.pattern("period").fullmatch(printed):
        length, rest = span.groupdict().get("length"), span.groupdict().get("rest") or printed
        rest = _DAY_AND_YEAR.sub(", ", rest)
        return (templates.say("the_period", length=length.lower(), rest=rest) if length else rest) + remark
    longest = MAX_QUARTER if period and _is_quarter(period) else MAX_CODE
    return printed + remark if period and len(printed) <= longest and not _STACKED.match(printed) else ""


def join_stacked_period(headers: Sequence[str], templates: Templates, language: str) -> list[str]:
    """Makes one header of a year and the quarter under it, whose number and word may be headers of their own."""
    for at, header in enumerate(headers[:-1]):
        year = parse_period(header)
        if not year or year.month or year.last_year or not _PLAIN_YEAR.fullmatch(header):
            continue
        part = " ".join(sorted(headers[at + 1 :], key=lambda each: not each[0].isdigit()))
        part = part.replace("°", "º")  # A degree sign is often typed for the ordinal's.
        joined = templates.say("of_year", part=part, year=period_words(year, language, with_year=True))
        if (period := parse_period(joined)) and _is_quarter(period) and say_when(joined, templates, language):
            return [*headers[:at], joined]
    return list(headers)


def _is_quarter(period: Period) -> bool:
    return bool(period.month and period.last_month == period.month + 2 and not period.last_year)


def is_calendar(printed: str, period: Period) -> bool:
    """Whether a label is just a calendar year or month, with no day, quarter or mark of an estimate."""
    forms = (str(period.year), *(period_words(period, own.code, with_year=True) for own in in_force()))
    return not (period.last_year or period.last_month) and squeezed(printed) in map(squeezed, forms)


def has_year(label: str) -> bool:
    return any(span.period.year for span in find_periods(label))


def is_forecast(printed: str) -> bool:
    return bool(_FORECAST.search(printed))


def report_year(origin: Origin) -> Period | None:
    """Returns the calendar year that a report's title names, where that is its whole period."""
    spans, period = find_periods(origin.report_title), origin.report_period
    is_named = period and any(
        span.period == period and is_calendar(origin.report_title[span.start : span.end], period) for span in spans
    )
    is_title = any(map(str.isalpha, without_periods(origin.report_title)))
    return period if is_named and is_title and period and not period.month else None
