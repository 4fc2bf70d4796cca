"""The product's networks, on torch: weights appear on first use, and are saved for numpy."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch

from tercet.reasoning.networks import Array, Network

WARM_UP = 0.08
"""Of all steps."""


class TorchNetwork(Network):
    xp = torch

    def __init__(self, seed: int, start: Network | None = None) -> None:
        """`start` has the weights to go on from."""
        known = start.weights if start else {}
        super().__init__({name: torch.tensor(array, requires_grad=True) for name, array in known.items()})
        self.learning, self.seed = True, seed
        torch.manual_seed(seed)

    def dense(self, name: str, inputs: Array, width: int, start: float = 1.0) -> Array:
        if name not in self.weights:
            size = inputs.shape[-1]
            self.weights[name] = (torch.randn(size, width) * start / math.sqrt(size)).requires_grad_()
            self.weights[f"{name}.bias"] = torch.zeros(width, requires_grad=True)
        return super().dense(name, inputs, width)

    def layer(self, name: str, inputs: Array, width: int) -> Array:
        return self.dense(name, inputs, width).relu()

    def sigmoid(self, inputs: Array) -> Array:
        return inputs.sigmoid()

    def dropout(self, inputs: Array, rate: float) -> Array:
        return inputs * (torch.rand_like(inputs) > rate) / (1 - rate) if self.learning else inputs

    def constant(self, values: Sequence[float]) -> Array:
        return torch.tensor(values)

    def take(self, rows: Array, indexes: Array) -> Array:
        return rows.index_select(0, indexes.reshape(-1)).reshape(*indexes.shape, *rows.shape[1:])

    def spread(self, rows: Array, counts: Array) -> Array:
        return rows.index_select(0, torch.repeat_interleave(counts))

    def highest(self, rows: Array, counts: Array) -> Array:
        with torch.no_grad():
            top = torch.segment_reduce(rows, "max", lengths=counts, unsafe=True)
            is_top = (rows == self.spread(top, counts)).float()
            shares = is_top / self.spread(self.total(is_top, counts), counts)
        return self.total(rows * shares, counts)

    def total(self, rows: Array, counts: Array) -> Array:
        return rows.new_zeros(len(counts), *rows.shape[1:]).index_add(0, torch.repeat_interleave(counts), rows)

    def fit(
        self, batches: Sequence[object], loss_of: Callable[[object], Array], rate: float, decay: float
    ) -> Iterable[float]:
        """Yields each batch's loss."""
        loss_of(batches[0])
        optimiser = torch.optim.AdamW(self.weights.values(), rate, weight_decay=decay, fused=True)
        for step, batch in enumerate(batches):
            done = (step + 1) / len(batches)
            optimiser.param_groups[0]["lr"] = rate * min(done / WARM_UP, 1.02 - done)
            loss = loss_of(batch)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.weights.values(), 2.0)
            optimiser.step()
            yield loss.item()
        self.learning = False

    def exported(self) -> Network:
        return Network({name: array.detach().half().float().numpy() for name, array in self.weights.items()})


def save(network: Network, path: Path) -> None:
    np.savez_compressed(path, **{name: array.astype(np.float16) for name, array in network.weights.items()})


def load(path: Path) -> Network:
    return Network({name: array.astype(np.float32) for name, array in np.load(path).items()})
