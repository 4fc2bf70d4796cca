"""Remakes a line recogniser's weights, seeded: `python -m training.digits [--arabic]`."""

import argparse
import random
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.lr_scheduler import LRScheduler

from tercet.models.ocr import networks
from tercet.models.ocr.networks import ARABIC_READER, DIGIT_READER, FRAME, Design
from training.digits.lines import Line, Writer
from training.digits.network import Network, export
from training.digits.typesetting import UNLABELLED, Fonts, set_line

SEED = 0
BATCH = 24
POOL = 24
"""Batches that are drawn together, so that lines of like width can share one."""
WIDTH_STEP = 16
"""Few distinct widths let the convolutions' kernels be reused."""
RATE, SETTLING_RATE = 3e-3, 8e-4
SETTLING_SPAN = 1500
"""The steps in which the settling rate would fall to nothing."""
REPORT_EVERY = 250
SHIPPED = Path(networks.__file__).with_name("weights")

Batch = tuple[Tensor, Tensor, list[str]]


class Plan(NamedTuple):
    widths: tuple[int, int, int, int]
    cycle: int
    """The steps over which the learning rate rises and falls."""
    steps: int
    settling: int = 0


PLANS = {DIGIT_READER: Plan((48, 64, 96, 64), 7000, 7000), ARABIC_READER: Plan((64, 96, 192, 112), 8000, 3000, 1000)}


def batches(write: Callable[[], Line], design: Design, chance: random.Random) -> Iterator[Batch]:
    while True:
        written = (write() for _ in range(BATCH * POOL))
        pool = [(*set_line(pieces, design.height, chance), text) for pieces, text in written]
        pool.sort(key=lambda sample: sample[0].shape[1])
        for start in chance.sample(range(0, len(pool), BATCH), POOL):
            own = pool[start : start + BATCH]
            width = -(-own[-1][0].shape[1] // WIDTH_STEP) * WIDTH_STEP
            lines = np.zeros((BATCH, 1, design.height, width), np.float32)
            kinds = np.full((BATCH, width // FRAME), UNLABELLED)
            for index, (line, frames, _) in enumerate(own):
                lines[index, 0, :, : line.shape[1]], kinds[index, : len(frames)] = line, frames
            yield torch.from_numpy(lines), torch.from_numpy(kinds), [text for *_, text in own]


def train(design: Design, write: Callable[[], Line], chance: random.Random, path: Path) -> None:
    plan = PLANS[design]
    network = Network(design, plan.widths).to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, total_steps=plan.cycle, pct_start=0.08)
    fit(network, design, islice(batches(write, design, chance), plan.steps), schedule, path)
    if plan.settling:
        settle(network.fold(), design, write, chance, path)


def settle(network: Network, design: Design, write: Callable[[], Line], chance: random.Random, path: Path) -> None:
    """A short run at a falling rate, in place of the rest of the cycle."""
    steps = PLANS[design].settling
    chance.seed(SEED + 1)
    optimizer = torch.optim.AdamW(network.parameters(), SETTLING_RATE, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 30, 1 - step / SETTLING_SPAN))
    fit(network, design, islice(batches(write, design, chance), steps), schedule, path)


def fit(network: Network, design: Design, lessons: Iterator[Batch], schedule: LRScheduler, path: Path) -> None:
    optimizer = schedule.optimizer
    right = 0
    for step, (lines, kinds, texts) in enumerate(lessons, 1):
        characters, guessed = network(lines.contiguous(memory_format=torch.channels_last))
        wanted = [[design.alphabet.index(character) for character in text] for text in texts]
        targets = torch.tensor([index for own in wanted for index in own], dtype=torch.long)
        lengths = [characters.shape[1]] * BATCH, list(map(len, wanted))
        loss = functional.ctc_loss(characters.transpose(0, 1), targets, *lengths, reduction="sum", zero_infinity=True)
        loss = loss / BATCH + (3 * functional.nll_loss(guessed.transpose(1, 2), kinds) if design == DIGIT_READER else 0)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimizer.step()
        schedule.step()
        paths = (best.unique_consecutive() for best in characters.argmax(2))
        right += sum(best[best > 0].tolist() == own for best, own in zip(paths, wanted, strict=True))
        if step % REPORT_EVERY == 0:
            share, right = right / REPORT_EVERY / BATCH, 0
            print(f"step {step}: {share:.1%} of new lines right, {time.process_time():.0f} s", flush=True)
            export(network, design, path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.digits", description="Remake the digit recogniser.")
    parser.add_argument("--arabic", action="store_true", help="remake the recogniser of Arabic script instead")
    parser.add_argument("--fonts", type=Path, nargs="+", default=[Path("/usr/share/fonts")], metavar="FOLDER")
    parser.add_argument("--tessdata", type=Path, default=Path("/usr/share/tesseract-ocr/5/tessdata"), metavar="FOLDER")
    parser.add_argument("--into", type=Path, default=SHIPPED, metavar="FOLDER")
    given = parser.parse_args()
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    chance = random.Random(SEED)
    writer = Writer(Fonts(given.fonts), given.tessdata, chance)
    design, write = (ARABIC_READER, writer.for_arabic) if given.arabic else (DIGIT_READER, writer.for_digits)
    train(design, write, chance, given.into / f"{design.name}.onnx")


if __name__ == "__main__":
    main()
