"""Writing trained networks as ONNX files."""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from integers import convolutions_in_integers
from onnx import TensorProto, external_data_helper, helper, numpy_helper
from torch import Tensor, nn

FORMAT_VERSION = 1
_WEIGHTS = "model.safetensors"


class _Outputs(nn.Module):
    def __init__(self, network: nn.Module, count: int) -> None:
        super().__init__()
        self.network, self.count = network, count

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        logits, coarse, solid = self.network(*inputs)
        return (logits, coarse[:, 1:], solid)[: self.count]


def traced(
    network: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    free: Mapping[str, Sequence[int]],
    fold: bool = True,
) -> onnx.ModelProto:
    """The graph of ``network``, in which the ``free`` axes of inputs may have any length."""
    file = io.BytesIO()
    torch.onnx.export(
        network.eval(),
        tuple(inputs.values()),
        file,
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_axes={name: {n: f"{name}_{n}" for n in axes} for name, axes in free.items()},
        opset_version=20,
        do_constant_folding=fold,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


def packed(model: onnx.ModelProto, bits: int = 16, **metadata: object) -> bytes:
    """Return the file's bytes. Weights are stored in 16 or 8 bits, and run as float32."""
    graph = model.graph
    for weight in list(graph.initializer):
        if weight.data_location == TensorProto.EXTERNAL:
            continue
        values, name = numpy_helper.to_array(weight), weight.name
        if values.dtype != np.float32 or values.size <= 1024 or np.abs(values).max() > 6e4:
            continue
        if bits == 16 or values.size < 2e4:
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            nodes = [helper.make_node("Cast", [weight.name], [name], to=TensorProto.FLOAT)]
        else:
            within = 0 if values.ndim == 2 else tuple(range(1, values.ndim))  # One output channel.
            step = np.abs(values).max(within, keepdims=True) / 127 + np.float32(1e-12)
            levels = np.rint(values / step).astype(np.int8)
            weight.CopyFrom(numpy_helper.from_array(levels, f"{name}.levels"))
            graph.initializer.append(numpy_helper.from_array(step, f"{name}.step"))
            nodes = [
                helper.make_node("Cast", [weight.name], [f"{name}.wide"], to=TensorProto.FLOAT),
                helper.make_node("Mul", [f"{name}.wide", f"{name}.step"], [name]),
            ]
        for node in reversed(nodes):
            graph.node.insert(0, node)
    helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    return model.SerializeToString()


def unpacked(path: Path) -> onnx.ModelProto:
    """The graph in a file that :func:`packed` wrote, with float32 weights again."""
    model = onnx.load(path, load_external_data=False)
    graph, suffixes = model.graph, (".half", ".levels", ".step", ".wide")
    stored = {w.name: w for w in graph.initializer if w.name.endswith(suffixes)}
    weights = [w for w in graph.initializer if w.name not in stored]
    for key, weight in stored.items():
        (name, _, kind), values = key.rpartition("."), numpy_helper.to_array(weight).astype("f4")
        if kind != "step":
            step = numpy_helper.to_array(stored[f"{name}.step"]) if kind == "levels" else 1
            weights.append(numpy_helper.from_array(values * step, name))
    nodes = [node for node in graph.node if not any(n.endswith(suffixes) for n in node.input)]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, weights))
    return model


def without_pretrained(model: onnx.ModelProto, repository: str) -> onnx.ModelProto:
    """Point the weights of the submodule ``pretrained`` at their bytes in their maker's file."""
    data = memoryview(Path(hf_hub_download(repository, _WEIGHTS)).read_bytes())
    first = 8 + int.from_bytes(data[:8], "little")
    spans = (entry.get("data_offsets") for entry in json.loads(bytes(data[8:first])).values())
    # By content, since Transformers renames weights as it loads them.
    offsets = {
        hashlib.sha1(data[first + a : first + b]).digest(): a for a, b in filter(None, spans)
    }
    for weight in model.graph.initializer:
        if "pretrained." in weight.name:
            offset = first + offsets[hashlib.sha1(weight.raw_data).digest()]
            external_data_helper.set_external_data(weight, _WEIGHTS, offset, len(weight.raw_data))
            weight.ClearField("raw_data")
    return model


def saliency_graph(network: nn.Module, side: int) -> onnx.ModelProto:
    """The graph of a network that ``--method`` accepts."""
    inputs, outputs = {"image": torch.zeros(1, 3, side, side)}, ["logits", "features", "solid"]
    free = dict.fromkeys([*inputs, *outputs], (2, 3))
    return traced(_Outputs(network, len(outputs)), inputs, outputs, free)


def picker_file(network: nn.Module, side: int) -> bytes:
    """The network behind ``select``."""
    inputs = {"image": torch.zeros(1, 3, side, side), "hints": torch.zeros(1, 4, side, side)}
    outputs = ["logits"]
    free = dict.fromkeys([*inputs, *outputs], (2, 3))
    return packed(traced(_Outputs(network, len(outputs)), inputs, outputs, free), bits=8, side=side)


def refiner_file(network: nn.Module, examples: Iterable[Sequence[np.ndarray]]) -> bytes:
    """A matting network. ``examples`` are batches as in training, which set its ranges."""
    inputs = {
        "image": torch.zeros(1, 3, 64, 64),
        "rough": torch.zeros(1, 1, 64, 64),
        "surroundings": torch.zeros(1, 6, 16, 16),
    }
    free = dict.fromkeys([*inputs, "alpha"], (0, 2, 3))
    feeds = (
        {name: np.moveaxis(values, 3, 1) for name, values in zip(inputs, batch, strict=False)}
        for batch in examples
    )
    return packed(convolutions_in_integers(traced(network, inputs, ["alpha"], free), feeds))
