"""Trains the small network that weighs the ways in which a passage matches a question."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from tercet.document import Document
from tercet.language.lexicon import in_language
from tercet.language.question import parse_question
from tercet.language.text import tidy
from tercet.models.embedder.encoder import Embedder
from tercet.reasoning.networks import Network
from tercet.reasoning.retrieval.retriever import Matches, Retriever, score_passages
from training.corpus.questions import Asked, located, repeats_of
from training.reasoner.torch_network import TorchNetwork

EPOCHS, BATCH, RATE, DECAY = 4, 16, 1e-2, 0.02
KEPT = 200
"""Of each shortlist: the passages that are learned from."""
WITHOUT_EMBEDDER = 0.05
"""The share of questions that are taught as a user without the embedder would ask them."""


class Search(NamedTuple):
    matches: Matches
    is_right: np.ndarray


def searches_of(document: Document, questions: Sequence[Asked], embedder: Embedder) -> Iterator[Search]:
    retriever, pages = Retriever([document], embedder, [document.language]), defaultdict(list)
    for passage in retriever.passages:
        pages[passage.location.page].append(passage)
    for asked in questions:
        if asked.answers and asked.evidence and (place := located(asked.evidence[0], dict(pages), asked.modality)):
            with in_language(document.language):
                shortlist, matches = retriever.matches(parse_question(tidy(asked.question), document.language))
            listed = [retriever.passages[at] for at in shortlist]
            right = {place.passage, *(other.passage for other in repeats_of(place, listed))}
            halved = Matches(*(part.astype(np.float16) for part in matches))
            yield Search(halved, np.array([passage in right for passage in listed]))


def train_retriever(searches: Sequence[Search], seed: int) -> Network:
    net, random = TorchNetwork(seed), Random(seed)

    def loss_of_one(search: Search) -> torch.Tensor:
        kept = (np.arange(len(search.is_right)) < KEPT) | search.is_right
        vectors, traits, planes, passages = (torch.from_numpy(part).float() for part in search.matches)
        planes, passages = planes[:, kept], passages[kept]
        if random.random() < WITHOUT_EMBEDDER:
            vectors[:], traits[:, 9:12], planes[..., 2:5], passages[:, -1] = 0, 0, 0, 0
        scores = score_passages(net, Matches(vectors, traits, planes, passages))
        return scores.logsumexp(0) - scores[search.is_right[kept]].logsumexp(0)

    found = [search for search in searches if search.is_right.any()]
    shuffled = [search for _ in range(EPOCHS) for search in random.sample(found, len(found))]
    batches = [shuffled[start : start + BATCH] for start in range(0, len(shuffled), BATCH)]
    list(net.fit(batches, lambda batch: sum(map(loss_of_one, batch)) / len(batch), RATE, DECAY))
    return net.exported()
