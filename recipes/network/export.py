"""Write a trained network as an ONNX file that ``--method`` accepts."""

from __future__ import annotations

import io

import numpy as np
import onnx
import torch
from model import Network
from onnx import helper, numpy_helper
from torch import Tensor, nn

FORMAT_VERSION = 1


class _Outputs(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        logits, coarse = self.network(image)
        return logits, coarse[:, 1:]


def export(network: Network, side: int) -> bytes:
    """Return the file's bytes. Weights are stored as float16, and run as float32."""
    file, outputs = io.BytesIO(), ["logits", "features"]
    torch.onnx.export(
        _Outputs(network).to("cpu", memory_format=torch.contiguous_format).eval(),
        (torch.zeros(1, 3, side, side),),
        file,
        input_names=["image"],
        output_names=outputs,
        dynamic_axes={
            name: {2: f"{name}_rows", 3: f"{name}_columns"} for name in ("image", *outputs)
        },
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(file.getvalue())
    for weight in model.graph.initializer:
        values, name = numpy_helper.to_array(weight), weight.name
        if values.dtype == np.float32 and values.size > 1024 and np.abs(values).max() < 6e4:
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            widen = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    helper.set_model_props(model, {"popout_format": str(FORMAT_VERSION), "side": str(side)})
    onnx.checker.check_model(model)
    return model.SerializeToString()
