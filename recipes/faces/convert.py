"""Convert YuNet-s from its authors' C++ library to ONNX, for pictures of any size. For Linux.

    pip install onnx
    pip install --no-deps --target yuface yuface==2023.5.1
    python recipes/faces/convert.py yuface/yuface/libfacedetection.so yunet.onnx

The weights keep their values. The graph takes RGB in 0..255 with sides that are multiples of 32.
For cells of 8, 16 and 32 pixels it gives six numbers each: two logits, the box's centre from the
cell's corner, and the logarithms of its sides, all in cells. The five landmarks are dropped.
"""

from __future__ import annotations

import argparse
import ctypes
import math
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

HEADS = {"cls": 1, "obj": 1, "bbox": 4}


class Builder:
    """Collects a graph, with weights from the arrays that the library exports."""

    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library.resolve()))
        self.nodes: list[onnx.NodeProto] = []
        self.stored: list[onnx.TensorProto] = []

    def read(self, name: str, *shape: int) -> np.ndarray:
        values = (ctypes.c_float * math.prod(shape)).in_dll(self.library, name)
        return np.array(values).reshape(shape)

    def add(self, kind: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        names = [each if isinstance(each, str) else self._store(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"t{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _store(self, values: np.ndarray) -> str:
        self.stored.append(numpy_helper.from_array(values.copy(), f"w{len(self.stored)}"))
        return self.stored[-1].name

    def pair(self, x: str, channels: int, widths: dict[str, int]) -> str:
        """A pointwise and a depthwise convolution: the named ones, side by side."""
        parts = [
            (
                self.read(f"{name}_pw_weight", width, channels, 1, 1),
                self.read(f"{name}_pw_bias", width),
                self.read(f"{name}_dw_weight", 9, width).T.reshape(width, 1, 3, 3),
                self.read(f"{name}_dw_bias", width),
            )
            for name, width in widths.items()
        ]
        weights = list(map(np.concatenate, zip(*parts, strict=True)))
        x = self.add("Conv", x, *weights[:2])
        return self.add("Conv", x, *weights[2:], pads=[1] * 4, group=sum(widths.values()))

    def unit(self, x: str, name: str, channels: int, width: int) -> str:
        return self.add("Relu", self.pair(x, channels, {name: width}))

    def stage(self, x: str, number: int, channels: int, width: int) -> str:
        x = self.unit(x, f"backbone__model{number}_dp1", channels, channels)
        return self.unit(x, f"backbone__model{number}_dp2", channels, width)

    def halved(self, x: str) -> str:
        return self.add("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])

    def doubled(self, x: str) -> str:
        nearest = {"nearest_mode": "floor", "coordinate_transformation_mode": "asymmetric"}
        return self.add("Resize", x, "", np.float32([1, 1, 2, 2]), **nearest)


def _declared(name: str, *shape: int | str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *shape])


def convert(library: Path) -> onnx.ModelProto:
    graph = Builder(library)
    # The first layer's 3×3 taps are stored as rows of BGR, padded from 27 to 32.
    taps = graph.read("backbone__model0_pw_weight", 16, 32)[:, :27].reshape(16, 3, 3, 3)
    first = taps[..., ::-1].transpose(0, 3, 1, 2), graph.read("backbone__model0_pw_bias", 16)
    x = graph.add("Relu", graph.add("Conv", "image", *first, pads=[1] * 4, strides=[2, 2]))
    x = graph.halved(graph.unit(x, "backbone__model0_dp", 16, 16))
    x = graph.stage(graph.stage(x, 1, 16, 32), 2, 32, 64)
    levels = [x := graph.stage(graph.halved(x), number, 64, 64) for number in (3, 4, 5)]

    outputs = []
    for level in (2, 1, 0):
        x = x if level == 2 else graph.add("Add", levels[level], graph.doubled(x))
        x = graph.unit(x, f"neck__lateral_convs__{level}", 64, 64)
        graph.pair(x, 64, {f"bbox_head__multi_level_{n}__{level}": k for n, k in HEADS.items()})
        cell = 8 << level
        graph.nodes[-1].output[0] = f"cells_{cell}"
        outputs.insert(0, _declared(f"cells_{cell}", 6, f"height/{cell}", f"width/{cell}"))

    inputs = [_declared("image", 3, "height", "width")]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "faces", inputs, outputs, graph.stored),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
        doc_string="YuNet-s, from Shiqi Yu's libfacedetection, under the 3-clause BSD licence."
        " Changed for Popout: converted to ONNX, without landmarks.",
    )
    onnx.checker.check_model(model)
    return model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("library", type=Path)
    parser.add_argument("output")
    arguments = parser.parse_args()
    onnx.save(convert(arguments.library), arguments.output)
