"""Links a question to every fact: which of its terms each fact explains, and what speaks against it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from tercet.language.question import Question
from tercet.language.text import fold, is_unspaced
from tercet.reasoning import agreement
from tercet.reasoning.facts import CONTEXT
from tercet.reasoning.index import FactIndex, Floats, Indexes
from tercet.reasoning.scoring import Features, score_all
from tercet.reasoning.similarity import Matcher

MATCHED = 0.7
WELL_MATCHED = 0.8
COMMON_WEIGHT = 0.45
"""What is left of a term's weight if every label has it."""
VERBATIM = 0.99
IN_TITLE = 0.95
UNNAMED = 0.9
"""Of a fact's own name. With this much unasked, only its surroundings fit the question."""
MAX_SURPLUS = 3
ABSENT_FROM = 0.5
"""The weight from which a term that the documents lack suggests that they lack the answer."""


class Links:
    def __init__(self, question: Question, index: FactIndex, matcher: Matcher) -> None:
        self.question, self.index, self.matcher = question, index, matcher
        gives, takes = matcher.words(question.terms)
        self.term_labels = matcher.labels(question.terms, gives)
        self.explains: Floats = (self.term_labels[:, index.fact_labels] * index.strengths).max(axis=2, initial=0)
        """Terms by facts."""
        titled = self.term_labels[:, index.fact_titles]
        self.reachable: Floats = np.maximum(self.explains, titled * (titled > MATCHED) * CONTEXT).max(axis=1, initial=0)
        frequency = np.log1p((self.term_labels > MATCHED).sum(axis=1)) / np.log1p(len(index.labels))
        self.weights = np.array([term.weight for term in question.terms], np.float32) * (
            1 - (1 - COMMON_WEIGHT) * frequency
        )
        # A word of the report's title, such as its city, is true of all its facts alike.
        self.explains = np.where(
            titled > np.array([MATCHED if term.is_name else VERBATIM for term in question.terms])[:, None],
            np.maximum(self.explains, self.reachable[:, None] * IN_TITLE),
            self.explains,
        )
        self.unasked = self._unasked(takes)
        """For each label, the weight of its words that the question does not have."""
        unasked, mass = self.unasked[index.fact_labels], index.label_mass[index.fact_labels]
        self.surplus: Floats = (unasked * index.is_own).sum(axis=1)
        self.own_mass: Floats = (mass * index.is_own).sum(axis=1)
        self.parent_surplus: Floats = np.minimum(unasked * index.is_parent, 1).sum(axis=1) * index.is_number
        self.period_clashes = [
            index.periods.map(partial(agreement.period_clash, asked)) for asked in question.periods or [None]
        ]
        self.period_clash: Floats = np.min(self.period_clashes, axis=0)
        self.role_clash = index.kinds.map(lambda kind: agreement.role_clash(question, kind))
        self.unit_clash = index.kinds.map(lambda kind: agreement.unit_clash(question, kind[1]))
        self.baseline_clash = index.kinds.map(lambda kind: agreement.baseline_clash(question, kind))
        self.base_clash = index.periods.map(lambda dating: agreement.base_clash(question, dating))
        self.naming: Floats = score_all(
            {**self._coverage(self.explains), **self._precision(self.surplus, self.own_mass, self.parent_surplus)}
        )
        """For each fact, how well its labels alone fit."""

    def fit(self, explained: Floats, facts: Sequence[int] | Indexes, own: bool = True) -> Features:
        """The features of a program that explains each term this well, and rests on these facts' labels."""
        features = {name: float(values[0]) for name, values in self._coverage(explained[:, None]).items()}
        if own:
            precision = self._precision(self.surplus[facts], self.own_mass[facts], self.parent_surplus[facts])
            features |= {name: float(values.mean()) for name, values in precision.items()}
            # The question names a thing that the documents lack, and the fact names another in its place.
            lacking = float((self.weights * np.clip(1 - explained / WELL_MATCHED, 0, 1)).max(initial=0))
            features["substitute"] = min(lacking, features["surplus"])
        return features

    def absence(self) -> Features:
        """How much of the question the documents lack altogether."""
        needed = np.array([term is not self.question.type_word for term in self.question.terms], bool)
        lacking = needed * self.weights * np.clip(1 - (self.reachable / MATCHED) ** 2, 0, 1)
        names = np.array([term.is_name for term in self.question.terms], bool)
        return {
            "absent": float((lacking * (self.weights > ABSENT_FROM)).max(initial=0)),
            "absent_concept": float((lacking * [bool(term.concepts) for term in self.question.terms]).max(initial=0)),
            "absent_share": float(lacking.sum() / max(self.weights.sum(), 1e-6)),
            "absent_name": float((lacking * names).max(initial=0)),
        }

    def _coverage(self, explained: Floats) -> dict[str, Floats]:
        """`explained` is terms by programs."""
        missed = self.weights[:, None] * (self.reachable[:, None] - explained).clip(0)
        total = float(self.weights @ self.reachable)
        return {
            "missed": missed.sum(axis=0),
            "worst_missed": missed.max(axis=0, initial=0),
            "covered": self.weights @ explained / total if total else np.ones(explained.shape[1], np.float32),
        }

    @staticmethod
    def _precision(surplus: Floats, mass: Floats, parent_surplus: Floats) -> dict[str, Floats]:
        return {
            "surplus": np.minimum(surplus, MAX_SURPLUS),
            "surplus_share": surplus / np.maximum(mass, 1e-6),
            "unnamed": (surplus > UNNAMED * mass).astype(np.float32),
            "parent_surplus": np.minimum(parent_surplus, MAX_SURPLUS),
        }

    def _unasked(self, takes: Floats) -> Floats:
        index, text = self.index, fold(self.question.text)
        asked = takes.max(axis=0, initial=0)
        cue_words = {text[cue.start : cue.end] for cue in self.question.cues}
        for number, word in enumerate(word.text if not word.is_excluded else "\0" for word in index.words.values):
            if word in cue_words or (word in text and is_unspaced(word) and not self._inside_term(word)):
                asked[number] = 1
        return np.add.reduceat(index.word_weights * (1 - asked[index.words.codes]), index.label_starts)

    def _inside_term(self, word: str) -> bool:
        """食品 is in the question's text, but not asked for, where the question says 非食品."""
        return any(word in term.text and word != term.text for term in self.question.terms)
