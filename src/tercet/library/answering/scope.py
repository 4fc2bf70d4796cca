"""How far a question reaches: the places, the periods and the indicator that it is about."""

from dataclasses import dataclass
from functools import cached_property

from tercet.document import Period
from tercet.language.lexicon import in_language, section
from tercet.language.question import KINDS
from tercet.language.text import fold
from tercet.language.words import Word
from tercet.library.compare.periods import filled
from tercet.library.profiles.places import PLACE_KINDS
from tercet.library.profiles.profile import end_of
from tercet.library.search.queries import Query
from tercet.library.search.subjects import Place
from tercet.reasoning.formulas.formula import names_in
from tercet.reasoning.ratios import load_ratios

SPEED = ("fastest", "slowest", "faster", "slower")
OVER_ALL = ("greatest", "least", "fastest", "slowest", "every", "any", "trend", "count_periods")
SUMMING = ("sum", "altogether", "mean", "median")
COMPARING = (*SPEED, *SUMMING, "more", "less", "greatest", "least", "difference", "ratio", "than")
MOVING = ("difference", "change", "rise", "fall", "more", "less", "than", "ratio", "rate", "compound")
RANKING = (*SPEED, "greatest", "least", "more", "less", "at_least", "at_most")
BEFORE_A_KIND = ("which", "which_several", "amount")
JOINING = ("either", "both", "than")
COMPANY = "enterprise"
"""A concept of the glossary."""
MAX_JOINT = 16
"""Characters between two places that are set against each other: " than that of "."""


@dataclass(frozen=True)
class Extent:
    query: Query

    @cached_property
    def places(self) -> list[Place]:
        return list({place.homes.tobytes(): place for place in self.query.places}.values())

    @cached_property
    def periods(self) -> list[Period]:
        """Those that it names. A run counts as its two ends."""
        periods = {span.period for span in self.query.question.moments if span.period.year}
        runs = {
            each for each in periods if each.last_year or Period(year=each.year, month=each.month) in periods - {each}
        }
        return sorted(periods - runs, key=end_of)

    @cached_property
    def needed(self) -> list[Period]:
        """With all that lie between, unless only the change from end to end is asked for."""
        question = self.query.question
        if len(self.periods) != 2 or (question.has(*MOVING) and not question.has(*OVER_ALL, *SUMMING)):
            return self.periods
        is_between = any(cue.end <= span.start for cue in question.cues_for("both") for span in question.periods[:1])
        is_run = len(question.periods) == 1 or is_between or question.has(*OVER_ALL)
        return filled(set(self.periods)) if is_run else self.periods

    @property
    def takes_all_years(self) -> bool:
        """As "in which year was it highest?" does."""
        question = self.query.question
        return bool(self.places and not question.periods and question.has("which_year") and question.has(*OVER_ALL))

    @property
    def compares_places(self) -> bool:
        return len(self.places) + len(self.unknown_places) > 1 and self.query.question.has(*COMPARING)

    @property
    def spans_reports(self) -> bool:
        return len(self.places) > 1 or len(self.periods) > 1 or self.takes_all_years or self.compares_places

    @cached_property
    def surveyed(self) -> frozenset[str]:
        """The kind of subject that it ranks or counts without naming any: "which city", "how many companies"."""
        question = self.query.question
        is_over_many = question.has(*RANKING) and not (self.places or question.has("not"))
        return self._kind.concepts & {*PLACE_KINDS, COMPANY} if self._kind and is_over_many else frozenset()

    @property
    def heading(self) -> str:
        """For the places of a survey: the question's own word."""
        return self.query.question.text[self._kind.start : self._kind.end] if self._kind and self.surveyed else ""

    @cached_property
    def _kind(self) -> Word | None:
        """The noun of "which two cities" or "how many cities"."""
        question = self.query.question
        if question.type_word is not None and question.words[question.type_word].concepts & {*KINDS, COMPANY}:
            return question.words[question.type_word]
        nouns = (
            next((word for word in self.query.words if word.start >= cue.end and word not in self._bounds), None)
            for cue in question.cues_for(*BEFORE_A_KIND)
        )
        return next((noun for noun in nouns if noun and noun.concepts & {*KINDS, COMPANY}), None)

    @cached_property
    def _bounds(self) -> list[Word]:
        """The words of "80 billion euros" and of "two"."""
        question = self.query.question
        return [question.words[at] for at in question.places(*question.quantities, *question.numerals)]

    @cached_property
    def unknown_places(self) -> list[Word]:
        """Names that no report is about, in a list or a comparison with one that some report is about."""
        return [word for word in self.query.strangers if any(self._joined(word, place) for place in self.places)]

    @cached_property
    def indicator_words(self) -> tuple[Word, ...]:
        others = [self._kind, *(self._bounds if self.surveyed else ())]
        return tuple(word for word in self.query.words if word not in others)

    @cached_property
    def indicator(self) -> str:
        """The question without its places, its periods, and the words that say what is to be done."""
        question = self.query.question
        inside = {at for word in self.indicator_words for at in range(word.start, word.end)}
        # "Total" says what is to be done, except in "total assets".
        with in_language(question.language):
            for name in names_in(question.text, load_ratios()):
                start = fold(question.text).find(name)
                span = set(range(start, start + len(name)))
                inside |= span if span & inside else set()
        words = "".join(each if at in inside else " " for at, each in enumerate(question.text)).split()
        # At one time, "which grew more" is about a rate. Over time, it is about the levels.
        is_rate = question.has("rate", *SPEED) or (len(self.periods) < 2 and question.has("rise", "fall"))
        with in_language(question.language):
            return " ".join([*words, section("cues")["rate"][0].strip("*")] if words and is_rate else words)

    @property
    def wording(self) -> str:
        """With "between 2017 and 2023" as a run, which the reasoner might take for two years."""
        text, spans = self.query.question.text, self.query.question.periods
        is_run = len(spans) == 2 and len(self.needed) > 2
        return f"{text[: spans[0].end]}-{text[spans[1].start :]}" if is_run else text

    def _joined(self, word: Word, place: Place) -> bool:
        start, end = sorted((word.start, word.end, place.start, place.end))[1:3]
        is_clear = not any(start <= other.start < end for other in self.query.words)
        cues = (cue for cue in self.query.question.cues_for(*JOINING) if start <= cue.start < end)
        return is_clear and end - start <= MAX_JOINT and any(cues)
