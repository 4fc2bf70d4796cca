"""Finds years, months, quarters and ranges of them in text, by the templates in the language files."""

import re
from dataclasses import dataclass

from tercet.document import Period
from tercet.language.lexicon import in_force, meaning, per_language, phrase_pattern, section
from tercet.language.numbers import count_pattern, parse_count
from tercet.language.text import fold, without_note_marks
from tercet.language.units import unit_pattern

MONTHS_IN = {"quarter": 3, "half": 6}
LAST_SHORT_YEAR = 50
"""'50 is 2050, and '51 is 1951."""
_UNIT_HEADER = re.compile(r"[$€£¥] ?(?:'|000|m\b|bn\b)")
_DAYS_BETWEEN = re.compile(r"^\d\d?\b|\b\d\d?[./]?$")
ROMAN = ("i", "ii", "iii", "iv")
YEAR_OFFSETS = {"this_year": 0, "last_year": -1, "year_before_last": -2}


@dataclass(frozen=True)
class PeriodSpan:
    """A period that a text names, and where it stands. A relative year, as in "last year", has an offset."""

    start: int
    end: int
    period: Period
    year_offset: int | None = None
    """For "this year" and "last year": the distance from the year under discussion."""

    def resolve(self, context: Period | None) -> Period:
        """Returns the period, with its year taken from the context if it names none."""
        if self.period.year or not (context and context.year):
            return self.period
        year = (context.last_year or context.year) + (self.year_offset or 0)
        return self.period.model_copy(update={"year": year})


@per_language(16384)
def find_periods(text: str) -> tuple[PeriodSpan, ...]:
    """Finds every period in the text, in order. A range such as 2024年1—5月 counts as one."""
    folded = fold(text)
    atoms = [
        span for kind, pattern in _patterns() for found in pattern.finditer(folded) if (span := _atom(kind, found))
    ]
    spans: list[PeriodSpan] = []
    for atom in sorted(atoms, key=lambda span: (span.start, -span.end)):
        if not spans or atom.start >= spans[-1].end:
            spans.append(atom)
    for join in (_year_with_months, _run):
        joined: list[PeriodSpan] = []
        for span in spans:
            whole = join(joined[-1], span, folded[joined[-1].end : span.start]) if joined else None
            joined[-1:] = [whole] if whole else [*joined[-1:], span]
        spans = joined
    return tuple(spans)


def parse_period(text: str) -> Period | None:
    """Returns the period if the whole text is one that needs no context, and otherwise None."""
    text = without_note_marks(text.strip(" *"))
    spans = find_periods(text)
    whole = len(spans) == 1 and spans[0].end - spans[0].start == len(text) and spans[0].year_offset is None
    return spans[0].period if whole else None


def without_periods(text: str) -> str:
    """Puts a space in place of each period that the text names."""
    for span in reversed(find_periods(text)):
        text = f"{text[: span.start]} {text[span.end :]}"
    return text


def is_in_era(text: str) -> bool:
    """Tells whether the text counts its year in another calendar, as 令和5年 and พ.ศ. 2566 do."""
    return any(pattern.search(fold(text)) for kind, pattern in _patterns() if kind == "era_year")


def full_year(short: int) -> int:
    """Expands a two-digit year to four digits."""
    return short + (1900 if short > LAST_SHORT_YEAR else 2000)


@per_language()
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    year = r"(?<![\d.])(?<!\d,)(?P<{}>(?:19|20)\d\d)(?![.,]?\d)"
    slots = {
        "year": year.format("year"),
        "last_year": r"(?P<last_year>(?:19|20)?\d\d)(?![.,]?\d)",
        "short_year": r"(?P<short_year>\d\d)(?![.,]?\d|%)",
        "n": rf"(?<!\d\.)(?P<n>{count_pattern()})",
        "m": f"(?P<m>{count_pattern()})",
        "month": f"(?P<month>{phrase_pattern('months').pattern})",
        "short_month": f"(?P<month>{phrase_pattern('short_months').pattern})",
        "quarter": f"(?P<quarter>{phrase_pattern('quarters').pattern})",
        "era": f"(?P<era>{phrase_pattern('eras').pattern})",
        "to": f" ?{phrase_pattern('period_joints', 'to').pattern} ?",
        "no_unit": "(?P<no_unit>)",
    }
    return [
        (kind, re.compile(re.sub(r"\{([a-z_]+)\}", lambda slot: slots[slot[1]], template)))
        for kind, templates in section("periods").items()
        for template in templates
    ]


def _is_amount(folded: str, end: int) -> bool:
    start = end + folded.startswith(" ", end)
    # In "2021 £000" the sign opens a column's unit.
    return bool(unit_pattern().match(folded, start)) and not _UNIT_HEADER.match(folded, start)


def _atom(kind: str, found: re.Match[str]) -> PeriodSpan | None:
    if kind in YEAR_OFFSETS:
        return PeriodSpan(found.start(), found.end(), Period(), YEAR_OFFSETS[kind])
    parts = found.groupdict()
    if parts.get("no_unit") is not None and _is_amount(found.string, found.end("no_unit")):
        return None
    year = int(parts["year"]) if parts.get("year") else None
    if parts.get("short_year"):
        year = full_year(int(parts["short_year"]))
    if parts.get("era_year"):
        era = meaning("eras", parts["era"]) if parts.get("era") else in_force()[0].head.get("era")
        year = int(era or 0) + (int(parts["era_year"]) if parts["era_year"].isdigit() else 1)
    last_year = int(str(year)[: 4 - len(parts["last_year"])] + parts["last_year"]) if parts.get("last_year") else None
    if year and last_year == year - 99:
        last_year = year + 1
    if year and last_year and last_year <= year:
        return None
    first, last = _months(kind, _first_number(parts), parse_count(parts.get("m") or ""))
    if not (year or first):
        return None
    if first is not None and not 1 <= first <= (last or first) <= 12:
        return None
    period = Period(year=year, last_year=last_year, month=first, last_month=last if last != first else None)
    return PeriodSpan(found.start(), found.end(), period)


def _first_number(parts: dict[str, str | None]) -> int | None:
    month, quarter = parts.get("month"), parts.get("quarter")
    named = (month and (meaning("months", month) or meaning("short_months", month))) or (
        quarter and meaning("quarters", quarter)
    )
    if roman := parts.get("roman"):
        return ROMAN.index(roman) + 1
    return int(named) if named else parse_count(parts.get("n") or "")


def _months(kind: str, first: int | None, last: int | None) -> tuple[int | None, int | None]:
    if kind in ("first_half", "second_half"):
        kind, first = "half", 1 if kind == "first_half" else 2
    if first is None:
        return None, None
    length = MONTHS_IN.get(kind.removeprefix("first_").removesuffix("s"), 1)
    if kind.startswith("first_"):
        return 1, first * length
    return (first - 1) * length + 1, (last or first) * length


def _year_with_months(left: PeriodSpan, right: PeriodSpan, between: str) -> PeriodSpan | None:
    if between.strip() and not phrase_pattern("period_joints", "of").fullmatch(between.strip()):
        return None
    for years, months in ((left, right), (right, left)):
        if not years.period.month and months.period.month and not months.period.year and months.year_offset is None:
            update = {"year": years.period.year, "last_year": years.period.last_year}
            return PeriodSpan(left.start, right.end, months.period.model_copy(update=update), years.year_offset)
    return None


def _run(left: PeriodSpan, right: PeriodSpan, between: str) -> PeriodSpan | None:
    first, last = left.period, right.period
    joint = _DAYS_BETWEEN.sub("", between.strip()).strip() if first.month else between.strip()
    if not phrase_pattern("period_joints", "to").fullmatch(joint) or bool(first.month) != bool(last.month):
        return None
    if first.last_year or last.last_year or not (first.month or (first.year and last.year)):
        return None
    year = first.year or last.year
    last_year = last.year if last.year != year else None
    last_month = last.last_month or last.month
    is_one_month = last_month == first.month and not last_year
    period = Period(year=year, last_year=last_year, month=first.month, last_month=None if is_one_month else last_month)
    return PeriodSpan(left.start, right.end, period, left.year_offset)
