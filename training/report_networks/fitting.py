"""Fits the networks for reports, each starting from its counterpart for lone tables and charts."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch

from tercet.reasoning.linking.fact_scorer import score_facts
from tercet.reasoning.networks import Network, load_network
from tercet.reasoning.ranking.ranker import MEMBERS
from training.reasoner.linking import (
    WITHOUT_VECTORS,
    batches_of,
    collated,
    loss_of_scores,
    report,
    stacked,
    train_classifier,
)
from training.reasoner.ranking import Contest, train_ranker
from training.reasoner.torch_network import TorchNetwork
from training.report_networks.examples import ReportExample

EPOCHS, BATCH, RATE, DECAY = 3, 16, 3e-3, 0.05
CLASSIFIER_EPOCHS, CLASSIFIER_RATE = 3, 2e-3
RANKER_EPOCHS, RANKER_RATE = 3, 2e-3


def fit_fact_scorer(examples: Sequence[ReportExample], seed: int) -> Network:
    net, random = TorchNetwork(seed, load_network("linker")), Random(seed)

    def loss_of(batch: list[ReportExample]) -> torch.Tensor:
        given = collated(batch, random.random() < WITHOUT_VECTORS / 2)
        return loss_of_scores(score_facts(net, given, stacked([each.traits for each in batch], None)), batch)

    report("fact scorer", net.fit([*batches_of(examples, BATCH, EPOCHS, random)], loss_of, RATE, DECAY))
    return net.exported()


def fit_classifier(examples: Sequence[ReportExample], seed: int) -> Network:
    taught = [example for example in examples if example.operators]
    return train_classifier(taught, TorchNetwork(seed, load_network("operators")), CLASSIFIER_EPOCHS, CLASSIFIER_RATE)


def fit_ranker(contests: Sequence[Contest], seed: int) -> Network:
    """The features that only reports have come last, and start without weight."""
    weights = dict(load_network("ranker").weights)
    for name in (f"first{member}" for member in range(MEMBERS)):
        weights[name] = np.pad(weights[name], ((0, contests[0].rows.shape[1] - len(weights[name])), (0, 0)))
    return train_ranker(contests, TorchNetwork(seed, Network(weights)), RANKER_EPOCHS, RANKER_RATE)
