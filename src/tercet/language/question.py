"""Parses a question into its words, cues, periods and numbers. Nothing here decides how it is answered."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from tercet.document import Period
from tercet.language.dates import DaySpan
from tercet.language.detection import UNKNOWN_LANGUAGE, detect_language
from tercet.language.lexicon import USUAL, in_force, in_language, per_language, phrase_pattern, section
from tercet.language.numbers import (
    QuantitySpan,
    count_pattern,
    find_quantities,
    infer_decimal_mark,
    parse_count,
    parse_quantity,
)
from tercet.language.periods import PeriodSpan
from tercet.language.relative_periods import find_whole_periods
from tercet.language.text import fold
from tercet.language.units import PERCENT, POINTS, Unit, parse_unit, unit_pattern, units_after
from tercet.language.words import Cue, Word, cues_of, is_stop_word, with_minor_words, words_of

TYPE_WORD_WEIGHT = 0.6
"""For the noun in "which city": the document need not say what kind of thing its labels are."""
KINDS = frozenset(("country", "region", "province", "district", "city", "category", "sector", "field_of_study", "crop"))
"""Concepts of the glossary that name a kind of label, never a quantity."""
NOUN_REACH = 3
"""Words."""
_CUE_PATTERNS = ("yes_no", "count", "count_periods", "in_points", "asks_figure", "asks_name")
"""Patterns that only show a cue, and take no words out of the question."""
_COMPARING = (
    "than",
    "rise",
    "fall",
    "rate",
    "change",
    "difference",
    "more",
    "less",
    "trend",
    "faster",
    "slower",
    "base",
)

_CODE = re.compile(r"[a-z]-\d+")
"""A number within a name: COVID-19."""


@dataclass(frozen=True)
class Numeral:
    """A small whole number: the 2 of "second highest", the 3 of "top three"."""

    start: int
    end: int
    value: int
    is_ordinal: bool


Span = Cue | PeriodSpan | DaySpan | QuantitySpan | Numeral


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

    def says(self, name: str, key: str) -> bool:
        """Tells whether the question has a phrase that its language lists under this section and key."""
        with in_language(self.language):
            return bool(phrase_pattern(name, key).search(fold(self.text)))

    def cues_for(self, *keys: str) -> list[Cue]:
        return [cue for cue in self.cues if cue.key in keys]

    def places(self, *spans: Span | None) -> list[int]:
        """Returns the indexes of the words that these spans cover."""
        return [
            at
            for span in spans
            if span
            for at in range(bisect_right(self._ends, span.start), bisect_left(self._starts, span.end))
        ]

    @property
    def compares(self) -> bool:
        return self.has(*_COMPARING)

    @property
    def direction(self) -> int:
        """Returns 1 if the question speaks only of rising, -1 if only of falling, and otherwise 0."""
        return int(self.has("rise")) - int(self.has("fall"))

    @cached_property
    def moments(self) -> tuple[PeriodSpan, ...]:
        """Returns every period that the question names, and the two ends of each range."""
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


def parse_question(text: str, hint: str = UNKNOWN_LANGUAGE) -> Question:
    """Parses a question in its own language. `hint` is the language to assume where the text does not show one."""
    return parse_in(text, detect_language(text, hint))


def parse_in(text: str, language: str) -> Question:
    """Parses a question whose language is known, though some of its words may be another's."""
    with in_language(language):
        return _parse(text, language)


def _parse(text: str, language: str) -> Question:
    folded = fold(text)
    patterns = {name: found for name, pattern in _patterns() if name != "ordinal" and (found := pattern.search(folded))}
    taken = [found.span() for name, found in patterns.items() if name not in _CUE_PATTERNS]
    periods = [span for span in find_whole_periods(text) if not _overlaps(span.start, span.end, taken)]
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
    cues = [replace(cue, key="which") if _asks_which(cue, words, language) else cue for cue in cues]
    type_word = _type_word(words, cues)
    bases = [span for span in periods if _is_base(folded, span, cues)]
    if not any(cue.key in _COMPARING for cue in cues):
        # 上年同期的收入 asks for last year's figure, and compares nothing with it.
        bases = [span for span in bases if not span.year_offset]
    codes = [found.span() for found in _CODE.finditer(folded)]
    quantities = find_quantities(text, infer_decimal_mark([text]) if in_force()[0].code not in USUAL else ".")
    return Question(
        text=text,
        language=language,
        words=tuple(
            replace(word, weight=word.weight * TYPE_WORD_WEIGHT) if at == type_word else word
            for at, word in enumerate(words)
        ),
        cues=tuple(cues),
        periods=tuple(span for span in periods if span not in bases),
        base_periods=tuple(bases),
        quantities=tuple(span for span in quantities if not _overlaps(span.start, span.end, [*taken, *codes])),
        numerals=numerals,
        unit=unit,
        unit_text=text[slice(*unit_span)].strip() if "scale" not in patterns else "",
        recent=parse_count(patterns["recent"]["n"]) if "recent" in patterns else None,
        type_word=type_word,
    )


@per_language()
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
    ordinals += [found.span() for found in phrase_pattern("ordinals", *"2345").finditer(folded)]
    numerals = []
    for found in re.finditer(rf"(?<![.,]){count_pattern()}(?![.,]\d|%)", folded):
        ordinal = next((span for span in ordinals if _overlaps(*found.span(), [span])), None)
        is_grammar = in_force()[0].code not in USUAL and is_stop_word(found[0]) and not ordinal
        if (value := parse_count(found[0])) and not is_grammar and not _overlaps(*found.span(), taken):
            start, end = ordinal or found.span()
            numerals.append(Numeral(start, end, value, ordinal is not None))
    return tuple(numerals)


def _asked_unit(folded: str, cues: list[Cue], scale: re.Match[str] | None) -> tuple[Unit | None, tuple[int, int]]:
    if scale and (size := parse_quantity(scale["scale"])):
        named = unit_pattern().match(folded, scale.end() + folded.startswith(" ", scale.end()))
        unit = parse_unit(named[0]) if named else None
        return Unit(unit.kind if unit else "", size.value * size.scale), (scale.end(), (named or scale).end())
    if found := next((each for each in _units_asked(folded, cues) if each and parse_unit(each[0])), None):
        return parse_unit(found[0]), found.span()
    if any(cue.key == "in_points" for cue in cues):
        return Unit(POINTS), (0, 0)
    return Unit(PERCENT) if any(cue.key == "percent" for cue in cues) else None, (0, 0)


def _units_asked(folded: str, cues: list[Cue]) -> Iterator[re.Match[str] | None]:
    """After "how many", before it, or at the question's end."""
    joint, intro = (phrase_pattern("layout", key).pattern for key in ("unit_joint", "unit_intro"))
    for cue in (cue for cue in cues if cue.key == "amount"):
        gap = re.compile(f" ?(?:{joint} ?)?").match(folded, cue.end)
        yield gap and unit_pattern().match(folded, gap.end())
        if in_force()[0].head.get("noun_first"):
            before = (unit for unit in unit_pattern().finditer(folded) if 0 <= cue.start - unit.end() <= 1)
            # A unit after a number is that number's.
            yield from (unit for unit in before if not folded[: unit.start()].rstrip()[-1:].isdigit())
    for _, unit in units_after(re.compile(rf"{intro} |\("), folded):
        yield None if any(map(str.isalnum, folded[unit.end() :])) else unit


def _asks_which(cue: Cue, words: tuple[Word, ...], language: str) -> bool:
    """Many languages say "what is the country that…" for "which country…"."""
    if cue.key != "what" or language in USUAL:
        return False
    before = [word for word in reversed(words) if word.end <= cue.start]
    beside = before if in_force()[0].head.get("postpositions") else [word for word in words if word.start >= cue.end]
    noun = next((word for word in beside[:NOUN_REACH] if word.weight), None)
    return bool(noun and noun.concepts and noun.concepts <= KINDS)


def _type_word(words: tuple[Word, ...], cues: list[Cue]) -> int | None:
    noun_first = in_force()[0].head.get("noun_first")
    asking = [cue for cue in cues if cue.key in ("which", "which_several", "amount")]
    following = (
        at
        for cue in asking
        for at, word in enumerate(words)
        if word.weight
        and 0 <= (cue.start - word.end if noun_first and cue.key != "amount" else word.start - cue.end) <= 1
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
        trails = in_force()[0].head.get("postpositions") and 0 <= cue.start - span.end <= 1
        follows = follows and not in_force()[0].head.get("postpositions")
        if cue.key == "than" and (follows or (cue.start == span.end and cue.end - cue.start > 1) or trails):
            return True
    return False
