"""Go on training from an ONNX file that this recipe wrote, whose batch norms are folded away."""

from __future__ import annotations

import itertools
from pathlib import Path

import onnx
import torch
from export import unpacked
from onnx import numpy_helper
from torch import Tensor, nn


@torch.no_grad()
def restore(network: nn.Module, path: Path, *inputs: Tensor) -> None:
    """Give ``network`` the file's function, with batch norms that fit the typical ``inputs``."""
    stored = {
        key: torch.tensor(numpy_helper.to_array(weight)).float()
        for key, weight in _weights(unpacked(path).graph).items()
    }
    for name, weight in network.named_parameters():
        if (found := stored.get(f"network.{name}")) is not None and found.shape == weight.shape:
            weight.copy_(found)

    convolutions, products, folded = itertools.count(), itertools.count(), []

    def fill(layer: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        if isinstance(layer, nn.Linear):
            layer.weight.copy_(stored["MatMul", next(products), 0].T)
        elif isinstance(layer, nn.Conv2d) and layer.bias is None:
            place = next(convolutions)
            weight, bias = stored["Conv", place, 0], stored["Conv", place, 1]
            length = weight.flatten(1).norm(dim=1).clamp(min=1e-6)
            layer.weight.copy_(weight / length[:, None, None, None])
            folded.append((length, bias))
        elif isinstance(layer, nn.BatchNorm2d):
            length, bias = folded.pop()
            variance, mean = torch.var_mean(arguments[0], (0, 2, 3))
            layer.running_mean.copy_(mean)
            layer.running_var.copy_(variance)
            layer.weight.copy_(length * (variance + layer.eps).sqrt())
            layer.bias.copy_(length * mean + bias)

    hooks = [layer.register_forward_pre_hook(fill) for layer in network.modules()]
    network.eval()(*inputs)
    for hook in hooks:
        hook.remove()
    network.train()


def blended(model: onnx.ModelProto, start: Path, share: float) -> onnx.ModelProto:
    """Return ``model`` with each weight moved ``share`` of the way back to ``start``.

    A little of this gives back what training on scenes costs on ordinary photos.
    """
    earlier = _weights(unpacked(start).graph)
    for key, weight in _weights(model.graph).items():
        if key in earlier and "coarse_head" not in weight.name:  # Its teacher may differ.
            new, old = numpy_helper.to_array(weight), numpy_helper.to_array(earlier[key])
            weight.CopyFrom(numpy_helper.from_array(new + share * (old - new), weight.name))
    return model


def _weights(graph: onnx.GraphProto) -> dict[object, onnx.TensorProto]:
    """Weights by name or, where folding left them none, by their place in the running order."""
    stored = {weight.name: weight for weight in graph.initializer}
    found: dict[object, onnx.TensorProto] = {
        name: weight for name, weight in stored.items() if name.startswith("network.")
    }
    for kind in ("Conv", "MatMul"):
        nodes = (n for n in graph.node if n.op_type == kind and n.input[1].startswith("onnx::"))
        for place, node in enumerate(nodes):
            found |= {(kind, place, n): stored[name] for n, name in enumerate(node.input[1:])}
    return found
