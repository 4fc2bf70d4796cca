"""The steps in order. Each saves its weights, so that the next can be run again alone."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from tercet.reasoning.networks import Network
from training.reasoner import workers
from training.reasoner.corpus import Corpus
from training.reasoner.linking import Example, examples_of, train_classifier, train_linker
from training.reasoner.ranking import contests_of, print_coverage, train_ranker
from training.reasoner.torch_network import TorchNetwork, load, save

SEED = 0
FOLDS = 3
RANKED_SHARE = 0.4
"""Of the documents of the large sets, those that the ranker learns from. Searching is the slowest step."""


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.monotonic()
    yield
    print(f"{name} took {time.monotonic() - started:.0f} s", flush=True)


def train_links(corpus: Corpus, work: Path, out: Path) -> None:
    with timed("linking the lessons"):
        examples = workers.run(partial(examples_of, corpus), corpus.units, work)
    with timed(f"learning from {len(examples)} lessons"):
        classifiers = get_context("fork").Process(target=_train_classifiers, args=(examples, work, out))
        classifiers.start()
        save(train_linker(examples, SEED), out / "linker.npz")
        classifiers.join()
        if classifiers.exitcode:
            raise SystemExit("the operator classifier could not be trained")


def _train_classifiers(examples: list[Example], work: Path, out: Path) -> None:
    save(train_classifier(examples, TorchNetwork(SEED)), out / "operators.npz")
    for fold in range(FOLDS):
        others = [example for example in examples if example.unit % FOLDS != fold]
        save(train_classifier(others, TorchNetwork(SEED)), work / f"operators-{fold}.npz")


def train_ranks(corpus: Corpus, work: Path, out: Path) -> Network:
    classifiers = [load(work / f"operators-{fold}.npz") for fold in range(FOLDS)]
    with timed("searching"):
        step = partial(contests_of, corpus, load(out / "linker.npz"), classifiers)
        units = [unit for unit in corpus.units if unit.document or unit.seed % 1000 < 1000 * RANKED_SHARE]
        contests = workers.run(step, units, work)
    with timed("learning to rank"):
        ranker = train_ranker(contests, TorchNetwork(SEED))
    save(ranker, out / "ranker.npz")
    print_coverage(contests, ranker)
    return ranker
