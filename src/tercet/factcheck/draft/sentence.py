"""Reads a sentence of a draft: what it says of each figure, and the question that the figure answers."""

import re
from itertools import pairwise

from tercet.document import Quantity
from tercet.factcheck.draft.numbers import CLAUSE_END, are_joined, stated_numbers
from tercet.factcheck.figures import RATES, Figure, Hedge, sign_of
from tercet.facts.headers import unit_kind
from tercet.language.lexicon import in_force, listed_pattern, phrase_pattern, section
from tercet.language.numbers import QuantitySpan, decimals
from tercet.language.periods import find_periods
from tercet.language.text import fold, is_unspaced, tidy
from tercet.language.units import CURRENCIES, PERCENT, parse_unit
from tercet.language.words import Cue, cues_of, is_stop_word, words_of

Span = tuple[int, int]

HEDGE_REACH = 3
"""Characters between "about" and its figure."""
_SIGNS = {"rise": 1, "fall": -1, "more": 1, "less": -1}
_BOUNDS: dict[str, Hedge] = {"more": "more", "at_least": "more", "less": "less", "at_most": "less"}


class Sentence:
    """Use it within `in_language`."""

    def __init__(self, text: str, decimal_mark: str) -> None:
        self._text, self._folded = text, fold(text)
        self._numbers = stated_numbers(text, decimal_mark)
        self._cues = cues_of(text)
        self._clauses = self._cut_into_clauses()

    def figures(self) -> tuple[Figure, ...]:
        return tuple(map(self._figure, self._numbers))

    def _figure(self, number: QuantitySpan) -> Figure:
        ends = self._range_of(number)
        hedge, hedging = self._hedge(ends[0].start, ends[-1].end)
        quantity = number.quantity
        if not quantity.unit or (quantity.scale == 1 and quantity.value < ends[-1].quantity.value):
            # "Between 4 and 6 million" has its unit once.
            quantity = quantity.model_copy(update=ends[-1].quantity.model_dump(include={"unit", "scale"}))
        kind = unit_kind(quantity) if parse_unit(quantity.unit) else ""
        direction, is_move, course = self._direction(ends[0].start, ends[-1].end, kind)
        return Figure(
            text=self._text[number.start : number.end],
            quantity=quantity,
            kind=kind,
            hedge=hedge,
            direction=-1 if quantity.value < 0 else direction,
            is_move=is_move,
            course=course,
            is_reached=self._is_reached(number),
            tone=self._tone(),
            other_end=next((end.quantity.value for end in ends if end is not number), None),
            question=self._question(ends, hedging),
        )

    def _cut_into_clauses(self) -> list[Span]:
        cuts = {found.end() for found in CLAUSE_END.finditer(self._text)}
        cuts = {cut for cut in cuts if not any(each.start < cut < each.end for each in self._numbers)}
        for first, second in pairwise(self._numbers):
            is_parted = any(first.end <= cut <= second.start for cut in cuts) or are_joined(self._text, first, second)
            joint = phrase_pattern("prose", "clause_joint").search(self._folded, first.end, second.start)
            cuts.update([joint.start()] if joint and not is_parted else ())
        return list(pairwise(sorted({0, *cuts, len(self._text)})))

    def _clause_at(self, position: int) -> Span:
        return next(clause for clause in self._clauses if clause[0] <= position < clause[1])

    def _range_of(self, number: QuantitySpan) -> tuple[QuantitySpan, ...]:
        """Returns both ends of a range such as "4% to 6%", or else the number alone."""
        for pair in pairwise(self._numbers):
            if number in pair and are_joined(self._text, *pair):
                opening = {cue.key for cue in self._cues if 0 <= pair[0].start - cue.end <= 1}
                is_dash = self._folded[pair[0].end : pair[1].start].strip() in ("-", "~")
                if is_dash or "both" in opening or (is_unspaced(self._text) and "from" not in opening):
                    return pair
        return (number,)

    def _hedge(self, start: int, end: int) -> tuple[Hedge, Span]:
        """Returns how loosely the figure is meant, and where the words stand that say so."""
        is_trailing = in_force()[0].head.get("postpositions") or is_unspaced(self._text)
        for found in phrase_pattern("prose", "roughly").finditer(self._folded):
            if 0 <= start - found.end() <= HEDGE_REACH or (is_trailing and 0 <= found.start() - end <= 1):
                return "roughly", found.span()
        for cue in (cue for cue in self._cues if cue.key in _BOUNDS):
            # "More than 5", "plus de 5"; and 5以上.
            between = self._folded[cue.end : start].split() if cue.end <= start else None
            if between is not None and len(between) < 2 and all(_only_joins(word) for word in between):
                return _BOUNDS[cue.key], (cue.start, start)
            if is_trailing and cue.key.startswith("at_") and 0 <= cue.start - end <= 1:
                return _BOUNDS[cue.key], (cue.start, cue.end)
        if phrase_pattern("prose", "approximately").search(self._folded, start, end):
            return "more", (0, 0)
        return "exactly", (0, 0)

    def _direction(self, start: int, end: int, kind: str) -> tuple[int, bool, int]:
        """Returns a figure's `direction`, `is_move` and `course`, from the words between it and its neighbours."""
        first, last = self._clause_at(start)
        first = max([first, *(each.end for each in self._numbers if each.end <= start)])
        last = min([last, *(each.start for each in self._numbers if each.start >= end)])
        cues = [cue for cue in self._cues if first <= cue.start and cue.end <= last]
        before = [cue for cue in cues if cue.end <= start and cue.key in ("rise", "fall", "reached")][-1:]
        if before:
            is_level = before[0].key == "reached" or self._leads_to_a_level(before[0], start)
            sign = sign_of(self._text[before[0].start : before[0].end])
            return (0, False, sign) if is_level else (_SIGNS[before[0].key], kind in RATES, 0)
        reach = last - end if in_force()[0].head.get("postpositions") else 1
        after = next((cue for cue in cues if 0 <= cue.start - end <= reach and cue.key in _SIGNS), None)
        return (_SIGNS[after.key], kind in RATES and after.key in ("rise", "fall"), 0) if after else (0, False, 0)

    def _is_reached(self, number: QuantitySpan) -> bool:
        is_set_against = any(cue.key in ("from", "than") for cue in self._cues) or len(find_periods(self._text)) > 1
        is_earlier = listed_pattern("prose_patterns", "before_earlier_value").search(self._folded[: number.start])
        return not (is_set_against or is_earlier)

    def _tone(self) -> int:
        concepts = {concept for word in words_of(self._text) for concept in word.concepts}
        is_losing = phrase_pattern("prose", "loss", "losing").search(self._folded) or concepts & {"loss", "deficit"}
        if is_losing or any(cue.key in ("fall", "less") for cue in self._cues):
            return -1
        return int(bool(concepts & {"profit", "surplus"}))

    def _leads_to_a_level(self, verb: Cue, start: int) -> bool:
        """As in "fell to a low of" and "rose from"."""
        between = self._folded[verb.end : start]
        patterns = (listed_pattern("prose_patterns", name) for name in ("before_level", "before_earlier_value"))
        is_marked = any(each.search(between) for each in patterns) or any(
            c.key == "from" for c in cues_of(between)[-1:]
        )
        is_followed = phrase_pattern("period_joints", "to").match(between.lstrip())
        return bool(is_marked or is_followed)

    def _question(self, own: tuple[QuantitySpan, ...], hedging: Span) -> str:
        """Puts "how much" in the figure's place. The other figures go, since they too may be wrong."""
        letters = list(self._text)
        start, end = own[0].start, own[-1].end
        for first, last in (*self._not_about(own), hedging, (start, end)):
            letters[first:last] = [""] * (last - first)
        letters[start] = asking_for(own[-1].quantity, is_unspaced(self._text))
        return re.sub(r" (?=,)|\( ?\)|（）", "", tidy("".join(letters))).rstrip(".。।۔!,，;；( ") + "?"

    def _not_about(self, own: tuple[QuantitySpan, ...]) -> list[Span]:
        """Returns the other figures, the later clauses that hold one, and the periods that are only theirs."""
        clause = self._clause_at(own[0].start)
        is_dated = any(span.year_offset is None for span in find_periods(self._text[slice(*clause)]))
        spans = []
        for other in (number for number in self._numbers if number not in own):
            first, last = self._clause_at(other.start)
            spans += [self._with_words_before(other.start, other.end), self._hedge(other.start, other.end)[1]]
            if first > clause[0]:
                spans.append((first, last))
            elif first < clause[0] and is_dated:
                periods = find_periods(self._text[first:last])
                spans += [self._with_words_before(first + each.start, first + each.end) for each in periods]
        return spans

    def _with_words_before(self, start: int, end: int) -> Span:
        """A preposition goes with what it governs."""
        word = re.search(r"(?<= )(\w+) $", self._folded[:start])
        return word.start() if word and is_stop_word(word[1]) else start, end


def _only_joins(word: str) -> bool:
    return bool(phrase_pattern("cues", "than").fullmatch(word) or phrase_pattern("period_joints", "of").fullmatch(word))


def asking_for(quantity: Quantity, unspaced: bool) -> str:
    """Returns the language's "how much", with the figure's unit but not its scale or currency."""
    kind, cues = unit_kind(quantity), section("cues")
    phrases = [each.rstrip("*") for each in cues["percent" if kind == PERCENT else "amount"]]
    phrases = [each for each in phrases if is_unspaced(each) == unspaced] or phrases
    if kind == PERCENT or kind in CURRENCIES:
        return phrases[0]
    counting = (each for each in phrases if listed_pattern("question_patterns", "count").search(fold(each)))
    unit = phrase_pattern("scales").sub("", fold(quantity.unit)).strip()
    is_counted = not decimals(quantity) or kind
    return ("" if unspaced else " ").join([next(counting, phrases[0]) if is_counted else phrases[0], unit])
