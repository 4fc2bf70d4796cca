"""What a question's words are linked to in an index, and what it wants done."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tercet.facts.fact import Tie
from tercet.facts.headers import naming_words
from tercet.facts.index import FactIndex, Floats, Indexes
from tercet.language.detection import UNKNOWN_LANGUAGE
from tercet.language.question import Question, Span
from tercet.language.words import Cue
from tercet.reasoning.linking.answer_types import ruled_out
from tercet.reasoning.linking.fact_scorer import score_facts
from tercet.reasoning.linking.inputs import CLASHES, IN_VERBATIM, link_inputs
from tercet.reasoning.linking.intent import Operator, intent_of
from tercet.reasoning.linking.network import link
from tercet.reasoning.linking.report_traits import report_traits
from tercet.reasoning.linking.word_similarity import COSINE, Matcher
from tercet.reasoning.networks import Networks
from tercet.reasoning.retrieval.reading import FactScores, Reading

MATCHED = 0.6
"""How far a word must be explained to count as found."""
SCORER_SHARE, READER_WEIGHT = 0.65, 0.7
FAR_BEHIND, UNREAD = 12.0, 7.0
"""In log odds behind the reader's likeliest fact: the most that counts, and what counts for a fact not read."""
UNSURE = 2.0
"""In log odds. With less for one direction, both are tried."""


class Links:
    def __init__(
        self,
        question: Question,
        index: FactIndex,
        matcher: Matcher,
        networks: Networks,
        reading: Reading | None = None,
        mentioned: Floats | float = 0.0,
        only: Operator | None = None,
    ) -> None:
        """`mentioned` tells, for an index of some blocks only, which of the question's words stand in the others.

        `only` is the operator, where it is known.
        """
        self.question, self.index, self.embedder = question, index, matcher.embedder
        self.given = given = link_inputs(question, index, matcher)
        self._own_intent = intent_of(networks.classifier, given.vectors, given.tokens, given.mask)
        self.only = only
        found = link(networks.linker, given)
        self.heads: Floats = found.weights[0]
        self.weights: Floats = self.heads[:, 0]
        """How much each of the question's words needs explaining."""
        self.in_labels: Floats = found.in_labels
        self.asked: Floats = found.asked
        self.unasked: Floats = found.unasked
        self.explains: Floats = found.explains
        """Facts by the question's words."""
        self.states: Floats = found.states
        self.linker_scores: Floats = found.scores
        self.is_scored = networks.scorer is not None
        self.own_scores: Floats = found.scores
        """For each fact: its log odds by the linker and, on a report, the fact scorer."""
        if networks.scorer:
            scored = score_facts(networks.scorer, given, report_traits(question, index))
            self.own_scores = SCORER_SHARE * scored + (1 - SCORER_SHARE) * found.scores
        self.signals: dict[object, dict[str, float]] = {}
        """What the calibration has worked out for each candidate, which every expert's contest needs again."""
        self.reachable: Floats = np.maximum(np.maximum(self.explains.max(axis=0), given.valued.max(axis=0)), mentioned)
        self.clashes: Floats = given.fact_traits[:, -len(CLASHES) :]
        self.take(reading)

    def take(self, reading: Reading | None) -> None:
        """Joins the reader's opinion to the networks'. Call it before any search."""
        self.reading, self.read = reading, reading.of_facts(self.index) if reading else None
        self.scores: Floats = self.own_scores + (READER_WEIGHT * _behind(self.read) if self.read else 0)
        """For each fact: how surely the question speaks of it."""
        others = ruled_out(self.question) if self.only is None else (each for each in Operator if each != self.only)
        self.intent = (self._own_intent.mixed_with(reading.operators) if reading else self._own_intent).without(others)

    @property
    def is_foreign(self) -> bool:
        """Whether the question is in another language than the documents."""
        return UNKNOWN_LANGUAGE != self.index.languages[0] != self.question.language

    def best(self, allowed: NDArray[np.bool_], count: int) -> list[int]:
        numbers = np.flatnonzero(allowed)
        return [int(number) for number in numbers[np.argsort(-self.scores[numbers], kind="stable")[:count]]]

    def likeliest_read(self, allowed: NDArray[np.bool_], count: int) -> list[int]:
        """As `best`, by the reader alone."""
        if not self.read:
            return []
        total = self.read.total
        numbers = np.flatnonzero(allowed & ~np.isnan(total))
        return [int(number) for number in numbers[np.argsort(-total[numbers], kind="stable")[:count]]]

    def label_numbers(self, names: Sequence[str]) -> Indexes:
        return np.array([self.index.label_numbers.get(name, 0) for name in names], np.intp)

    def free_cues(self, *keys: str) -> list[Cue]:
        """The cues of these kinds that are not merely words of a label, as "average" is in "average wage"."""
        top = int(self.scores.argmax())
        whole = self.in_labels[self.index.slots[top]] * (self.given.label_traits[self.index.slots[top], :1] > 0)
        cues = self.question.cues_for(*keys)
        return [cue for cue in cues if not (at := self.question.places(cue)) or whole[:, at].max() < MATCHED] or cues

    def in_a_label(self, span: Span) -> float:
        """Whether the span stands within a label that the question has word for word."""
        return float(self.given.tokens[0, self.question.places(span), IN_VERBATIM].min(initial=1))

    def spoken(self, *spans: Span | None) -> Floats:
        """As `explains`, for a program that gives the words of these spans a use."""
        used = np.zeros(len(self.weights), np.float32)
        used[self.question.places(*spans)] = 1
        return used

    @cached_property
    def kinship(self) -> Floats:
        """For each label, how near it is in meaning to the noun in "which city"."""
        at = self.question.type_word
        if at is None:
            return np.zeros(len(self.asked), np.float32)
        cosines = self.given.likeness[:, at, COSINE : COSINE + 2].max(axis=1)
        return np.asarray(np.maximum.reduceat(cosines[self.index.words.codes], self.index.label_starts))

    @cached_property
    def speaks_of_loss(self) -> bool:
        """Of a loss that the document gives as a negative profit, so that the greater loss is the lesser number."""
        facts = [self.index.facts[n] for n in self.best(self.index.is_number, 12)]
        return bool(
            self.question.says("prose", "losing")
            and any(fact.amount < 0 for fact in facts)
            and any(
                "profit" in word.concepts
                for label in facts[0].labels
                if label.tie <= Tie.TITLE
                for word in naming_words(label.text)
            )
        )

    @cached_property
    def leaning(self) -> int:
        """By the lexicon: 1 if it asks for the greater, -1 for the lesser. "Fell the most" asks for the lesser."""
        question = self.question
        signs = [_SIGNS[cue.key] for cue in self.free_cues(*_SIGNS)]
        if self.speaks_of_loss:
            return -(signs[0] if signs else question.direction or 1)
        if not signs:
            return question.direction
        return -signs[0] if question.direction < 0 and not question.has("reached") else signs[0]

    @cached_property
    def directions(self) -> list[int]:
        upward = 2 * UNSURE * self.leaning if self.speaks_of_loss else self.intent.upward
        return [sign for sign in (1, -1) if sign == self.leaning or sign * upward > -UNSURE]

    def toward(self, sign: int) -> dict[str, float]:
        """The features of a program that goes for the greater or the lesser."""
        if self.speaks_of_loss:
            return {"with_lexicon": 1, "with_intent": 1}
        return {"with_lexicon": sign * self.leaning, "with_intent": float(np.tanh(sign * self.intent.upward / 4))}


def _behind(read: FactScores) -> Floats:
    total = read.total
    if np.isnan(total).all():
        return np.zeros_like(total)
    return np.nan_to_num(total - np.nanmax(total), nan=-UNREAD).clip(-FAR_BEHIND)


_SIGNS = {
    **dict.fromkeys(("greatest", "fastest", "more", "faster", "at_least", "double"), 1),
    **dict.fromkeys(("least", "slowest", "less", "slower", "at_most"), -1),
}
