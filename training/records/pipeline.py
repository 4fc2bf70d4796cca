"""Gathers the examples, fits the network and reports how it does on tables that it has not seen."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from tercet.reasoning.networks import Network
from training.reasoner.workers import RememberingEmbedder
from training.records.examples import Example, Quiz, examples_of, list_quizzes, public_quizzes, report_quizzes
from training.records.fitting import fit, scores_of

HELD_OUT_LISTS = 0.08
"""As a share of those taught."""


def train_records(data: Path, seed: int) -> Network:
    net = fit(_examples(chain(public_quizzes(data, held_out=False), list_quizzes(seed), report_quizzes())), seed)
    _report(net, _examples(chain(public_quizzes(data, held_out=True), list_quizzes(seed + 1, HELD_OUT_LISTS))))
    return net


def _report(net: Network, examples: Sequence[Example]) -> None:
    """Prints for each group how often the best query is right, and how often "none of these" beats it."""
    scored = list(zip(examples, scores_of(net, examples), strict=True))
    for group in dict.fromkeys(each.group for each in examples):
        marks = [(each.right[own.argmax()], own.max() < 0) for each, own in scored if each.group == group]
        right, quiet = np.mean(marks, axis=0)
        print(f"{group}: {len(marks)} questions, best query right {right:.1%}, none of these {quiet:.1%}")


def _examples(quizzes: Iterable[Quiz]) -> list[Example]:
    embedder = RememberingEmbedder({})
    return [example for quiz in quizzes for example in examples_of(quiz, embedder)]
