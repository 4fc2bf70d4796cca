"""A question taken apart: its words, cues, periods and numbers. Nothing here decides how it is answered."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cache, cached_property

from tercet.document import Period
from tercet.language.lexicon import detect_language, section
from tercet.language.numbers import QuantitySpan, count_pattern, find_quantities, parse_count, parse_quantity
from tercet.language.periods import PeriodSpan, find_periods
from tercet.language.text import fold
from tercet.language.units import PERCENT, POINTS, Unit, parse_unit, unit_pattern
from tercet.language.words import Cue, Word, cues_of, with_minor_words, words_of

TYPE_WORD_WEIGHT = 0.6
"""For the noun in "which city": the document need not say what kind of thing its labels are."""
_CUE_PATTERNS = ("yes_no", "count", "count_periods", "in_points", "asks_figure", "asks_name")
"""Patterns that only show a cue, and take no words out of the question."""

_CODE = re.compile(r"[a-z]-\d+")
"""A number within a name: COVID-19."""


@dataclass(frozen=True)
class Numeral:
    """A small whole number: the 2 of "second highest", the 3 of "top three"."""

    start: int
    end: int
    value: int
    is_ordinal: bool


Span = Cue | PeriodSpan | QuantitySpan | Numeral


@dataclass(frozen=True)
class Question:
    text: str
    language: str
    words: tuple[Word, ...]
    """All of them. Those that are cues, periods or mere grammar have no weight."""
    cues: tuple[Cue, ...]
    periods: tuple[PeriodSpan, ...]
    """What it asks about."""
    base_periods: tuple[PeriodSpan, ...]
    """What it compares with."""
    quantities: tuple[QuantitySpan, ...]
    """Thresholds, claimed values, or parts of a label."""
    numerals: tuple[Numeral, ...]
    unit: Unit | None
    unit_text: str
    """The unit that the answer should have, as the question words it."""
    recent: int | None
    """5 for "in the last five years"."""
    type_word: int | None
    """The place among the words of the noun in "which city"."""

    def has(self, *keys: str) -> bool:
        return not self._keys.isdisjoint(keys)

    def cues_for(self, *keys: str) -> list[Cue]:
        return [cue for cue in self.cues if cue.key in keys]

    def places(self, *spans: Span | None) -> list[int]:
        """Which of the words these spans cover."""
        return [
            at
            for span in spans
            if span
            for at in range(bisect_right(self._ends, span.start), bisect_left(self._starts, span.end))
        ]

    @property
    def direction(self) -> int:
        """1 if it speaks only of rising, -1 only of falling."""
        return int(self.has("rise")) - int(self.has("fall"))

    @cached_property
    def moments(self) -> tuple[PeriodSpan, ...]:
        """Every period that it names, and the two ends of each run."""
        spans = [*self.periods, *self.base_periods]
        for span in tuple(spans):
            run = span.period
            if run.last_year or (run.last_month and self.has("from", "difference", "change", "trend")):
                last = Period(year=run.last_year or run.year, month=run.last_month or run.month)
                spans += [replace(span, period=end) for end in (Period(year=run.year, month=run.month), last)]
        return tuple(spans)

    @cached_property
    def _starts(self) -> list[int]:
        return [word.start for word in self.words]

    @cached_property
    def _ends(self) -> list[int]:
        return [word.end for word in self.words]

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(cue.key for cue in self.cues)


def parse_question(text: str) -> Question:
    folded = fold(text)
    patterns = {name: found for name, pattern in _patterns() if name != "ordinal" and (found := pattern.search(folded))}
    taken = [found.span() for name, found in patterns.items() if name not in _CUE_PATTERNS]
    periods = [span for span in find_periods(text) if not _overlaps(span.start, span.end, taken)]
    dated = [(span.start, span.end) for span in periods if span.year_offset is None]
    cues = [
        cue
        for cue in cues_of(text)
        if not _overlaps(cue.start, cue.end, taken) and not any(a <= cue.start and cue.end <= b for a, b in dated)
    ]
    cues += [Cue(name, 0, 0) for name in _CUE_PATTERNS if name in patterns]
    unit, unit_span = _asked_unit(folded, cues, patterns.get("scale"))
    taken += [unit_span, *((span.start, span.end) for span in periods)]
    numerals = _numerals(folded, taken)
    skipped = [*taken, *((cue.start, cue.end) for cue in cues), *((n.start, n.end) for n in numerals if n.is_ordinal)]
    words = with_minor_words(text, words_of(text, skipped), (edge for span in skipped for edge in span))
    type_word = _type_word(words, cues)
    bases = [span for span in periods if _is_base(folded, span, cues)]
    codes = [found.span() for found in _CODE.finditer(folded)]
    return Question(
        text=text,
        language=detect_language(text),
        words=tuple(
            replace(word, weight=word.weight * TYPE_WORD_WEIGHT) if at == type_word else word
            for at, word in enumerate(words)
        ),
        cues=tuple(cues),
        periods=tuple(span for span in periods if span not in bases),
        base_periods=tuple(bases),
        quantities=tuple(
            span for span in find_quantities(text) if not _overlaps(span.start, span.end, [*taken, *codes])
        ),
        numerals=numerals,
        unit=unit,
        unit_text=text[slice(*unit_span)].strip() if "scale" not in patterns else "",
        recent=parse_count(patterns["recent"]["n"]) if "recent" in patterns else None,
        type_word=type_word,
    )


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    count = f"(?P<n>{count_pattern()})"
    return [
        (name, re.compile(t.replace("{n}", count))) for name, all_ in section("question_patterns").items() for t in all_
    ]


def _overlaps(start: int, end: int, spans: list[tuple[int, int]]) -> bool:
    return any(start < other_end and other_start < end for other_start, other_end in spans)


def _numerals(folded: str, taken: list[tuple[int, int]]) -> tuple[Numeral, ...]:
    ordinals = [
        found.span() for name, pattern in _patterns() if name == "ordinal" for found in pattern.finditer(folded)
    ]
    numerals = []
    for found in re.finditer(rf"(?<![.,]){count_pattern()}(?![.,]\d|%)", folded):
        ordinal = next((span for span in ordinals if _overlaps(*found.span(), [span])), None)
        if (value := parse_count(found[0])) and not _overlaps(*found.span(), taken):
            numerals.append(Numeral(*(ordinal or found.span()), value, ordinal is not None))
    return tuple(numerals)


def _asked_unit(folded: str, cues: list[Cue], scale: re.Match[str] | None) -> tuple[Unit | None, tuple[int, int]]:
    if scale and (size := parse_quantity(scale["scale"])):
        named = re.compile(f" ?({unit_pattern()})").match(folded, scale.end())
        unit = parse_unit(named[1]) if named else None
        return Unit(unit.kind if unit else "", size.value * size.scale), (
            scale.end(),
            named.end() if named else scale.end(),
        )
    follows_cue = (re.compile(f" ?({unit_pattern()})").match(folded, cue.end) for cue in cues if cue.key == "amount")
    found = next(filter(None, follows_cue), None) or re.search(rf"(?:\bin |\()({unit_pattern()})\)?\W*$", folded)
    if found:
        return parse_unit(found[1]), found.span(1)
    if any(cue.key == "in_points" for cue in cues):
        return Unit(POINTS), (0, 0)
    return Unit(PERCENT) if any(cue.key == "percent" for cue in cues) else None, (0, 0)


def _type_word(words: tuple[Word, ...], cues: list[Cue]) -> int | None:
    asking = [cue for cue in cues if cue.key in ("which", "which_several", "amount")]
    following = (
        at
        for cue in asking
        for at, word in enumerate(words)
        if word.weight
        and 0 <= word.start - cue.end <= 1
        and word.tag[:1] != "v"
        and (cue.key != "amount" or not word.tag)
    )
    return next(following, None)


def _is_base(folded: str, span: PeriodSpan, cues: list[Cue]) -> bool:
    """Whether the period is the one compared with: 比2019年, 和2019年相比, "than in 2019", 以2015年为基期."""
    for cue in cues:
        if cue.key == "over_year" and cue.start < span.end and span.start < cue.end:
            return True
        if cue.key == "base" and cue.start == span.end:
            return True
        follows = (
            cue.end <= span.start
            and folded[cue.end : span.start].strip() in ("", *section("period_joints")["of"])
            and "," not in folded[cue.end : span.start]
        )
        if cue.key == "than" and (follows or (cue.start == span.end and cue.end - cue.start > 1)):
            return True
    return False
