"""The operator classifier: what a question wants done, from its words alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from tercet.facts.index import Floats
from tercet.reasoning.networks import Array, Network, log_softmax

TRIED_FROM = 0.004
"""The chance from which an operator's programs are enumerated."""
READER_SHARE = 0.5
IMPOSSIBLE = -40.0
"""A log chance."""


class Operator(IntEnum):
    """What stands at a program's root."""

    VALUE = 0
    SEVERAL = auto()
    NAME = auto()
    """The label that has a value, a colour or a position."""
    NAMES = auto()
    SPAN = auto()
    DIFFERENCE = auto()
    GROWTH = auto()
    COMPOUND = auto()
    RATIO = auto()
    SHARE = auto()
    PRODUCT = auto()
    SUM = auto()
    MEAN = auto()
    MEDIAN = auto()
    MODE = auto()
    COUNT = auto()
    PICK = auto()
    """The name of the highest, the lowest or the n-th."""
    EXTREME = auto()
    """Its value."""
    FILTER = auto()
    VERDICT = auto()
    COURSE = auto()
    """Rose or fell, and a trend."""


@dataclass(frozen=True)
class Intent:
    log_chances: Floats
    """By `Operator`."""
    upward: float
    """Log odds that it asks for the greater rather than the lesser."""

    def allows(self, *operators: Operator) -> bool:
        return bool(self.log_chances[list(operators)].max() > np.log(TRIED_FROM))

    def chance_of(self, operator: Operator) -> float:
        return float(np.exp(self.log_chances[operator]))

    def mixed_with(self, log_chances: Floats) -> "Intent":
        """Returns a weighted mean of its own chances and the reader's."""
        own, theirs = np.log([1 - READER_SHARE, READER_SHARE], dtype=np.float32)
        return Intent(np.logaddexp(own + self.log_chances, theirs + log_chances), self.upward)

    def without(self, operators: Iterable[Operator]) -> "Intent":
        """The others share their chance."""
        scores = self.log_chances.copy()
        scores[list(operators)] = IMPOSSIBLE
        return Intent(log_softmax(scores), self.upward)


def classify(net: Network, vectors: Array, tokens: Array, mask: Array) -> Array:
    """For each question, a score for each operator and then one for `upward`."""
    states = net.layer("token", net.join(net.dense("vector", net.dropout(vectors, 0.4), 48), tokens), 96)
    states = net.with_neighbours("near", states, mask)
    states = net.with_neighbours("far", net.dropout(states, 0.1), mask)
    pooled = net.join(net.xp.amax(states, 1), states.sum(1) / 8)
    return net.dense("operator", net.layer("gist", net.dropout(pooled, 0.2), 128), len(Operator) + 1)


def intent_of(net: Network, vectors: Array, tokens: Array, mask: Array) -> Intent:
    scores = classify(net, vectors, tokens, mask)[0]
    return Intent(log_softmax(scores[:-1]), float(scores[-1]))
