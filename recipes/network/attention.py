"""Attention as one of ONNX Runtime's own steps, which never holds all of its scores at once."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AttentionInterface

FUSED = "fused"
"""Its name as an attention implementation of Transformers."""


class Attend(torch.autograd.Function):
    """``Attend.apply(heads, queries, keys, values)``, on tensors of (N, tokens, channels)."""

    @staticmethod
    def forward(_, heads: int, *parts: Tensor) -> Tensor:
        split = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in parts)
        return F.scaled_dot_product_attention(*split).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph, heads, *parts):
        mixed = graph.op("com.microsoft::MultiHeadAttention", *parts, num_heads_i=heads)
        return mixed.setType(parts[0].type())


def _fused(_module: nn.Module, *given: Tensor, **_: object) -> tuple[Tensor, None]:
    parts = (part.transpose(1, 2).flatten(2) for part in given[:3])
    return Attend.apply(int(given[0].shape[1]), *parts), None


AttentionInterface.register(FUSED, _fused)
