"""Two published English models, one to write questions and one to answer them.

They run on plain torch, because transformers needs an older `tokenizers` than the embedder does.
"""

import json
import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

WRITER, ANSWERER = "google/flan-t5-small", "distilbert/distilbert-base-cased-distilled-squad"
CHOICES = 20
"""The writer draws each piece from so many of the likeliest."""
HEAT = 0.8
LONGEST_ANSWER = 40
HIDDEN = -1e4


class _Published:
    def __init__(self, name: str) -> None:
        weights = load_file(hf_hub_download(name, "model.safetensors"))
        self._weights = {key: value.bfloat16() for key, value in weights.items()}
        self._tokenizer_file = Path(hf_hub_download(name, "tokenizer.json"))
        self._tokenizer = Tokenizer.from_file(str(self._tokenizer_file)).compile()

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _dense(self, state: Tensor, name: str) -> Tensor:
        return functional.linear(state, self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias"))

    def _heads(self, state: Tensor, name: str) -> Tensor:
        return self._dense(state, name).unflatten(-1, (-1, 64)).transpose(1, 2).float()

    def _attend(self, query: Tensor, keys: Tensor, values: Tensor, bias: Tensor, name: str) -> Tensor:
        mixed = (query @ keys.transpose(-1, -2) + bias).softmax(-1) @ values
        return self._dense(mixed.transpose(1, 2).flatten(2).bfloat16(), name)


def _batches(rows: Sequence[list[int]], size: int) -> Iterator[tuple[list[int], Tensor, Tensor]]:
    """Rows of like length: their numbers, their padded ids, and the bias that hides the padding."""
    order = sorted(range(len(rows)), key=lambda number: len(rows[number]))
    for first in range(0, len(order), size):
        numbers = order[first : first + size]
        ids = pad_sequence([torch.tensor(rows[number]) for number in numbers], batch_first=True)
        yield numbers, ids, (ids == 0)[:, None, None] * HIDDEN


class Writer(_Published):
    """T5."""

    LAYERS, END, UNKNOWN = 8, 1, 2

    def __init__(self) -> None:
        super().__init__(WRITER)
        self._pieces = [piece for piece, _ in json.loads(self._tokenizer_file.read_bytes())["model"]["vocab"]]

    @torch.inference_mode()
    def write(
        self, prompts: Sequence[str], openings: Sequence[Sequence[str]], most: int, common: int
    ) -> list[list[str]]:
        """For each prompt, one text for each of its openings. A text not ended within `most` pieces is empty.

        It writes with the `common` most frequent pieces and those of the prompts: fewer pieces are faster.
        """
        texts: list[list[str]] = [[] for _ in prompts]
        each = len(openings[0])
        for numbers, ids, padding in _batches([[*self._ids(prompt), self.END] for prompt in prompts], 256 // each):
            forced = [torch.tensor([*self._ids(text), *[0] * most][:most]) for n in numbers for text in openings[n]]
            allowed = torch.cat([torch.arange(common), ids.flatten()]).unique()
            written = self._decode(self._encode(ids, padding), padding, torch.stack(forced), allowed)
            for row, pieces in enumerate(written.tolist()):
                own = pieces[: pieces.index(self.END)] if self.END in pieces and self.UNKNOWN not in pieces else []
                texts[numbers[row // each]].append("".join(self._pieces[n] for n in own).replace("▁", " ").strip())
        return texts

    def _encode(self, ids: Tensor, padding: Tensor) -> Tensor:
        state = self._weights["shared.weight"][ids].float()
        bias = self._position_bias("encoder", ids.shape[1]) + padding
        for layer in range(self.LAYERS):
            name = f"encoder.block.{layer}.layer"
            normal = self._norm(state, f"{name}.0.layer_norm")
            query, keys, values = (self._heads(normal, f"{name}.0.SelfAttention.{part}") for part in "qkv")
            state = state + self._attend(query, keys, values, bias, f"{name}.0.SelfAttention.o")
            state = state + self._feed(state, f"{name}.1")
        return self._norm(state, "encoder.final_layer_norm")

    def _decode(self, source: Tensor, padding: Tensor, forced: Tensor, allowed: Tensor) -> Tensor:
        count, most = forced.shape
        names = [f"decoder.block.{layer}.layer" for layer in range(self.LAYERS)]
        read = [[self._heads(source, f"{name}.1.EncDecAttention.{p}").contiguous() for p in "kv"] for name in names]
        past = torch.zeros(self.LAYERS, 2, count, 6, most, 64)
        bias = self._position_bias("decoder", most)
        output = self._weights["lm_head.weight"][allowed]
        written = torch.zeros(count, most + 1, dtype=torch.long)
        for step in range(most):
            state = self._weights["shared.weight"][written[:, step, None]].float()
            for name, own, (keys, values) in zip(names, past, read, strict=True):
                normal = self._norm(state, f"{name}.0.layer_norm")
                query, *new = (self._heads(normal, f"{name}.0.SelfAttention.{part}") for part in "qkv")
                own[..., step : step + 1, :] = torch.stack(new)
                seen = bias[:, step : step + 1, : step + 1]
                state = state + self._attend(query, *own[..., : step + 1, :], seen, f"{name}.0.SelfAttention.o")
                # The texts of one prompt read it together, as if they were places in one text.
                normal = self._norm(state, f"{name}.1.layer_norm").view(len(source), -1, state.shape[-1])
                query = self._heads(normal, f"{name}.1.EncDecAttention.q")
                state = state + self._attend(query, keys, values, padding, f"{name}.1.EncDecAttention.o").view_as(state)
                state = state + self._feed(state, f"{name}.2")
            best, choices = functional.linear(self._norm(state[:, 0], "decoder.final_layer_norm"), output).topk(CHOICES)
            drawn = allowed[choices.gather(1, (best.float() / HEAT).softmax(-1).multinomial(1))[:, 0]]
            written[:, step + 1] = torch.where(forced[:, step] > 0, forced[:, step], drawn)
        return written[:, 1:]

    def _norm(self, state: Tensor, name: str) -> Tensor:
        return functional.rms_norm(state, state.shape[-1:], eps=1e-6).bfloat16() * self._weights[f"{name}.weight"]

    def _feed(self, state: Tensor, name: str) -> Tensor:
        normal, block = self._norm(state, f"{name}.layer_norm"), f"{name}.DenseReluDense"
        gate = functional.gelu(self._dense(normal, f"{block}.wi_0"))
        return self._dense(gate * self._dense(normal, f"{block}.wi_1"), f"{block}.wo")

    def _position_bias(self, stack: str, length: int) -> Tensor:
        ahead = torch.arange(length)[None] - torch.arange(length)[:, None]
        exact, side = (8, 16 * (ahead > 0)) if stack == "encoder" else (16, 0)
        far = exact + ((ahead.abs().clamp(min=1) / exact).log() / math.log(128 / exact) * exact).long()
        buckets = side + torch.where(ahead.abs() < exact, ahead.abs(), far.clamp(max=2 * exact - 1))
        table = self._weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        return table[buckets].permute(2, 0, 1).float()


class Answerer(_Published):
    """DistilBERT."""

    LAYERS, START, BREAK = 6, 101, 102

    def __init__(self) -> None:
        super().__init__(ANSWERER)

    @torch.inference_mode()
    def answer(self, questions: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[tuple[int, int, float]]:
        """For each question and the words of its sentence: the answer's first word, last word and chance."""
        ids_of = cache(self._ids)
        heads = [[self.START, *self._ids(question), self.BREAK] for question in questions]
        owners = [[place for place, word in enumerate(words) for _ in ids_of(word)] for words in sentences]
        rows = [
            [*head, *(piece for word in words for piece in ids_of(word)), self.BREAK]
            for head, words in zip(heads, sentences, strict=True)
        ]
        answers = {}
        for numbers, ids, padding in _batches(rows, 16):
            for number, scores in zip(numbers, self._edges(ids, padding), strict=True):
                own = owners[number]
                starts, ends = scores[len(heads[number]) :][: len(own)].float().softmax(0).T
                chances = (starts[:, None] * ends).triu().tril(LONGEST_ANSWER)
                first, last = divmod(int(chances.argmax()), len(own))
                answers[number] = (own[first], own[last], float(chances.max()))
        return [answers[number] for number in range(len(rows))]

    def _edges(self, ids: Tensor, padding: Tensor) -> Tensor:
        words, places = (
            self._weights[f"distilbert.embeddings.{kind}_embeddings.weight"] for kind in ("word", "position")
        )
        state = self._norm(words[ids] + places[: ids.shape[1]], "distilbert.embeddings.LayerNorm")
        for layer in range(self.LAYERS):
            name = f"distilbert.transformer.layer.{layer}"
            query, keys, values = (self._heads(state, f"{name}.attention.{part}_lin") for part in "qkv")
            attended = self._attend(query / 8, keys, values, padding, f"{name}.attention.out_lin")
            state = self._norm(state + attended, f"{name}.sa_layer_norm")
            fed = self._dense(functional.gelu(self._dense(state, f"{name}.ffn.lin1")), f"{name}.ffn.lin2")
            state = self._norm(state + fed, f"{name}.output_layer_norm")
        return self._dense(state, "qa_outputs")

    def _norm(self, state: Tensor, name: str) -> Tensor:
        weight, bias = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(state, state.shape[-1:], weight, bias, 1e-12)
