"""Convert MediaPipe's full-range BlazeFace from TensorFlow Lite to ONNX, for pictures of any size.

    pip install onnx tflite
    pip download --no-deps mediapipe==0.10.14
    python recipes/faces/convert.py mediapipe-0.10.14-*.whl blaze.onnx

The weights keep their values, as float16. The graph takes RGB in -1..1 with sides that are
multiples of 32, and gives a logit and a box for each cell of 4×4 pixels. The six landmarks are
dropped.
"""

from __future__ import annotations

import argparse
import hashlib
import zipfile

import numpy as np
import onnx
import tflite
from onnx import helper, numpy_helper

MEMBER = "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite"
SHA256 = "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1"
_TYPES = {tflite.TensorType.FLOAT16: np.float16, tflite.TensorType.INT32: np.int32}
_INDEX_VECTORS = {1: tflite.Int32Vector, 2: tflite.Uint16Vector, 3: tflite.Uint8Vector}


def _as(kind: type, table: object) -> object:
    """Read a member of a FlatBuffers union."""
    value = kind()
    value.Init(table.Bytes, table.Pos)
    return value


def _declared(name: str, *shape: int | str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *shape])


def constant(model: tflite.Model, index: int) -> np.ndarray:
    """A stored tensor, made dense. Sparse ones are compressed along their last axis only."""
    tensor = model.Subgraphs(0).Tensors(index)
    values = model.Buffers(tensor.Buffer()).DataAsNumpy().view(_TYPES[tensor.Type()])
    shape, sparsity = tensor.ShapeAsNumpy(), tensor.Sparsity()
    if sparsity is None:
        return values.reshape(shape)
    assert sparsity.TraversalOrderAsNumpy().tolist() == [0, 1, 2, 3]
    last = sparsity.DimMetadata(3)
    starts = _as(_INDEX_VECTORS[last.ArraySegmentsType()], last.ArraySegments()).ValuesAsNumpy()
    columns = _as(_INDEX_VECTORS[last.ArrayIndicesType()], last.ArrayIndices()).ValuesAsNumpy()
    dense = np.zeros((len(starts) - 1, shape[-1]), values.dtype)
    dense[np.repeat(np.arange(len(dense)), np.diff(starts)), columns] = values
    return dense.reshape(shape)


def convert(data: bytes) -> onnx.ModelProto:
    """Translate the few operators that this model has."""
    model = tflite.Model.GetRootAs(data)
    graph = model.Subgraphs(0)
    names, constants, pads = {graph.Inputs(0): "image"}, {}, {}
    nodes, stored, shapes, heads = [], [], [], []

    def add(kind: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"t{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def store(values: np.ndarray) -> str:
        stored.append(numpy_helper.from_array(values, name := f"w{len(stored)}"))
        return add("Cast", name, to=onnx.TensorProto.FLOAT) if values.dtype == np.float16 else name

    def activated(name: str, options: object) -> str:
        assert options.FusedActivationFunction() in (0, tflite.ActivationFunctionType.RELU)
        return add("Relu", name) if options.FusedActivationFunction() else name

    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        kind = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        (first, *others), output = operator.InputsAsNumpy().tolist(), operator.Outputs(0)
        if kind in ("DENSIFY", "DEQUANTIZE"):
            constants[output] = constants[first] if first in constants else constant(model, first)
        elif kind == "PAD":  # The convolution that follows does it.
            names[output], pads[output] = names[first], constant(model, others[0])[1:3].T.ravel()
        elif kind in ("CONV_2D", "DEPTHWISE_CONV_2D"):
            depthwise = kind != "CONV_2D"
            table = tflite.DepthwiseConv2DOptions if depthwise else tflite.Conv2DOptions
            options = _as(table, operator.BuiltinOptions())
            weights = constants[others[0]].transpose((3, 0, 1, 2) if depthwise else (0, 3, 1, 2))
            bias = constants[others[1]]
            if len(heads) == 1:  # Of each cell's 16 numbers, the first 4 are its box.
                wanted = np.arange(len(bias)) % 16 < 4
                weights, bias = weights[wanted], bias[wanted]
            convolved = add(
                "Conv",
                names[first],
                store(weights),
                store(bias),
                strides=[options.StrideH(), options.StrideW()],
                pads=list(map(int, pads.get(first, [0] * 4))),
                group=len(weights) if depthwise else 1,
            )
            names[output] = activated(convolved, options)
        elif kind == "ADD":
            options = _as(tflite.AddOptions, operator.BuiltinOptions())
            names[output] = activated(add("Add", names[first], names[others[0]]), options)
        elif kind == "RESIZE_BILINEAR":
            assert _as(tflite.ResizeBilinearOptions, operator.BuiltinOptions()).HalfPixelCenters()
            scales = store(np.float32([1, 1, 2, 2]))
            names[output] = add("Resize", names[first], "", scales, mode="linear")
        elif kind == "DEPTH_TO_SPACE":
            add("DepthToSpace", names[first], blocksize=2)
            heads.append(("logits", "boxes")[len(heads)])
            nodes[-1].output[0] = heads[-1]
        else:
            assert kind == "RESHAPE", kind
        if kind in ("CONV_2D", "ADD", "RESIZE_BILINEAR") and not heads:
            # ONNX Runtime folds a sum into a convolution only if it knows that their sides match.
            _, side, _, channels = graph.Tensors(output).ShapeAsNumpy().tolist()
            sides = f"height/{192 // side}", f"width/{192 // side}"
            shapes.append(_declared(names[output], channels, *sides))

    inputs = [_declared("image", 3, "height", "width")]
    outputs = [_declared("logits", 1, "rows", "columns"), _declared("boxes", 4, "rows", "columns")]
    converted = helper.make_model(
        helper.make_graph(nodes, "faces", inputs, outputs, stored, value_info=shapes),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
        doc_string="BlazeFace, full range, by the MediaPipe Authors, under the Apache License 2.0."
        " Changed for Popout: converted to ONNX, for any size, without landmarks.",
    )
    onnx.checker.check_model(converted)
    return converted


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wheel")
    parser.add_argument("output")
    arguments = parser.parse_args()
    original = zipfile.ZipFile(arguments.wheel).read(MEMBER)
    if hashlib.sha256(original).hexdigest() != SHA256:
        parser.error("this wheel holds another model than that of mediapipe 0.10.14")
    onnx.save(convert(original), arguments.output)
