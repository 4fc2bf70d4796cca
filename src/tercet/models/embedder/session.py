"""Runs an installed encoder on onnxruntime."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.models.embedder.spec import WORD_SCALES, WORD_VECTORS
from tercet.models.embedder.tokenizer import Pieces

HUB_REMEDY = "connect to huggingface.co once, or set HF_ENDPOINT to a mirror"


class WordTable:
    """It is four fifths of a model. It is mapped, so that only the rows in use take memory."""

    def __init__(self, folder: Path) -> None:
        self._words = np.load(folder / WORD_VECTORS, mmap_mode="r")
        self._scales = np.load(folder / WORD_SCALES, mmap_mode="r")

    def __call__(self, ids: NDArray[np.intp]) -> NDArray[np.float32]:
        """Returns the row of each piece."""
        return np.asarray(self._words[ids] * self._scales[ids][..., None])


class Session:
    def __init__(self, folder: Path, graph: str) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(folder / graph), options, providers=["CPUExecutionProvider"])
        self.pieces, self.words = Pieces(folder), WordTable(folder)

    def run(self, ids: NDArray[np.intp]) -> list[Any]:
        """Returns the graph's outputs for sequences of one length."""
        return list(self._session.run(None, {"words": self.words(ids)}))


def cause_of(error: Exception) -> str:
    """Returns the first sentence of what a download or a load failed with."""
    error = error.__cause__ if isinstance(error.__cause__, Exception) else error
    return str(error).partition("\n")[0].partition(". ")[0] or type(error).__name__
