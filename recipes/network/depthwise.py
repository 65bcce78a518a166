"""A quicker backward pass for depthwise convolutions on a CPU.

PyTorch's bfloat16 fallback for their gradients takes over half of a training step.
"""

from __future__ import annotations

import numba
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F


@numba.njit(fastmath=True)
def _correlate(x: np.ndarray, gradient: np.ndarray, stride: int, size: int) -> np.ndarray:
    """Sum input times output gradient for each tap. Both are (N, H, W, C) bfloat16 bits."""
    count, height, width, channels = x.shape
    total = np.zeros((size, size, channels), np.float32)
    x_bits, g_bits = np.empty(x.shape[1:], np.uint32), np.empty(gradient.shape[1:], np.uint32)
    xs, gs = x_bits.view(np.float32), g_bits.view(np.float32)
    for n in range(count):
        for bits, source in ((x_bits.ravel(), x[n].ravel()), (g_bits.ravel(), gradient[n].ravel())):
            for i in range(bits.size):
                bits[i] = np.uint32(source[i]) << np.uint32(16)
        for row in range(gs.shape[0]):
            for dy in range(size):
                y = row * stride + dy - size // 2
                for dx in range(size if 0 <= y < height else 0):
                    for column in range(gs.shape[1]):
                        at = column * stride + dx - size // 2
                        if 0 <= at < width:
                            for c in range(channels):
                                total[dy, dx, c] += xs[y, at, c] * gs[row, column, c]
    return total


@torch.library.custom_op("popout::depthwise_gradient", mutates_args=())
def _weight_gradient(x: Tensor, gradient: Tensor, stride: int, size: int) -> Tensor:
    bits = (t.permute(0, 2, 3, 1).contiguous().view(torch.uint16).numpy() for t in (x, gradient))
    return torch.from_numpy(_correlate(*bits, stride, size)).permute(2, 0, 1)[:, None].contiguous()


@_weight_gradient.register_fake
def _(x: Tensor, gradient: Tensor, stride: int, size: int) -> Tensor:
    return x.new_empty((x.shape[1], 1, size, size), dtype=torch.float32)


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(context, x: Tensor, weight: Tensor, stride: int) -> Tensor:
        context.save_for_backward(x, weight)
        context.stride = stride
        return F.conv2d(x, weight.to(x.dtype), None, stride, weight.shape[2] // 2, 1, len(weight))

    @staticmethod
    def backward(context, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (x, weight), stride = context.saved_tensors, context.stride
        size = weight.shape[2]
        spread = gradient
        if stride > 1:
            spread = torch.zeros_like(x)
            spread[:, :, ::stride, ::stride] = gradient
        inputs = F.conv2d(spread, weight.flip(2, 3).to(x.dtype), None, 1, size // 2, 1, len(weight))
        return inputs, _weight_gradient(x, gradient, stride, size), None


class _QuickConv(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        if self.training and x.device.type == "cpu":
            return _Depthwise.apply(x.bfloat16(), self.weight, self.stride[0])
        return super().forward(x)


def speed_up(network: nn.Module) -> None:
    """Switch the network's depthwise convolutions over, in place, keeping their weights."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d and layer.groups > 1 and layer.bias is None:
            layer.__class__ = _QuickConv
