"""Convolutions, one recurrent layer, and two heads: the character at each frame, and the kind of text there."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from tercet.models.ocr.networks import KINDS, Design


def _layer(before: int, after: int, kernel: int = 3, stride: int | tuple[int, int] = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Network(nn.Module):
    def __init__(self, design: Design, widths: tuple[int, int, int, int]) -> None:
        super().__init__()
        middle, deep, frame, memory = widths
        self.eyes = nn.Sequential(
            _layer(1, 16, 5, 2), _layer(16, 32), nn.MaxPool2d(2), _layer(32, middle), _layer(middle, deep, 3, (2, 1))
        )
        self.column = nn.Sequential(
            nn.Conv1d(deep * design.height // 8, frame, 1, bias=False), nn.BatchNorm1d(frame), nn.ReLU()
        )
        self.context = nn.LSTM(frame, memory, bidirectional=True, batch_first=True)
        self.characters = nn.Linear(frame + 2 * memory, len(design.alphabet))
        self.kinds = nn.Linear(frame + 2 * memory, len(KINDS))

    def fold(self) -> "Network":
        """Merges each normalisation into its convolution, which makes further training quicker."""
        self.eval()
        for layer in (*self.eyes, self.column):
            if isinstance(layer, nn.Sequential):
                layer[0], layer[1] = nn.utils.fuse_conv_bn_eval(layer[0], layer[1]), nn.Identity()
        return self.train()

    def forward(self, lines: Tensor) -> tuple[Tensor, Tensor]:
        frames = self.column(self.eyes(lines).flatten(1, 2)).transpose(1, 2)
        frames = torch.cat([frames, self.context(frames)[0]], dim=2)
        return self.characters(frames).log_softmax(2), self.kinds(frames).log_softmax(2)


def export(network: Network, design: Design, path: Path) -> None:
    """As ONNX, with the weights stored in half precision."""
    written = io.BytesIO()
    example = (torch.zeros(1, 1, design.height, 64),)
    names = {"input_names": ["line"], "output_names": ["characters", "kinds"]}
    torch.onnx.export(network, example, written, dynamo=False, dynamic_axes={"line": {3: "width"}}, **names)
    model = onnx.load_from_string(written.getvalue())
    for stored in model.graph.initializer:
        if stored.data_type == onnx.TensorProto.FLOAT:
            name = stored.name
            stored.CopyFrom(
                onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(stored).astype(np.float16), f"{name}.half")
            )
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT))
    path.write_bytes(model.SerializeToString())
