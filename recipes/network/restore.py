"""Go on training from an ONNX file that this recipe wrote, whose batch norms are folded away."""

from __future__ import annotations

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn


@torch.no_grad()
def restore(network: nn.Module, path: Path, *inputs: Tensor) -> None:
    """Give ``network`` the file's function, with batch norms that fit the typical ``inputs``."""
    graph = onnx.load(path).graph
    stored = {
        weight.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(weight)).float()
        for weight in graph.initializer
    }
    for name, weight in network.named_parameters():
        if (found := stored.get(f"network.{name}")) is not None and found.shape == weight.shape:
            weight.copy_(found)

    def unnamed(kind: str):  # In the order in which they run.
        nodes = (n for n in graph.node if n.op_type == kind and n.input[1].startswith("onnx::"))
        return ([stored[name] for name in node.input[1:]] for node in nodes)

    convolutions, products, folded = unnamed("Conv"), unnamed("MatMul"), []

    def fill(layer: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        if isinstance(layer, nn.Linear):
            layer.weight.copy_(next(products)[0].T)
        elif isinstance(layer, nn.Conv2d) and layer.bias is None:
            weight, bias = next(convolutions)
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
