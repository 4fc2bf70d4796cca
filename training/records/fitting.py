"""Fits the network by marginal likelihood: all the queries that give the right answer share its chance."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from tercet.reasoning.networks import Array, Network
from tercet.reasoning.records.inputs import expanded
from tercet.reasoning.records.network import Parts, Queries, absence, likely_parts, read, score_queries
from training.reasoner.torch_network import TorchNetwork
from training.records.examples import Example

EPOCHS, BATCH, RATE, DECAY = 6, 24, 4e-3, 0.05
RESCORED_BEFORE = (2,)
"""The epochs before which every query is scored anew, to find the wrong ones that are worth teaching against."""
RIGHT_TAUGHT, WRONG_TAUGHT = 24, 120
WITHOUT_EMBEDDER = 0.06
"""The share of questions that are taught without their words' vectors."""
FAR = -1e4


def fit(examples: Sequence[Example], seed: int) -> Network:
    net, random = TorchNetwork(seed), np.random.default_rng(seed)
    scores = [np.zeros(len(each.right), np.float32) for each in examples]
    batches = [(epoch, batch) for epoch in range(EPOCHS) for batch in _batches(examples, random)]
    stale = set(RESCORED_BEFORE)

    def loss_of(step: object) -> Array:
        epoch, batch = step
        if epoch in stale:
            stale.remove(epoch)
            scores[:] = scores_of(net.exported(), examples)
        return _loss(net, [examples[at] for at in batch], [scores[at] for at in batch], random)

    losses = list(net.fit(batches, loss_of, RATE, DECAY))
    print("loss by epoch:", *(f"{np.mean(own):.3f}" for own in np.array_split(losses, EPOCHS)), flush=True)
    return net.exported()


def scores_of(net: Network, examples: Sequence[Example]) -> list[Array]:
    return [score_queries(net, read(net, _joined([each.parts])), expanded(each.codes)) for each in examples]


def _batches(examples: Sequence[Example], random: np.random.Generator) -> Iterator[Array]:
    """Questions of like length share a batch, so that little is padding."""
    order = np.argsort([each.parts.mask.size + 5 * random.random() for each in examples])
    batches = np.array_split(order, len(order) // BATCH)
    return (batches[at] for at in random.permutation(len(batches)))


def _joined(parts: Sequence[Parts]) -> Parts:
    length = max(each.mask.size for each in parts)
    starts = np.cumsum([0, *(len(each.column_owners) for each in parts)])
    by_words = ("vectors", "word_traits", "mask", "likeness", "filter_words")
    joined = {}
    for name, arrays in zip(Parts._fields, zip(*parts, strict=True), strict=True):
        shape, ends = list(arrays[0].shape), np.cumsum([len(each) for each in arrays])
        shape[0] = ends[-1]
        shape[1:2] = [length] if name in by_words else shape[1:2]
        joined[name] = whole = np.zeros(shape, np.float32 if arrays[0].dtype.kind == "f" else np.intp)
        for at, (each, end) in enumerate(zip(arrays, ends, strict=True)):
            offset = {"column_owners": at, "filter_links": (at, 0, 0, starts[at], starts[at])}.get(name)
            whole[(slice(end - len(each), end), *map(slice, each.shape[1:2]))] = (
                each if offset is None else each + offset
            )
    return Parts(**joined)


def _sampled(example: Example, scores: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """Draws queries by their scores, each with the log of how many it stands for."""
    chances = np.exp(0.6 * (scores - scores.max()).clip(-25))
    drawn = []
    for own, count in ((np.flatnonzero(example.right), RIGHT_TAUGHT), (np.flatnonzero(~example.right), WRONG_TAUGHT)):
        weights = chances[own] / chances[own].sum() + 0.3 / max(len(own), 1)
        priorities = weights / (1 - random.random(len(own)))
        if len(own) <= count:
            drawn.append((own, np.zeros(len(own))))
        else:
            top = np.argpartition(-priorities, count)
            drawn.append((own[top[:count]], np.log(priorities[top[count]] / weights[top[:count]]).clip(0)))
    return np.concatenate([own for own, _ in drawn]), np.concatenate([own for _, own in drawn])


def _loss(net: TorchNetwork, batch: Sequence[Example], guides: Sequence[Array], random: np.random.Generator) -> Array:
    parts = _joined([each.parts for each in batch])
    has_vectors = random.random(len(batch)) > WITHOUT_EMBEDDER
    parts.vectors[~has_vectors] = parts.column_vectors[~has_vectors[parts.column_owners]] = 0
    offsets, right = np.full((len(batch), RIGHT_TAUGHT + WRONG_TAUGHT + 1), FAR, np.float32), []
    codes, places, columns, filters = [], [], 0, 0
    for at, (example, guide) in enumerate(zip(batch, guides, strict=True)):
        chosen, counts = _sampled(example, guide, random)
        offsets[at, : len(chosen)] = counts
        codes.append(example.codes[chosen].astype(np.intp))
        places.append(at * offsets.shape[1] + np.arange(len(chosen)))
        right.append(example.right[chosen])
    queries = expanded(np.concatenate(codes))
    for at, (example, links) in enumerate(
        zip(batch, np.split(queries.links, np.cumsum([*map(len, codes)])), strict=False)
    ):
        links += (at, 0, 0, *[columns] * 3, *[filters] * 3)
        columns, filters = columns + len(example.parts.column_owners), filters + len(example.parts.filter_links)
    is_right, flat = np.zeros(offsets.shape, bool), torch.from_numpy(np.concatenate(places))
    is_right.reshape(-1)[flat], is_right[:, -1] = np.concatenate(right), [each.none_is_right for each in batch]
    offsets[:, -1] = 0
    known, links = read(net, Parts(*map(torch.from_numpy, parts))), torch.from_numpy(queries.links)
    own = score_queries(net, known, Queries(links, torch.from_numpy(queries.traits)))
    scores = torch.from_numpy(offsets).reshape(-1).index_add(0, flat, own).reshape(offsets.shape)
    of_right = scores.masked_fill(torch.from_numpy(~is_right), FAR)
    shares = of_right.detach().softmax(1).reshape(-1)[flat]
    loss = (scores.logsumexp(1) - of_right.logsumexp(1)).mean()
    is_absent = torch.tensor([float(each.is_absent) for each in batch])
    loss = loss + binary_cross_entropy_with_logits(absence(net, known), is_absent)
    return loss + _pruning_loss(likely_parts(net, known), links, shares) / len(batch)


def _pruning_loss(likely: tuple[Array, Array, Array], links: Array, shares: Array) -> Array:
    """Teaches which steps, outputs and filters the right queries have."""
    steps, outputs, filters = likely
    wanted = [
        torch.zeros_like(steps).index_put((links[:, 0], links[:, 1]), shares, accumulate=True),
        torch.zeros_like(outputs).index_put((links[:, 0], links[:, 2]), shares, accumulate=True),
        torch.zeros_like(filters).index_add(0, links[:, 6:].reshape(-1), shares.repeat_interleave(3)),
    ]
    pairs = zip(likely, wanted, strict=True)
    return 0.2 * sum(binary_cross_entropy_with_logits(own, aim.clip(0, 1), reduction="sum") for own, aim in pairs)
