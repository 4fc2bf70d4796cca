"""What the small networks share. Each is written once: here it runs on numpy, and `training/` runs it on torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

Array = Any
"""Of numpy, or of torch."""


class Network:
    """Named weights, and the few steps that numpy and torch spell differently."""

    xp: Any = np

    def __init__(self, weights: dict[str, Array]) -> None:
        self.weights = weights

    def dense(self, name: str, inputs: Array, width: int, start: float = 1.0) -> Array:
        """`start` scales the weights that training begins with."""
        flat = inputs.reshape(-1, inputs.shape[-1]) @ self.weights[name] + self.weights[f"{name}.bias"]
        return flat.reshape(*inputs.shape[:-1], width)

    def dropout(self, inputs: Array, rate: float) -> Array:
        return inputs

    def constant(self, values: Any) -> Array:
        return np.asarray(values, np.float32)

    def take(self, rows: Array, indexes: Array) -> Array:
        return rows[indexes]

    def spread(self, rows: Array, counts: Array) -> Array:
        """Each row, as often as its count says. One row stays one, and broadcasts."""
        return rows if len(rows) == 1 else np.repeat(rows, counts, axis=0)

    def highest(self, rows: Array, counts: Array) -> Array:
        """Of each run of rows."""
        return np.maximum.reduceat(rows, np.cumsum(counts) - counts, axis=0)

    def total(self, rows: Array, counts: Array) -> Array:
        return np.add.reduceat(rows, np.cumsum(counts) - counts, axis=0)

    def layer(self, name: str, inputs: Array, width: int) -> Array:
        return self.dense(name, inputs, width).clip(0)

    def sigmoid(self, inputs: Array) -> Array:
        return 0.5 + 0.5 * self.xp.tanh(inputs / 2)

    def join(self, *parts: Array) -> Array:
        return self.xp.concatenate(parts, -1)

    def with_neighbours(self, name: str, states: Array, mask: Array) -> Array:
        """Lets each word of a question see the one on either side. `states` is questions by words by width."""
        states = states * mask[..., None]
        edge = states[:, :1] * 0
        left, right = self.xp.concatenate([edge, states[:, :-1]], 1), self.xp.concatenate([states[:, 1:], edge], 1)
        return (states + self.layer(name, self.join(left, states, right), states.shape[-1])) * mask[..., None]


@cache
def load_network(name: str) -> Network:
    with resources.files("tercet.reasoning").joinpath(f"weights/{name}.npz").open("rb") as file:
        return Network({key: array.astype(np.float32) for key, array in np.load(file).items()})


class Networks(NamedTuple):
    """Those that link a question and rank its programs."""

    linker: Network
    classifier: Network
    ranker: Network
    scorer: Network | None = None


def load_networks(*, for_reports: bool) -> Networks:
    """Reports have a fact scorer, and a classifier and a ranker that went on learning from questions on reports."""
    names = ("report_operators", "report_ranker", "fact_scorer") if for_reports else ("operators", "ranker")
    return Networks(*map(load_network, ("linker", *names)))


@contextmanager
def on_one_thread() -> Iterator[None]:
    """For matrices this small, waking a second thread costs more than the product."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
