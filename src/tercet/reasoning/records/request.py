"""What a question asks of a list of records. One that has a word which nothing here accounts for asks nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tercet.language.lexicon import in_language, phrase_pattern
from tercet.language.numbers import QuantitySpan
from tercet.language.periods import find_periods
from tercet.language.question import Numeral, Question, Span
from tercet.language.text import fold
from tercet.language.words import Cue
from tercet.reasoning.facts import Origin
from tercet.reasoning.headers import label_words
from tercet.reasoning.mismatches import DOINGS, TELLING
from tercet.reasoning.programs import Sign
from tercet.reasoning.records.lists import Column, Records
from tercet.reasoning.records.naming import Naming, is_among

QUESTION_WORDS = ("which", "which_several", "what", "who", "which_year", "amount")
ASKING = (*QUESTION_WORDS, "which_time", "how", "count")
SUMMING = ("sum", "altogether")
ENDS = ("greatest", "least")
SIGNS: dict[str, Sign] = {"more": ">", "less": "<", "at_least": "≥", "at_most": "≤", "or_more": "≥", "or_less": "≤"}
JOINING = ("both", "either", "from", "than", "or_equal", "not", "since", "before", "asks_name", "asks_figure")
UNDERSTOOD = frozenset((*ASKING, *SUMMING, *ENDS, *SIGNS, *JOINING, "mean", "median", "share", "percent", "yes_no"))
AMOUNTS = frozenset(("amount", "number"))
"""Concepts of a heading that says how many things a row stands for."""
MAX_STRAY = 2
"""Words that name nothing in the table, as "employees" and "work" do in "which employees work in Finance?"."""
NEAR = 2
"""Words between a number and its "more than"."""


@dataclass(frozen=True)
class Bound:
    column: Column
    span: QuantitySpan
    sign: Sign


@dataclass(frozen=True)
class Request:
    question: Question
    records: Records
    origin: Origin
    named: Sequence[Naming]

    @cached_property
    def texts(self) -> list[Naming]:
        return [each for each in self.named if each.text]

    @property
    def names_a_row(self) -> bool:
        """Then "the order number of Quarry Books" counts nothing."""
        key = self.records.key
        return not key.repeats and any(each.column is key for each in self.texts) and not self.is_negated

    @property
    def is_negated(self) -> bool:
        return self.says_not or any(word.is_excluded for word in self.question.words)

    @cached_property
    def says_not(self) -> bool:
        with in_language(self.question.language):
            found = phrase_pattern("prose", "outside").finditer(fold(self.question.text))
            return self.has("not") or any(not self._is_named(Cue("", *each.span())) for each in found)

    @cached_property
    def cues(self) -> list[Cue]:
        """Other than those within a name. A "total" counts even there: "the total price in Leeds" is a sum."""
        return [cue for cue in self.question.cues if not self._is_named(cue) or cue.key in SUMMING]

    def has(self, *keys: str) -> bool:
        return any(cue.key in keys for cue in self.cues)

    @cached_property
    def place(self) -> Numeral | None:
        """The 2 of "second highest" and of "the two highest"."""
        own = (each for each in self.question.numerals if not self._is_named(each) and not self._sign_of(each))
        return next(own, None) if self.has(*ENDS) else None

    @cached_property
    def quantities(self) -> list[QuantitySpan]:
        taken = set(self.question.places(self.place))
        return [q for q in self.question.quantities if not self._is_named(q) and not taken & {*self.question.places(q)}]

    @cached_property
    def bounds(self) -> list[Bound]:
        """Each number tests the measure that is named nearest to it."""
        measures = self._headings("measure")
        signs = [self._sign_of(span) or "=" for span in self.quantities]
        if signs == ["=", "="] and self.has("both", "from"):
            signs = ["≥", "≤"]
        return [
            Bound(min(measures, key=lambda each: self._gap(span, each.places)).column, span, sign)
            for span, sign in zip(self.quantities, signs, strict=True)
            if measures
        ]

    @cached_property
    def timed(self) -> Column | None:
        """The column that the question's periods test."""
        columns = [each.column for each in self._headings("time")] or self.records.of_kind("time")
        is_open = any(not self._is_named(span) for span in self.question.periods)
        return columns[0] if is_open and len(columns) == 1 else None

    @property
    def repeats_the_title(self) -> bool:
        titled = {self.origin.report_period, *(span.period for span in find_periods(self.origin.title))}
        return any(span.period in titled for span in self.question.periods)

    @cached_property
    def measures(self) -> list[Column]:
        """Those that are named other than to be tested."""
        tested = {bound.column for bound in self.bounds}
        return [each.column for each in self._headings("measure") if each.column not in tested]

    @property
    def measure(self) -> Column | None:
        return self.measures[0] if self.measures else self.counting_measure

    @cached_property
    def counting_measure(self) -> Column | None:
        """For "how many chairs", where chairs are a text of one column: the column that counts them."""
        nouns = {self._word_after(cue) for cue in self.cues if cue.key in ("amount", *ENDS)}
        if self.measures or not any(nouns & each.places for each in self.texts):
            return None
        measures = self.records.of_kind("measure")
        return next((own for own in measures if any(w.concepts & AMOUNTS for w in label_words(own.heading))), None)

    @property
    def counted_column(self) -> Column | None:
        """For "how many cities": the column whose different texts are counted."""
        near = () if self.noun is None else (self.noun, self.noun + (self.noun in self.stray))
        columns = (each.column for each in self._free if each.share == 1 and not each.places.isdisjoint(near))
        return next((column for column in columns if column.repeats), None)

    @property
    def names_what_is_counted(self) -> bool:
        """As "which city has the most orders?" does, and "which is the cheapest product?" does not."""
        own = {at for each in self.named if each.column is self.asked for at in each.places}
        beside = {self._word_after(cue) for cue in self.cues if cue.key in ENDS} - {None}
        others = {at for at, word in enumerate(self.question.words) if word.weight > TELLING} - own
        return bool(others) and not beside & own

    @property
    def answer_column(self) -> Column | None:
        """The one that is named, or for a bare "who" or "which" the one that names the records."""
        if self.asked or self.has("which_time", "which_year"):
            return self.asked
        asking = next((cue.key for cue in self.cues if cue.key in QUESTION_WORDS), "")
        is_tested = any(each.column is self.records.key for each in self.texts)
        return self.records.key if asking in ("who", "which", "which_several") and not is_tested else None

    @cached_property
    def noun(self) -> int | None:
        """The place of the word that says what is asked for or counted."""
        question = self.question
        after = (
            at
            for cue in question.cues_for("which", "which_several", "amount")
            for at, word in enumerate(question.words)
            if word.weight and word.start >= cue.end and at not in question.places(self.place)
        )
        return next(after, None) if question.type_word in (None, *question.places(self.place)) else question.type_word

    @cached_property
    def _free(self) -> list[Naming]:
        """The headings of labels that are named other than to be tested, in the question's order."""
        tested = {each.column for each in self.texts} | {self.timed}
        free = (each for each in self._headings("words", "time", "code") if each.column not in tested)
        return sorted(free, key=lambda each: min(each.places))

    @property
    def asked_together(self) -> list[Column]:
        """For "the department and office of Lena Vogt"."""
        return [each.column for each in self._free] if len(self._free) > 1 and self.has("both") else []

    @cached_property
    def asked(self) -> Column | None:
        """The column of labels that the question names as its answer."""
        tested = {each.column for each in self.texts} | {self.timed}
        free = sorted(self._free, key=lambda e: (self.noun not in e.places, e.column.kind == "code", -e.share))
        if self.has("which_time", "which_year"):
            times = [column for column in self.records.of_kind("time") if column not in tested]
            named = [each.column for each in free if each.column in times] or times
            return named[0] if len(named) == 1 else None
        # In "who ordered the lamp?" the verb is no heading.
        return free[0].column if free and not (self.has("who") and free[0].column.kind == "code") else None

    @cached_property
    def stray(self) -> list[int]:
        question = self.question
        used = {at for each in self.named for at in each.places}
        used.update(question.places(self.place, *self.quantities, *(question.periods if self.timed else ())))
        dated = question.places(*question.periods)
        said = [self.origin.title, self.origin.report_title, *(column.heading for column in self.records.columns)]
        return [
            at
            for at, word in enumerate(question.words)
            if at not in used and (word.weight > TELLING or (at in dated and not word.entry.is_stop))
            if not word.concepts & SIGNS.keys() and not (word.is_excluded and not word.is_name and not word.concepts)
            if not any(is_among(word, text) for text in said)
        ]

    @property
    def is_understood(self) -> bool:
        return not any(self._obstacles())

    def _obstacles(self) -> Iterator[object]:
        question, words = self.question, self.question.words
        yield any(cue.key not in UNDERSTOOD for cue in self.cues) or question.base_periods or question.recent
        yield len(self.stray) > MAX_STRAY or len(self.bounds) < len(self.quantities) or len(self.measures) > 1
        yield any(words[at].is_name or not words[at].weight or words[at].text[0].isdigit() for at in self.stray)
        yield any(words[at].concepts - DOINGS and at != self.noun for at in self.stray)
        # A later "who" opens a clause: "the person who works in Porto".
        asking = [cue for cue in self.cues if cue.key in QUESTION_WORDS]
        yield any(cue.key != "who" for cue in asking[1:]) and not self.asked_together
        yield self.has(*SIGNS) and not self.bounds
        yield self.has("since", "before") and not self.timed
        yield self.is_negated and not self.texts
        yield self.says_not and (len({each.column for each in self.texts}) > 1 or self.bounds or self.timed)
        yield self.has("either") and len({each.column for each in self.texts}) == len(self.texts) and not self.bounds
        yield self.timed and not self._names_one_stretch()

    def _names_one_stretch(self) -> bool:
        """Neither a day nor two separate periods, which the test of periods would widen."""
        question, spans = self.question, self.question.periods
        for span in spans:
            own = span.period
            digits = {int(each) for each in re.findall(r"\d+", question.text[span.start : span.end])}
            if own.month and not own.last_month and digits - {own.year, own.month}:
                return False
        opens = any(cue.end <= spans[0].start for cue in question.cues_for("both", "from"))
        return len(spans) == 1 or (len(spans) == 2 and opens)

    def _word_after(self, cue: Cue) -> int | None:
        return next((at for at, word in enumerate(self.question.words) if word.weight and word.start >= cue.end), None)

    def _headings(self, *kinds: str) -> list[Naming]:
        return [each for each in self.named if not each.text and each.column.kind in kinds]

    def _is_named(self, span: Span) -> bool:
        """Its stop words aside: "the product of Corvid Labs" multiplies nothing."""
        places = self.question.places(span)
        own = {at for at in places if not self.question.words[at].entry.is_stop} or set(places)
        return bool(own) and any(own <= each.places for each in self.named)

    def _gap(self, span: Span, others: frozenset[int] | Sequence[int]) -> int:
        return min((abs(own - other) for own in self.question.places(span) for other in others), default=NEAR + 1)

    def _sign_of(self, span: Span) -> Sign | None:
        question = self.question
        keys = [(key, [at]) for at, word in enumerate(question.words) for key in sorted(word.concepts & SIGNS.keys())]
        keys += [(cue.key, question.places(cue)) for cue in self.cues if cue.key in SIGNS]
        reach = NEAR + 2 * self.has("or_equal")
        near = sorted((gap, at) for at, (_, places) in enumerate(keys) if (gap := self._gap(span, places)) <= reach)
        sign = SIGNS[keys[near[0][1]][0]] if near else None
        return SIGNS["at_least" if sign == ">" else "at_most"] if sign in (">", "<") and self.has("or_equal") else sign
