"""Splits a header, a series' name or a clause into what it names and the period, role and baseline that it states."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tercet.document import Period, Quantity
from tercet.facts.roles import Baseline, Role
from tercet.language.dates import days_in, month_of
from tercet.language.layout import split_part_marker
from tercet.language.lexicon import per_language, phrase_pattern
from tercet.language.periods import find_periods
from tercet.language.relative_periods import length_in
from tercet.language.text import UNSPACED, fold
from tercet.language.units import PERCENT, POINTS, parse_unit, split_unit
from tercet.language.words import Word, cues_of, with_minor_words, words_of

MOVING = ("rise", "fall", "rate")
BASELINES: dict[str, Baseline] = {"over_year": "year", "over_month": "month"}
_NOT_NAMING = (*MOVING, *BASELINES, "share", "reached", "than")
_INDEX_BASE = re.compile(r"[^\s(,/]*\s*=\s*100\)?")
_NUMBERING = re.compile(r"^(?:\(?\d{1,2}\)|\d{1,2}[.、](?!\d)|\(?[一二三四五六七八九十]+[)、])\s*")
_BILINGUAL = re.compile(rf"[{UNSPACED}] ?[A-Z][a-z/][^{UNSPACED}]*$")
_SHORT_YEAR = re.compile(r"(?<=/)\d\d(?= |$)")
FOOTNOTE_MARK = re.compile(r"\[(\d{1,3})\]")


@dataclass(frozen=True)
class Header:
    name: str
    """Without its marker, numbering and unit."""
    period: Period | None
    period_text: str
    moves: bool
    is_share: bool
    baseline: Baseline | None
    is_index: bool
    base_period: Period | None
    year_offset: int = 0
    """-1 for a column of last year's amounts."""
    counts_move: bool = False
    """Whether its word for a rise or fall is one used of amounts: 增加, not 增长."""
    length: int | None = None
    """In months, where it says "three months ended"."""
    borrowed: bool = False
    """Taken over from the column before."""

    @property
    def names_something(self) -> bool:
        return bool(naming_words(self.name))


@per_language(65536)
def read_header(text: str) -> Header:
    name = FOOTNOTE_MARK.sub("", split_unit(split_part_marker(text)[1])[0]).strip(" *")
    # The number of "1. Quartal" is no numbering.
    if (found := _NUMBERING.match(fold(name))) and not any(span.start == 0 for span in find_periods(name)):
        name = name[found.end() :]
    base = _INDEX_BASE.search(fold(name))
    base_spans = find_periods(name[base.start() : base.end()]) if base else ()
    keys = [cue.key for cue in cues_of(name)]
    if base:
        name = (name[: base.start()] + name[base.end() :]).strip(" (（")
    spans = [span for span in find_periods(name) if span.year_offset is None]
    # 2024年度末(2025年3月31日) ends on the day that it names.
    days = days_in(name) if len(spans) > 1 else ()
    dates = (
        span for span in spans for day in days[:1] if span.period.year and day.start < span.end and span.start < day.end
    )
    span = next(dates, spans[0] if spans else None)
    baseline = next((BASELINES[key] for key in keys if key in BASELINES), None)
    return Header(
        name="" if parse_unit(name) else name,
        period=span.period if span else None,
        period_text=name[span.start : span.end] if span else "",
        moves=any(key in MOVING for key in keys),
        is_share="share" in keys,
        baseline=baseline or ("year" if any(span.year_offset for span in base_spans) else None),
        is_index=bool(base),
        year_offset=0
        if base or set(keys) & {*MOVING, "than"}
        else min((s.year_offset or 0 for s in find_periods(name)), default=0),
        length=length_in(name),
        counts_move="rate" not in keys and bool(phrase_pattern("prose", "counted_move").search(fold(name))),
        base_period=next((span.period for span in base_spans if span.period.year), None),
    )


def dated_header(text: str, day_first: bool | None) -> Header:
    """Reads a header that may be a date in digits, whose month then becomes its period."""
    month = month_of(text, day_first)
    if month is None:
        return read_header(text)
    # A question writes the year in full.
    dated = _SHORT_YEAR.sub(str(month.year), text)
    return replace(read_header(dated), period=month, period_text=dated)


@per_language(65536)
def naming_words(text: str) -> tuple[Word, ...]:
    """Returns a label's words without those that give its period, role or baseline, which facts hold separately."""
    spans = [(cue.start, cue.end) for cue in cues_of(text) if cue.key in _NOT_NAMING]
    spans += [(span.start, span.end) for span in find_periods(text)]
    words = words_of(text, spans + [found.span() for found in FOOTNOTE_MARK.finditer(text)])
    # A label in two languages says one thing twice: 收市价 Close.
    twice = _BILINGUAL.search(text)
    return tuple(replace(word, weight=0) if twice and word.start > twice.start() else word for word in words)


@per_language(65536)
def label_words(text: str) -> tuple[Word, ...]:
    """Returns all of a label's words. Those that do not name anything have no weight."""
    spans = [(cue.start, cue.end) for cue in cues_of(text)] + [(span.start, span.end) for span in find_periods(text)]
    return with_minor_words(text, naming_words(text), (edge for span in spans for edge in span))


def join_periods(periods: Iterable[Period | None]) -> Period | None:
    """Combines the periods of nested headers, innermost first. A month takes its year from the headers around it."""
    known = [period for period in periods if period]
    if not known or known[0].year:
        inner_month = next((period for period in known[1:] if period.month and not period.year), None)
        if inner_month and not known[0].month:
            return inner_month.model_copy(update={"year": known[0].year})
        return known[0] if known else None
    year = next((period.last_year or period.year for period in known if period.year), None)
    return known[0].model_copy(update={"year": year})


def role_of(quantity: Quantity | None, moves: bool, is_share: bool) -> Role:
    """Tells whether a figure is a level, growth, change or share, from its unit and what its labels say."""
    unit = parse_unit(quantity.unit) if quantity else None
    relative = unit is None or unit.kind == PERCENT
    if unit and unit.kind in (POINTS, "basis_points"):
        return "change"
    if is_share and relative and not moves:
        return "share"
    return "level" if not moves else "growth" if relative else "change"


def unit_kind(quantity: Quantity | None) -> str:
    """Returns the kind of a quantity's unit without its scale, or the unit as printed if it is unknown."""
    if quantity is None:
        return ""
    unit = parse_unit(quantity.unit)
    return unit.kind if unit else quantity.unit
