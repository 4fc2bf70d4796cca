"""Trains the linker and the operator classifier, on the same arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import reduce
from random import Random

import numpy as np
import torch

from tercet.facts.index import SLOT_TIES
from tercet.language.lexicon import in_language
from tercet.models.embedder.encoder import Embedder
from tercet.reasoning.linking.inputs import CLASHES, link_inputs
from tercet.reasoning.linking.intent import Operator, classify
from tercet.reasoning.linking.network import STRENGTHS, LinkInputs, link
from tercet.reasoning.linking.word_similarity import COSINE, PRIOR, Matcher
from tercet.reasoning.networks import Network
from training.reasoner.corpus import Corpus, Unit
from training.reasoner.lessons import Lesson
from training.reasoner.torch_network import TorchNetwork

LIKELY_FACTS, OTHER_FACTS = 44, 8
"""Of a document's facts, those that a lesson keeps besides its own: the best by a rough score, and some by lot."""
LINKER_EPOCHS, LINKER_BATCH, LINKER_RATE = 4, 16, 4e-3
CLASSIFIER_EPOCHS, CLASSIFIER_BATCH, CLASSIFIER_RATE = 6, 64, 3e-3
WITHOUT_VECTORS = 0.1
"""The share of lessons taught without the embedder, which a user may lack."""
SMOOTHING = 0.01
_BY_WORD = {"vectors": 1, "tokens": 1, "mask": 1, "likeness": 1, "inside": 1, "dated": 1, "valued": 1}
"""Arrays with an axis along the question's words, which is padded."""


@dataclass
class Example:
    unit: int
    given: LinkInputs
    slots: np.ndarray
    """Slots by facts."""
    related: np.ndarray
    answerable: bool
    operators: set[Operator]
    upward: int
    weight: float


def examples_of(corpus: Corpus, unit: Unit, embedder: Embedder) -> list[Example]:
    index, lessons = corpus.lessons(unit)
    matcher, random, examples = Matcher(index, embedder) if lessons else None, Random(unit.seed), []
    for lesson in lessons:
        with in_language(*index.languages):
            given = link_inputs(lesson.parsed(index), index, matcher)
        kept = _shortlist(given, lesson, random)
        slots = np.array([np.isin(kept, list(slot)) for slot in lesson.slots], bool).reshape(-1, len(kept))
        examples.append(
            Example(
                unit.seed,
                subset(given, kept),
                slots[slots.any(axis=1)],
                np.isin(kept, list(lesson.related)),
                lesson.gives_answer is not None,
                lesson.operators,
                lesson.upward,
                lesson.weight,
            )
        )
    return examples


def _shortlist(given: LinkInputs, lesson: Lesson, random: Random) -> np.ndarray:
    count = len(given.slots)
    if count <= LIKELY_FACTS + OTHER_FACTS:
        return np.arange(count)
    starts = np.cumsum(given.label_lengths) - given.label_lengths
    alike = given.likeness[..., PRIOR][given.uses]
    in_labels = np.maximum(np.maximum.reduceat(alike, starts), given.inside)
    unasked = np.add.reduceat(given.use_traits[:, 1] * (1 - alike.max(axis=1)), starts)
    strengths = np.array([STRENGTHS[tie] for tie in SLOT_TIES], np.float32)
    explains = reduce(
        np.maximum,
        (in_labels[own] * strength for own, strength in zip(given.slots.T, strengths, strict=True)),
        given.dated,
    )
    rough = explains @ given.tokens[0, :, 0] - 0.15 * unasked[given.slots[:, strengths > 0.92]].sum(axis=1).clip(0, 3)
    rough -= 0.2 * given.fact_traits[:, -len(CLASHES) :].sum(axis=1)
    own = [each for slot in lesson.slots for each in sorted(slot, key=lambda number: -rough[number])[:8]]
    # Each word keeps its best fact, so that what can be explained stays as it is.
    best = (explains + 0.001 * rough[:, None]).argmax(axis=0)
    return np.unique(
        [*np.argsort(-rough, kind="stable")[:LIKELY_FACTS], *best, *own, *random.sample(range(count), OTHER_FACTS)]
    )


def subset(given: LinkInputs, kept: np.ndarray) -> LinkInputs:
    labels, slots = np.unique(np.append(given.slots[kept], 0), return_inverse=True)
    used = np.repeat(np.isin(np.arange(len(given.label_lengths)), labels), given.label_lengths)
    words, uses = np.unique(given.uses[used], return_inverse=True)
    arrays = {
        **{name: getattr(given, name) for name in ("vectors", "tokens", "mask")},
        **{name: getattr(given, name)[words] for name in ("word_vectors", "word_traits", "likeness")},
        **{name: getattr(given, name)[labels] for name in ("label_traits", "inside")},
        **{name: getattr(given, name)[kept] for name in ("fact_traits", "dated", "valued")},
        "use_traits": given.use_traits[used],
    }
    return LinkInputs(
        **{name: array.astype(np.float16) for name, array in arrays.items()},
        word_counts=np.array([len(words)]),
        uses=uses,
        label_lengths=given.label_lengths[labels],
        label_counts=np.array([len(labels)]),
        slots=slots[:-1].reshape(len(kept), -1),
        fact_counts=np.array([len(kept)]),
    )


def stacked(arrays: Sequence[np.ndarray], width: int | None) -> torch.Tensor:
    if width is None:
        joined = torch.from_numpy(np.concatenate(arrays))
    else:
        padded, row = np.zeros((sum(map(len, arrays)), width, *arrays[0].shape[2:]), arrays[0].dtype), 0
        for array in arrays:
            padded[row : row + len(array), : array.shape[1]] = array
            row += len(array)
        joined = torch.from_numpy(padded)
    return joined.float() if joined.is_floating_point() else joined


def collated(batch: Sequence[Example], blind: bool) -> LinkInputs:
    width = max(example.given.mask.shape[1] for example in batch)
    given = LinkInputs(
        **{
            each.name: stacked([getattr(e.given, each.name) for e in batch], width if each.name in _BY_WORD else None)
            for each in fields(LinkInputs)
        }
    )
    given.uses += torch.repeat_interleave(
        given.word_counts.cumsum(0) - given.word_counts, torch.tensor([len(e.given.uses) for e in batch])
    )
    given.slots += torch.repeat_interleave(given.label_counts.cumsum(0) - given.label_counts, given.fact_counts)[
        :, None
    ]
    if blind:
        given.vectors, given.word_vectors = given.vectors * 0, given.word_vectors * 0
        given.likeness[..., COSINE : COSINE + 2] = 0
    return given


def batches_of(examples: Sequence[Example], size: int, epochs: int, random: Random) -> Iterator[list[Example]]:
    for _ in range(epochs):
        by_length = sorted(examples, key=lambda example: example.given.mask.shape[1] * random.uniform(0.85, 1.15))
        batches = [by_length[start : start + size] for start in range(0, len(by_length), size)]
        yield from random.sample(batches, len(batches))


def train_linker(examples: Sequence[Example], seed: int) -> Network:
    net, random = TorchNetwork(seed), Random(seed)

    def loss_of(batch: list[Example]) -> torch.Tensor:
        given = collated(batch, random.random() < WITHOUT_VECTORS / 2)
        return loss_of_scores(link(net, given).scores, batch)

    taught = [example for example in examples if len(example.slots) or not example.answerable]
    report("linker", net.fit([*batches_of(taught, LINKER_BATCH, LINKER_EPOCHS, random)], loss_of, LINKER_RATE, 0.05))
    return net.exported()


def loss_of_scores(scores: torch.Tensor, batch: Sequence[Example]) -> torch.Tensor:
    """Each fact that a question needs competes with the unrelated ones, and with "none of them", whose score is 0."""
    padded = torch.nn.utils.rnn.pad_sequence(scores.split([len(example.related) for example in batch]), True, -1e4)
    padded = torch.nn.functional.pad(padded, (0, 1))
    owners, wanted, rivals, weights = _targets(batch, padded.shape[1])
    own = padded[owners]
    losses = own.masked_fill(~rivals, -1e4).logsumexp(1) - own.masked_fill(~wanted, -1e4).logsumexp(1)
    return losses @ weights / len(batch)


def _targets(batch: Sequence[Example], width: int) -> tuple[torch.Tensor, ...]:
    owners, wanted, rivals, weights = [], [], [], []
    for at, example in enumerate(batch):
        slots = np.zeros((max(len(example.slots), 1), width), bool)
        slots[: len(example.slots), : len(example.related)] = example.slots
        slots[:, -1] = not example.answerable
        related = np.pad(example.related, (0, width - len(example.related)))
        owners += [at] * len(slots)
        wanted += [*slots]
        rivals += [*(slots | ~related)]
        weights += [example.weight / len(slots)] * len(slots)
    return torch.tensor(owners), torch.tensor(np.array(wanted)), torch.tensor(np.array(rivals)), torch.tensor(weights)


def train_classifier(
    examples: Sequence[Example], net: TorchNetwork, epochs: int = CLASSIFIER_EPOCHS, rate: float = CLASSIFIER_RATE
) -> Network:
    random = Random(net.seed)

    def loss_of(batch: list[Example]) -> torch.Tensor:
        width = max(example.given.mask.shape[1] for example in batch)
        vectors, tokens, mask = (
            stacked([getattr(e.given, name) for e in batch], width) for name in ("vectors", "tokens", "mask")
        )
        # Taught now without its vectors and now without its cues, it can do with either.
        chances = torch.rand(len(batch), 1, 1)
        scores = classify(
            net, vectors * (chances > WITHOUT_VECTORS), tokens * (torch.rand(*mask.shape, 1) > 0.08), mask
        )
        wanted = torch.tensor([[operator in example.operators for operator in Operator] for example in batch])
        chances = scores[:, :-1].log_softmax(1)
        losses = -chances.masked_fill(~wanted, -1e4).logsumexp(1) - SMOOTHING * chances.mean(1)
        upward = torch.tensor([float(example.upward) for example in batch])
        losses = losses + upward.abs() * torch.nn.functional.softplus(-upward * scores[:, -1])
        return losses @ torch.tensor([example.weight for example in batch]) / len(batch)

    report(
        "classifier",
        net.fit([*batches_of(examples, CLASSIFIER_BATCH, epochs, random)], loss_of, rate, 0.1),
    )
    return net.exported()


def report(name: str, losses: Iterator[float]) -> None:
    fifths = np.array_split(np.fromiter(losses, float), 5)
    print(f"{name}: loss", *(f"{part.mean():.3f}" for part in fifths), flush=True)
