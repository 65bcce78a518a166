"""Making layers run in 8-bit integers, which halves their time."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization

_FIRST, _LAST, _BORROWED = "/first/", "/last/", "/eye/"
"""How the names of nodes begin. MobileNet's layers lose too much in 8 bits, and gain little."""
HIGHEST = 63
"""With larger weights, a CPU without VNNI overflows as it adds two products."""


def convolutions_in_integers(
    model: onnx.ModelProto, examples: Iterable[Mapping[str, np.ndarray]]
) -> onnx.ModelProto:
    """A matting network, with the range of each layer's values taken from some inputs."""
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
            reduce_range=True,  # To about HIGHEST.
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


def products_in_integers(model: onnx.ModelProto, spared: Sequence[str]) -> onnx.ModelProto:
    """Round the external weights of each linear layer whose name holds none of ``spared``.

    The rounding is a part of the graph, which ONNX Runtime does once as it loads the weights. So
    these stay in their maker's file.
    """
    graph, nodes = model.graph, []
    external = {w.name for w in graph.initializer if w.data_location == TensorProto.EXTERNAL}
    weights = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "Transpose"
        and node.input[0] in external
        and not any(part in node.name for part in spared)
    }

    def step(kind: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"rounding.{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    for node in graph.node:
        if node.op_type == "MatMul" and (weight := weights.get(node.input[1])):
            # Each step's result is held until all are done, so none may be as large as the weights.
            high, low = (
                step(end, weight, "last", keepdims=0) for end in ("ReduceMax", "ReduceMin")
            )
            steps = step("Div", step("Max", high, step("Neg", low)), "highest")
            zeros = step("Cast", step("Sub", steps, steps), to=TensorProto.INT8)
            levels = step("QuantizeLinear", weight, steps, zeros, axis=0)
            inputs = node.input[0], step("Transpose", levels), steps
            step("DynamicQuantizeMatMul", *inputs, domain="com.microsoft")
            nodes[-1].output[0] = node.output[0]
        elif node.output[0] not in weights:
            nodes.append(node)
    constants = {"last": np.array([-1]), "highest": np.array(HIGHEST, np.float32)}
    given = [*graph.initializer, *(numpy_helper.from_array(v, k) for k, v in constants.items())]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, given))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model
