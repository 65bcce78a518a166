"""Making a matting network's own convolutions run in 8-bit integers, which halves their time."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime import quantization

_FIRST, _LAST, _BORROWED = "/first/", "/last/", "/eye/"
"""How the names of nodes begin. MobileNet's layers lose too much in 8 bits, and gain little."""


def in_integers(
    model: onnx.ModelProto, examples: Iterable[Mapping[str, np.ndarray]]
) -> onnx.ModelProto:
    """``model``, with the range of each layer's values taken from some inputs."""
    names = [node.name for node in model.graph.node]
    own = [index for index, name in enumerate(names) if name.startswith((_FIRST, _LAST))]
    inputs = iter(examples)
    with tempfile.TemporaryDirectory() as folder:
        rounded, fused = Path(folder, "rounded.onnx"), Path(folder, "fused.onnx")
        quantization.quantize_static(
            model,
            rounded,
            SimpleNamespace(get_next=lambda: next(inputs, None)),
            per_channel=True,
            reduce_range=True,  # Without VNNI, sums of full 8-bit products would overflow.
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=[
                n for n in names[own[0] : own[-1] + 1] if not n.startswith(_BORROWED)
            ],
        )
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath, options.log_severity_level = str(fused), 3
        # All but the step that is particular to this CPU.
        onnxruntime.InferenceSession(rounded, options, disabled_optimizers=["NchwcTransformer"])
        return _doubling_by_copies(onnx.load(fused))


def _doubling_by_copies(model: onnx.ModelProto) -> onnx.ModelProto:
    """Replace each enlargement of (N, H, W, C) integers, which ONNX Runtime does byte by byte."""
    graph, nodes = model.graph, []
    made_by = {name: node for node in graph.node for name in node.output}
    for node in graph.node:
        source = made_by.get(node.input[0]) if node.op_type == "Resize" else None
        if source is None or source.op_type != "QLinearConv":
            nodes.append(node)
            continue
        small, large = node.input[0], node.output[0]
        wide, both, shape, new = (f"{large}.{step}" for step in range(4))
        nodes += [
            helper.make_node("Concat", [small, small], [wide], axis=3),
            helper.make_node("Concat", [wide, wide], [both], axis=2),
            helper.make_node("Shape", [small], [shape]),
            helper.make_node("Mul", [shape, "doubling"], [new]),
            helper.make_node("Reshape", [both, new], [large]),
        ]
    graph.initializer.append(numpy_helper.from_array(np.array([1, 2, 2, 1]), "doubling"))
    used = {name for node in nodes for name in node.input}
    weights = [weight for weight in graph.initializer if weight.name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, weights))
    domains = {node.domain for node in nodes}  # An older runtime refuses a version it never saw.
    for unused in [entry for entry in model.opset_import if entry.domain not in domains]:
        model.opset_import.remove(unused)
    return model
