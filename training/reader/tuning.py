"""Fine-tunes the reader. It saves its state as it goes, and goes on from there when it is started again."""

import time
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch

from tercet.models.embedder.tokenizer import Pieces
from tercet.models.reader.pairs import Pair, pair_of
from training.reader.examples import Example, Shown
from training.reader.network import TorchReader

QUESTIONS_A_STEP, PASSAGES = 8, 4
HEAD_FACTOR = 8
"""How much faster the new heads learn than the published layers."""
WARM_UP = 40
SAVE_EVERY = 100
"""Steps."""
OPERATOR_WEIGHT, END_WEIGHT = 0.8, 0.6


def tune(
    reader: TorchReader, examples: Sequence[Example], rates: tuple[float, float], pieces: Pieces, checkpoint: Path
) -> None:
    """Makes one pass, in the order given, at a rate that moves from the first to the second.

    An example that comes again gets the miss that was hardest before.
    """
    heads = {name for name in reader.tuned if name.startswith(("span.", "operation."))}
    groups = [
        {"params": [value for name, value in reader.tuned.items() if (name in heads) == is_head]}
        for is_head in (False, True)
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    batches = [examples[at : at + QUESTIONS_A_STEP] for at in range(0, len(examples), QUESTIONS_A_STEP)]
    done, losses, started = 0, [], time.monotonic()
    if checkpoint.exists():
        done = _resume(checkpoint, reader, optimiser, examples)
    for step, batch in enumerate(batches[done:], done + 1):
        rate = min(step / WARM_UP, 1) * (rates[0] + (rates[1] - rates[0]) * step / (len(batches) + 1))
        for group, factor in zip(optimiser.param_groups, (1, HEAD_FACTOR), strict=True):
            group["lr"] = rate * factor
        torch.manual_seed(step)
        parts = _losses(reader, batch, pieces, Random(step))
        optimiser.zero_grad()
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(reader.tuned.values(), 1.0)
        optimiser.step()
        losses.append(parts.detach())
        if step % SAVE_EVERY == 0 or step == len(batches):
            means = " ".join(f"{loss:.3f}" for loss in torch.stack(losses).mean(0))
            print(f"step {step} of {len(batches)}, {time.monotonic() - started:.0f} s: losses {means}", flush=True)
            hardness = [example.hardness for example in examples]
            torch.save((step, reader.tuned, optimiser.state_dict(), hardness), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            losses = []


def _resume(
    checkpoint: Path, reader: TorchReader, optimiser: torch.optim.Optimizer, examples: Sequence[Example]
) -> int:
    done, tensors, state, hardness = torch.load(checkpoint)
    with torch.no_grad():
        for name, value in reader.tuned.items():
            value.copy_(tensors[name])
    optimiser.load_state_dict(state)
    for example, own in zip(examples[: done * QUESTIONS_A_STEP], hardness, strict=False):
        example.hardness = own
    return done


def _chosen_misses(example: Example, count: int, random: Random) -> list[int]:
    """The hardest so far, and then others not yet seen, the retriever's first the likeliest."""
    known = example.hardness
    chosen = [max(known, key=known.__getitem__)] if known else [0] * (not example.answers and bool(example.misses))
    fresh = [at for at in range(len(example.misses)) if at not in known and at not in chosen]
    fresh.sort(key=lambda at: (at + 2) * random.expovariate(1))
    return [*chosen, *fresh][:count]


def _losses(reader: TorchReader, batch: Sequence[Example], pieces: Pieces, random: Random) -> torch.Tensor:
    """Of the passage, the start, the end and the operator. "No answer" is a passage whose score is 0."""
    groups = []
    for example in batch:
        right = [own[0] if random.random() < 0.8 else random.choice(own) for own in example.answers]
        misses = _chosen_misses(example, PASSAGES - 1, random)
        groups.append((example, right, misses, [*right, *(example.misses[at] for at in misses)]))
    pairs = [pair_of(pieces, example.question, own.context, own.text) for example, *_, shown in groups for own in shown]
    scores, operators, spans = reader([pair.ids for pair in pairs])
    total, at = [torch.zeros(())] * 4, 0
    for example, right, misses, shown in groups:
        wrong = torch.cat([scores[at + len(right) : at + len(shown)], torch.zeros(1)])
        example.hardness |= dict(zip(misses, wrong.tolist(), strict=False))
        total[0] = total[0] + (wrong.logsumexp(0) if not right else 0)
        for index, passage in enumerate(right, at):
            own = [
                torch.cat([wrong, scores[index, None]]).logsumexp(0) - scores[index],
                *_span_losses(spans[index], pairs[index], passage),
            ]
            wanted = operators[index].log_softmax(0)[list(example.operators)]
            own.append(-OPERATOR_WEIGHT * wanted.logsumexp(0) if example.operators else torch.zeros(()))
            total = [loss + more / len(right) for loss, more in zip(total, own, strict=True)]
        at += len(shown)
    return torch.stack(total) / len(batch)


def _span_losses(scores: torch.Tensor, pair: Pair, passage: Shown) -> list[torch.Tensor]:
    starts, ends = scores[pair.first : pair.first + len(pair.ends)].log_softmax(0).T
    firsts = [pair.piece_at(start) for start, _ in passage.meant]
    lasts = [pair.piece_at(end - 1) for _, end in passage.meant]
    return [-starts[firsts].mean(), -END_WEIGHT * ends[lasts].mean()]
