"""Fits the calibration to marked contests."""

from collections.abc import Sequence
from random import Random

import torch

from tercet.reasoning.networks import Network
from tercet.reasoning.ranking.calibration import calibrated
from training.calibration.contests import Marked
from training.reasoner.torch_network import TorchNetwork

EPOCHS, BATCH, RATE, DECAY = 6, 64, 6e-3, 0.8


def fit_calibration(contests: Sequence[Marked], seed: int) -> Network:
    net, random = TorchNetwork(seed), Random(seed)

    def loss_of(batch: list[Marked]) -> torch.Tensor:
        scores = calibrated(net, torch.cat([torch.from_numpy(contest.rows) for contest in batch]))
        padded = torch.nn.utils.rnn.pad_sequence(scores.split([len(contest.rows) for contest in batch]), True, -1e4)
        right = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(contest.is_right) for contest in batch], True)
        return (padded.logsumexp(1) - padded.masked_fill(~right[..., None], -1e4).logsumexp(1)).mean()

    shuffled = [contest for _ in range(EPOCHS) for contest in random.sample(contests, len(contests))]
    list(net.fit([shuffled[start : start + BATCH] for start in range(0, len(shuffled), BATCH)], loss_of, RATE, DECAY))
    return net.exported()
