"""Finds what a clause says of each of its numbers: the subject, sign, role and period."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from tercet.document import Period, Quantity
from tercet.facts.headers import BASELINES, FOOTNOTE_MARK, MOVING, naming_words, role_of, unit_kind
from tercet.facts.roles import Role
from tercet.language.lexicon import in_force, listed_pattern, per_language, phrase_pattern, section
from tercet.language.numbers import QuantitySpan, find_quantities, with_unit
from tercet.language.periods import PeriodSpan, find_periods
from tercet.language.relative_periods import find_whole_periods
from tercet.language.text import fold, is_unspaced
from tercet.language.units import PERCENT, POINTS
from tercet.language.words import WEAK_WEIGHT, cues_of

_PROPORTION = re.compile(r"\d+(?:\.\d+)?(?: ?: ?\d+(?:\.\d+)?){2,}")


@dataclass(frozen=True)
class Mention:
    """A number in a clause, with its subject, its period and the words before it."""

    span: QuantitySpan
    subject: str
    before: str
    """The words that say what kind of figure it is."""
    period: PeriodSpan | None

    @property
    def is_earlier(self) -> bool:
        """Tells whether this is the value that something moved from, as in "up from 12"."""
        return bool(_pattern("before_earlier_value").search(fold(self.before)))


def find_mentions(clause: str, decimal_mark: str) -> list[Mention]:
    """Finds the numbers of a clause, leaving out periods, footnote marks and numbers within names."""
    # The dash of "the pace—77% say" joins no name to its number.
    clause = clause if is_unspaced(clause) else re.sub(r"—(?!(?<=\d—)\d)", " ", clause)
    folded = fold(clause)
    periods = find_whole_periods(clause)
    skipped = [(span.start, span.end) for span in periods] + [found.span() for found in FOOTNOTE_MARK.finditer(clause)]
    spans = [s for s in find_quantities(clause, decimal_mark) if not any(a < s.end and s.start < b for a, b in skipped)]
    spans = [span for span in spans if not _is_part_of_name(span, clause, span is spans[-1])]
    if not spans and (flat := phrase_pattern("prose", "flat").search(folded)):
        spans = [QuantitySpan(flat.start(), flat.end(), Quantity(value=0, text="0", unit="%"))]
    numbers, start = [], 0
    for span in spans:
        before = clause[start : span.start]
        after = clause[span.end :] if span is spans[-1] else ""
        own = [
            p
            for p in periods
            if (start <= p.start < span.start or (after and p.start >= span.end)) and not is_base(clause, p)
        ]
        numbers.append(Mention(span, _subject(before, after, span.quantity), before, own[-1] if own else None))
        start = span.end
    dated = _one_period_each(clause, spans, [period for period in periods if period.year_offset is None])
    return [replace(number, period=period) for number, period in zip(numbers, dated, strict=True)] if dated else numbers


def _one_period_each(clause: str, spans: list[QuantitySpan], periods: list[PeriodSpan]) -> list[PeriodSpan]:
    """Pairs numbers with periods in "66 in 2019 to 67 in 2024", "5 and 6 in 2023 and 2024", and 2025-2027年为…"""
    if len(spans) < 2 or not periods:
        return []
    run = periods[0].period
    if len(periods) == 1 and run.year and run.last_year and not run.month:
        is_move = len(spans) == 2 and _says_from(clause[: spans[0].start])
        years = (run.year, run.last_year) if is_move else range(run.year, run.last_year + 1)
        is_list = len({span.quantity.unit for span in spans} - {""}) <= 1 and len(years) == len(spans)
        return [replace(periods[0], period=Period(year=year)) for year in years] if is_list else []
    if len(periods) != len(spans):
        return []
    ends = [*(span.start for span in spans[1:]), len(clause)]
    alternate = all(span.end <= own.start < end for span, own, end in zip(spans, periods, ends, strict=True))
    stand_apart = periods[-1].end <= spans[0].start or spans[-1].end <= periods[0].start
    is_respective = stand_apart and phrase_pattern("prose", "respectively").search(fold(clause))
    is_pair = stand_apart and not any(
        _joints().sub("", fold(clause[a.end : b.start])).strip() for a, b in pairwise(spans)
    )
    return periods if is_respective or is_pair or (alternate and not _is_verb_last()) else []


def _says_from(before: str) -> bool:
    return any(cue.key == "from" and not before[cue.end :].strip() for cue in cues_of(before))


def read_mention(clause: str, numbers: list[Mention], index: int, listed: bool) -> tuple[Quantity, Role]:
    """Returns `numbers[index]` with the sign and unit that its words give it, and its role."""
    number, quantity = numbers[index], numbers[index].span.quantity
    shares_verb = listed or (index and not _joints().sub("", fold(number.before)).strip())
    before = numbers[0].before if shares_verb else number.before
    after = _after(clause, numbers, index)
    keys = [cue.key for cue in cues_of(before + after)]
    flat = not re.search(r"\d", clause[number.span.start : number.span.end])
    # YoY+28.4%
    is_signed_rate = clause[number.span.start] in "+-" and any(key in BASELINES for key in keys)
    moves = (
        flat
        or is_signed_rate
        or (_moves(before, quantity) and not (index and _after(clause, numbers, index - 1)))
        or (bool(after) and _is_trailing_move(after, keys))
    )
    is_loss = (
        not moves
        and phrase_pattern("prose", "loss").search(fold(before))
        and unit_kind(quantity) not in ("item", PERCENT)
    )
    if quantity.value > 0 and (is_loss or (moves and "rate" not in keys and _falls(keys, after))):
        quantity = with_sign(quantity, -1)
    if _is_proportion(clause):
        return with_unit(quantity, "%"), "share"
    quantity = with_unit(quantity, numbers[-1].span.quantity.unit) if listed else quantity
    return quantity, role_of(quantity, moves, "share" in keys)


def _falls(keys: list[str], after: str) -> bool:
    return "fall" in keys or any(cue.key == "less" and cue.start <= 1 for cue in cues_of(after))


def with_sign(quantity: Quantity, sign: int) -> Quantity:
    """Makes a positive quantity negative unless `sign` is positive."""
    if sign > 0 or quantity.value <= 0:
        return quantity
    return quantity.model_copy(update={"value": -quantity.value, "text": f"-{quantity.text}"})


def listed_subjects(clause: str, numbers: list[Mention], earlier: tuple[str, ...]) -> list[str]:
    """Returns one subject for each number, where the clause lists subjects first and then their numbers."""
    if len(numbers) < 2 or any(number.subject for number in numbers[1:-1]) or naming_words(numbers[-1].before):
        return []
    if any(_joints().sub("", fold(number.before)).strip() for number in numbers[1:]) and not _is_proportion(clause):
        return []
    subject = numbers[0].subject
    for whole, parts in section("series_names").items():
        if whole in subject.replace("、", "") and len(parts) <= len(numbers):
            return (parts * len(numbers))[: len(numbers)]
    if not subject:
        return list(earlier) if len(earlier) == len(numbers) else []
    joints = list(phrase_pattern("prose", "list_joint").finditer(fold(subject)))
    commas = [joint for joint in joints if not joint[0].isalpha()]
    last_and = [joint for joint in joints if commas and joint.start() > commas[-1].start()][:1]
    for chosen in (commas, commas + last_and, joints):
        if len(chosen) == len(numbers) - 1:
            edges = [0, *(edge for joint in chosen for edge in joint.span()), len(subject)]
            return [subject[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)]
    return [subject] * len(numbers)


def is_base(clause: str, span: PeriodSpan) -> bool:
    """Tells whether the clause compares with this period, as in "more than in 2020", and is not about it."""
    folded = fold(clause)
    cues = [cue for cue in cues_of(clause) if cue.key in ("than", "both", *BASELINES)]
    articles = phrase_pattern("prose", "article").finditer(folded, 0, span.start) if span.year_offset else ()
    start = next((found.start() for found in articles if found.end() + 1 == span.start), span.start)
    compared = any(cue.start <= start <= cue.end + 1 for cue in cues)
    compared |= _is_verb_last() and any(cue.key == "than" and 0 <= cue.start - span.end <= 1 for cue in cues)
    return compared or bool(_pattern("before_base_period").search(folded[:start]))


def _is_part_of_name(span: QuantitySpan, clause: str, is_last: bool) -> bool:
    folded = fold(clause)
    digits_end = span.end - len(span.quantity.unit)
    if _PROPORTION.search(folded):
        return not _is_proportion(clause)
    if _pattern("after_name_number").match(folded, span.end) or _pattern("before_name_number").search(
        folded[: span.start]
    ):
        return True
    bare = not span.quantity.unit and is_unspaced(clause[digits_end : digits_end + 1])
    return bare and (not is_last or span.start == 0)


def _is_proportion(clause: str) -> bool:
    """2.9:30.7:66.4 is one; 09:36:26 is not."""
    found = _PROPORTION.search(fold(clause))
    return found is not None and abs(sum(map(float, found[0].split(":"))) - 100) < 1


def _pattern(name: str) -> re.Pattern[str]:
    return listed_pattern("prose_patterns", name)


def _joints() -> re.Pattern[str]:
    return phrase_pattern("prose", "list_joint")


def _subject(before: str, after: str, quantity: Quantity) -> str:
    """The clause's words without period, comparison and verb. Empty where they name nothing."""
    text = f"{before} {after}" if naming_words(after) else before
    spans = [(cue.start, cue.end) for cue in cues_of(text) if cue.key in (*BASELINES, "reached", "than")]
    spans += [(cue.start, cue.end) for cue in cues_of(text) if cue.key in MOVING and _moves(before, quantity)]
    for start, end in spans + [(span.start, span.end) for span in find_periods(text)]:
        text = text[:start] + " " * (end - start) + text[end:]
    text = " ".join(text.split())
    while found := _trimmings().search(fold(text)):
        text = text[: found.start()] + text[found.end() :]
    return text if any(word.weight > WEAK_WEIGHT for word in naming_words(text)) or _shares(text) else ""


def _shares(text: str) -> bool:
    return any(cue.key == "share" for cue in cues_of(text))


def _moves(before: str, quantity: Quantity) -> bool:
    """Whether the number is a rise or fall. In "cities where prices rose: 23" it is not."""
    cues = [cue for cue in cues_of(before) if cue.key in (*MOVING, "reached")]
    if not cues or cues[-1].key == "reached":
        return False
    if any(_pattern(name).search(fold(before), cues[-1].start) for name in ("before_earlier_value", "before_level")):
        return False
    rest = before[cues[-1].end :]
    return unit_kind(quantity) in (PERCENT, POINTS) or not (naming_words(rest) or _pattern("modifier").match(rest))


def _after(clause: str, numbers: list[Mention], index: int) -> str:
    """The words after a number that may hold its verb. Where the verb comes last, any amount may have them."""
    number, end = numbers[index], numbers[index + 1].span.start if index + 1 < len(numbers) else None
    after = clause[number.span.end : end]
    is_last_percent = end is None and unit_kind(number.span.quantity) == PERCENT
    return after if is_last_percent or (_is_verb_last() and _is_trailing_move(after, [])) else ""


def _is_trailing_move(after: str, keys: list[str]) -> bool:
    """As in "a 5% rise", "3% lower" and 500億円増加して."""
    opening = [cue for cue in cues_of(after) if cue.start <= 1]
    if _is_verb_last():
        # "Rose to" between two numbers, with nothing else, makes the first the rise.
        return any(cue.key in MOVING or (cue.key == "reached" and after[cue.end :] == " ") for cue in opening)
    compares = any(cue.key in ("more", "less") for cue in opening) and any(key in BASELINES for key in keys)
    return (compares or any(cue.key in MOVING for cue in opening)) and "reached" not in keys


def _is_verb_last() -> bool:
    return bool(in_force()[0].head.get("postpositions"))


@per_language()
def _trimmings() -> re.Pattern[str]:
    link, among, each, verb = (
        phrase_pattern("prose", k).pattern for k in ("link", "among", "respectively", "opening_verb")
    )
    joint = phrase_pattern("prose", "list_joint").pattern
    return re.compile(rf"^(?:[ 、,)]+|{among}|{joint}|{link}(?= )|{verb})|(?:[ 、,()]+|{link}|{each}|{joint})$")
