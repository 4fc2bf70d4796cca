"""A question taken apart: its terms, cues, periods and numbers. Nothing here decides how it is answered."""

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

from tercet.document import Quantity
from tercet.language.lexicon import detect_language, section
from tercet.language.numbers import QuantitySpan, count_pattern, find_quantities, parse_count, parse_quantity
from tercet.language.periods import PeriodSpan, find_periods
from tercet.language.text import fold
from tercet.language.units import PERCENT, Unit, parse_unit, unit_pattern
from tercet.language.words import Cue, Word, cues_of, words_of

AnswerKind = Literal["amount", "name", "time", "direction", "yes_no"]

TYPE_WORD_WEIGHT = 0.6
"""For the noun in "which city": the document need not say what kind of thing its labels are."""
_CUE_PATTERNS = ("yes_no", "count", "count_periods")
"""Patterns that only show a cue, and take no words out of the question."""
_KINDS_BY_CUE: dict[str, tuple[AnswerKind, ...]] = {
    "amount": ("amount",),
    "percent": ("amount",),
    "ratio": ("amount",),
    "what": ("amount", "name"),
    "which": ("name", "time"),
    "who": ("name",),
    "which_several": ("name", "time"),
    "which_place": ("name",),
    "why": ("name",),
    "which_year": ("time",),
    "which_month": ("time",),
    "which_time": ("time",),
}


@dataclass(frozen=True)
class Question:
    text: str
    language: str
    terms: tuple[Word, ...]
    cues: tuple[Cue, ...]
    periods: tuple[PeriodSpan, ...]
    """What it asks about."""
    base_periods: tuple[PeriodSpan, ...]
    """What it compares with."""
    threshold: QuantitySpan | None
    unit: Unit | None
    unit_text: str
    """The unit that the answer should have, as the question words it."""
    place: int
    """2 for "second highest"."""
    recent: int | None
    """5 for "in the last five years"."""
    type_word: Word | None

    def has(self, *keys: str) -> bool:
        return any(cue.key in keys for cue in self.cues)

    def cues_for(self, *keys: str) -> list[Cue]:
        return [cue for cue in self.cues if cue.key in keys]

    @cached_property
    def kinds(self) -> frozenset[AnswerKind]:
        """What an answer could be."""
        kinds = {kind for cue in self.cues for kind in _KINDS_BY_CUE.get(cue.key, ())}
        opposites = self.has("rise", "more") and self.has("fall", "less") and (self.has("either") or not kinds)
        course = self.has("trend") or (self.has("change") and not self.has("what", "yes_no"))
        if opposites or (course and not self.has("amount", "percent", "greatest", "least")):
            return frozenset({"direction"})
        if self.has("either") and not kinds:
            return frozenset({"name", "time"})
        if self.has("amount", "percent") and self.has("which") and not self.has("either", "greatest", "least"):
            return frozenset({"amount"})
        if (
            "time" in kinds
            and self.type_word is None
            and self.has("share", "rate")
            and not self.has(*SELECTING, "which_year", "which_month", "which_time")
        ):
            kinds.add("amount")
        return frozenset(kinds or ({"yes_no"} if self.has("yes_no") else {"amount", "name"}))

    @property
    def direction(self) -> int:
        """1 if it speaks only of rising, -1 only of falling."""
        return int(self.has("rise")) - int(self.has("fall"))


SELECTING = ("greatest", "least", "fastest", "slowest", "more", "less", "faster", "slower")


def parse_question(text: str) -> Question:
    folded = fold(text)
    patterns = {name: found for name, pattern in _patterns() if (found := pattern.search(folded))}
    taken = [found.span() for name, found in patterns.items() if name not in _CUE_PATTERNS]
    periods = [span for span in find_periods(text) if not _overlaps(span.start, span.end, taken)]
    cues = [cue for cue in cues_of(text) if not _overlaps(cue.start, cue.end, taken)]
    cues = [
        cue
        for cue in cues
        if not any(p.start <= cue.start and cue.end <= p.end and p.year_offset is None for p in periods)
    ]
    cues += [Cue(name, 0, 0) for name in _CUE_PATTERNS if name in patterns]
    if from_bottom := patterns.pop("place_from_bottom", None):
        patterns["place"] = from_bottom
        cues.append(Cue("least", *from_bottom.span()))
    unit, unit_span = _asked_unit(folded, cues, patterns.get("scale"))
    taken += [unit_span, *((span.start, span.end) for span in periods)]
    threshold = _threshold(text, cues, taken)
    if threshold:
        taken.append((threshold.start, threshold.end))
    # "Over" and 以上 beside a number that nothing is counted against belong to a label, as in "over 65".
    cues = [
        cue for cue in cues if threshold or cue.key not in ("more", "less") or not _touches_number(folded, cue, periods)
    ]
    terms = words_of(text, taken + [(cue.start, cue.end) for cue in cues])
    type_word = _type_word(terms, cues)
    bases = [span for span in periods if _is_base(folded, span, cues)]
    # A "than" that a period follows is spent on it; any other promises a second thing to compare with.
    cues += [
        Cue("than_other", cue.start, cue.end)
        for cue in cues
        if cue.key == "than" and not bases and any(term.start >= cue.end for term in terms)
    ]
    return Question(
        text=text,
        language=detect_language(text),
        terms=tuple(replace(t, weight=t.weight * TYPE_WORD_WEIGHT) if t is type_word else t for t in terms),
        cues=tuple(cues),
        periods=tuple(span for span in periods if span not in bases),
        base_periods=tuple(bases),
        threshold=threshold,
        unit=unit,
        unit_text=text[slice(*unit_span)].strip() if "scale" not in patterns else "",
        place=parse_count(patterns["place"]["n"]) or 1 if "place" in patterns else 1,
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


def _asked_unit(folded: str, cues: list[Cue], scale: re.Match[str] | None) -> tuple[Unit | None, tuple[int, int]]:
    if scale and (size := parse_quantity(scale["scale"])):
        named = re.compile(f" ?({unit_pattern()})").match(folded, scale.end())
        unit = parse_unit(named[1]) if named else None
        return Unit(unit.kind if unit else "", size.value * size.scale), (
            scale.end(),
            named.end() if named else scale.end(),
        )
    if any(cue.key == "percent" for cue in cues):
        return Unit(PERCENT), (0, 0)
    follows_cue = (re.compile(f" ?({unit_pattern()})").match(folded, cue.end) for cue in cues if cue.key == "amount")
    found = next(filter(None, follows_cue), None) or re.search(rf"(?:\bin |\()({unit_pattern()})\)?\W*$", folded)
    if found is None:
        return None, (0, 0)
    return parse_unit(found[1]), found.span(1)


def _threshold(text: str, cues: list[Cue], taken: list[tuple[int, int]]) -> QuantitySpan | None:
    """A number beside "above" or "below", in a question that counts, picks or checks against it."""
    keys = {cue.key for cue in cues}
    bounds = [cue for cue in cues if cue.key in ("more", "less")]
    for half in (cue for cue in cues if cue.key == "half"):
        return QuantitySpan(half.start, half.end, Quantity(value=50, text="50", unit="%"))
    tests = keys & {"yes_no", "first", "which_several", "which_year", "which_month", "which", "who", "count"}
    for span in find_quantities(text) if tests and not keys & {"greatest", "least", "fastest", "slowest"} else ():
        beside = any(0 <= span.start - cue.end <= len(" than ") or cue.start == span.end for cue in bounds)
        if beside and not _overlaps(span.start, span.end, taken):
            return span
    return None


def _touches_number(folded: str, cue: Cue, periods: list[PeriodSpan]) -> bool:
    spans = [s for s in find_quantities(folded) if not _overlaps(s.start, s.end, [(p.start, p.end) for p in periods])]
    return any(0 <= span.start - cue.end <= 1 or 0 <= cue.start - span.end <= 1 for span in spans)


def _type_word(terms: list[Word], cues: list[Cue]) -> Word | None:
    asking = [cue for cue in cues if cue.key in ("which", "which_several")]
    return next(
        (term for cue in asking for term in terms if 0 <= term.start - cue.end <= 1 and term.tag[:1] != "v"), None
    )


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
