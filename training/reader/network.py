"""The reader in torch. Its tensors have the names that `tercet.models.reader` builds its ONNX graph from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from tercet.models.embedder.graph import HEADS, LAYERS, quantize
from tercet.models.embedder.session import WordTable
from tercet.models.embedder.spec import WIDTH
from tercet.models.embedder.tokenizer import END
from tercet.models.reader.install import LAYERS as PUBLISHED
from tercet.models.reader.spec import EPSILON, FIRST_POSITION
from tercet.reasoning.linking.intent import Operator

FROZEN = 4
"""The lowest layers, which stay as published."""
DROPOUT = 0.05


class TorchReader:
    def __init__(self, installed: Path, frozen: int = FROZEN) -> None:
        """`installed` is the reader's folder among the models, which keeps the published layers and word table."""
        with np.load(installed / PUBLISHED) as published:
            tensors = {name: torch.from_numpy(array).float() for name, array in published.items()}
        self._words = WordTable(installed)
        generator = torch.Generator().manual_seed(0)
        for name, width in (("span", 2), ("operation", len(Operator))):
            tensors[f"{name}.weight"] = torch.randn(width, WIDTH, generator=generator) * 0.02
            tensors[f"{name}.bias"] = torch.zeros(width)
        self._tensors, self._frozen, self.is_training = tensors, frozen, True
        tuned = (*(f"encoder.layer.{layer}." for layer in range(frozen, LAYERS)), "classifier.", "span.", "operation.")
        self.tuned = {name: value.requires_grad_() for name, value in tensors.items() if name.startswith(tuned)}

    def __call__(self, sequences: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor, list[torch.Tensor]]:
        """Returns each sequence's score, its operators' scores, and the start and end scores of its pieces."""
        lengths = [len(ids) for ids in sequences]
        words = torch.from_numpy(self._words(np.concatenate(sequences)))
        positions = torch.cat([torch.arange(length) for length in lengths]) + FIRST_POSITION
        table = {name: self._tensors[f"embeddings.{name}_embeddings.weight"] for name in ("position", "token_type")}
        state = self._normalized(words + table["position"][positions] + table["token_type"][0], "embeddings")
        # The dense layers see all sequences end to end, so that no work goes into padding.
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            for layer in range(LAYERS):
                state = self._layer(
                    state, lengths, f"encoder.layer.{layer}", self.is_training and layer >= self._frozen
                )
        firsts = state[torch.tensor([0, *lengths[:-1]]).cumsum(0)]
        scores = self._dense(self._dense(firsts, "classifier.dense").tanh(), "classifier.out_proj")[:, 0]
        # The question's own pieces tell the operator. The first piece is taken up with the score.
        asked = [own[1 : ids.index(END)].mean(0) for own, ids in zip(state.split(lengths), sequences, strict=True)]
        return scores, self._dense(torch.stack(asked), "operation"), list(self._dense(state, "span").split(lengths))

    def save(self, path: Path) -> None:
        """Stores the tuned tensors, with the encoder's matrices as bytes and a scale for each output."""
        arrays = {}
        for name, tensor in self.tuned.items():
            array = tensor.detach().numpy()
            if array.ndim == 2 and name.startswith("encoder."):
                arrays[name], arrays[f"{name}.scales"] = quantize(array.T, axis=0)
            else:
                arrays[name] = array
        np.savez_compressed(path, **arrays)

    def _layer(self, state: torch.Tensor, lengths: list[int], name: str, drops: bool) -> torch.Tensor:
        parts = [self._dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = [part.float().view(1, -1, HEADS, WIDTH // HEADS).transpose(1, 2).split(lengths, 2) for part in parts]
        with torch.autocast("cpu", enabled=False):
            mixed = [functional.scaled_dot_product_attention(*own) for own in zip(*heads, strict=True)]
        attended = self._dense(
            torch.cat([own[0].transpose(0, 1).flatten(1) for own in mixed]), f"{name}.attention.output.dense"
        )
        state = self._normalized(state + attended, f"{name}.attention.output")
        narrowed = self._dense(
            functional.gelu(self._dense(state, f"{name}.intermediate.dense")), f"{name}.output.dense"
        )
        return self._normalized(state + functional.dropout(narrowed, DROPOUT, drops), f"{name}.output")

    def _dense(self, source: torch.Tensor, name: str) -> torch.Tensor:
        return functional.linear(source, self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"])

    def _normalized(self, source: torch.Tensor, name: str) -> torch.Tensor:
        weight, bias = (self._tensors[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(source.float(), (WIDTH,), weight, bias, EPSILON)
