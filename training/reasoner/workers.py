"""Runs a step over all training documents on every core, and remembers what the embedder has said."""

import gc
import multiprocessing
import os
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from tercet.models.embedder.encoder import Embedder, Vectors, load_embedder
from training.reasoner.corpus import Unit

Made = TypeVar("Made")
Step = Callable[[Unit, Embedder], list[Made]]


class RememberingEmbedder(Embedder):
    def __init__(self, known: dict[object, Vectors]) -> None:
        vars(self).update(vars(load_embedder()))
        self.known, self.fresh = known, {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
            self._keep(dict(zip(new, load_embedder().embed(new), strict=True)))
        return np.array([self.known[text] for text in texts], np.float32)

    embed_words = embed

    def in_context(self, words: Sequence[str]) -> Vectors:
        if (key := tuple(words)) not in self.known:
            self._keep({key: load_embedder().in_context(words)})
        return self.known[key].astype(np.float32)

    def _keep(self, vectors: dict[object, Vectors]) -> None:
        halved = {key: vector.astype(np.float16) for key, vector in vectors.items()}
        self.known |= halved
        self.fresh |= halved


_job: tuple[Step, Sequence[Unit], RememberingEmbedder]
"""Set before the workers fork, so that it need not be pickled."""


def run(step: Step[Made], units: Sequence[Unit], work: Path) -> list[Made]:
    global _job
    store = work / "vectors.pickle"
    known = pickle.loads(store.read_bytes()) if store.exists() else {}
    _job, before = (step, units, RememberingEmbedder(known)), len(known)
    made: dict[int, list[Made]] = {}
    # The lessons stay alive for long, and the collector would walk them again and again.
    gc.freeze()
    gc.set_threshold(200_000)
    large_first = sorted(range(len(units)), key=lambda at: units[at].document is None)
    with multiprocessing.get_context("fork").Pool(os.cpu_count()) as pool:
        for at, own, fresh in pool.imap_unordered(_run_one, large_first):
            made[at] = own
            known |= fresh
    if len(known) > before:
        store.write_bytes(pickle.dumps(known))
    return [each for at in sorted(made) for each in made[at]]


def _run_one(at: int) -> tuple[int, list[object], dict[object, Vectors]]:
    step, units, embedder = _job
    embedder.fresh = {}
    return at, step(units[at], embedder), embedder.fresh
