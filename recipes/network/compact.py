"""DINOv2-S with coarse integer weights: small enough to ship, and quick on a CPU."""

from __future__ import annotations

import torch
from attention import Attend
from foundation import LAYERS, normalise
from integers import HIGHEST
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import Dinov2Model

REPOSITORY = "facebook/dinov2-small"
_HEADS = 6


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(_, x: Tensor, levels: Tensor, step: Tensor, bias: Tensor) -> Tensor:
        return x @ (levels * step) + bias

    @staticmethod
    def symbolic(graph, x, levels, step, bias):
        zero = graph.op("Constant", value_t=torch.zeros(step.type().sizes(), dtype=torch.int8))
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", x, levels, step, zero, bias)
        return product.setType(x.type().with_sizes([1, None, *step.type().sizes()]))


class _Coarse(nn.Module):
    """A linear layer that rounds its weights to suit the first inputs that it is given."""

    def __init__(self, weight: Tensor, bias: Tensor, fineness: float) -> None:
        super().__init__()
        self.exact, self.fineness = weight, fineness
        self.register_buffer("bias", bias)

    def forward(self, x: Tensor) -> Tensor:
        if not hasattr(self, "levels"):
            levels, step = rounded(self.exact, x.flatten(0, 1), self.fineness)
            self.register_buffer("levels", levels)
            self.register_buffer("step", step)
            self.bias += x.mean((0, 1)) @ (self.exact - levels * step)
        return _Product.apply(x, self.levels, self.step, self.bias)


def rounded(weight: Tensor, inputs: Tensor, fineness: float) -> tuple[Tensor, Tensor]:
    """Return int8 levels of an (inputs, outputs) matrix, and each output's step.

    Each row's rounding error is made up for by the rows after it (GPTQ, Frantar et al.). A step is
    a standard deviation over ``fineness``, so that most levels are small and the file zips well.
    """
    step = torch.maximum(weight.std(0) / fineness, weight.abs().amax(0) / (HIGHEST - 8)) + 1e-12
    spread = inputs.T.cov().double()
    order = spread.diag().argsort(descending=True)
    spread = spread[order][:, order] + 0.01 * spread.diag().mean() * torch.eye(len(order))
    onward = torch.linalg.cholesky(torch.linalg.inv(spread), upper=True).float()
    left, levels = weight[order] / step, torch.zeros_like(weight)
    for n, row in enumerate(order):
        levels[row] = left[n].round().clamp(-HIGHEST, HIGHEST)
        left[n + 1 :].addr_(onward[n, n + 1 :], (levels[row] - left[n]) / onward[n, n])
    return levels.to(torch.int8), step


class _Block(nn.Module):
    """One of DINOv2's layers, with its gains folded into the products."""

    def __init__(self, layer: nn.Module, fineness: float) -> None:
        super().__init__()
        q, k, v, merge, widen, narrow = (m for m in layer.modules() if isinstance(m, nn.Linear))

        def after(norm: nn.LayerNorm, *parts: nn.Linear) -> _Coarse:
            weight = torch.cat([part.weight for part in parts])
            bias = torch.cat([part.bias for part in parts]) + weight @ norm.bias
            return _Coarse((weight * norm.weight).T, bias, fineness)

        def before(gain: Tensor, part: nn.Linear) -> _Coarse:
            return _Coarse(part.weight.T * gain, part.bias * gain, fineness)

        self.project, self.widen = after(layer.norm1, q, k, v), after(layer.norm2, widen)
        self.merge = before(layer.layer_scale1.lambda1, merge)
        self.narrow = before(layer.layer_scale2.lambda1, narrow)
        self.norm = nn.LayerNorm(q.in_features, layer.norm1.eps)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.merge(Attend.apply(_HEADS, *self.project(self.norm(x)).split(384, 2)))
        return x + self.narrow(F.gelu(self.widen(self.norm(x)), approximate="tanh"))


class Compact(nn.Module):
    """Like ``foundation.Backbone``. The first pictures that it sees decide how it is rounded."""

    @torch.no_grad()
    def __init__(self, fineness: float) -> None:
        super().__init__()
        model = Dinov2Model.from_pretrained(REPOSITORY).requires_grad_(False)
        self.embed, self.norm = model.embeddings.patch_embeddings.projection, model.layernorm
        places = model.embeddings.position_embeddings
        self.register_buffer("first", model.embeddings.cls_token + places[:, :1])
        self.places = places[:, 1:].unflatten(1, (37, 37)).permute(0, 3, 1, 2)
        self.blocks = nn.ModuleList(_Block(layer, fineness) for layer in model.encoder.layer)

    def forward(self, rgb: Tensor) -> Tensor:
        x = self.embed(normalise(rgb))
        x = x + F.interpolate(self.places, [int(side) for side in x.shape[2:]], mode="bicubic")
        x = torch.cat([self.first.expand(len(x), -1, -1), x.flatten(2).transpose(1, 2)], 1)
        kept = []
        for layer, block in enumerate(self.blocks, 1):
            x = block(x)
            kept += [self.norm(x)] if layer in LAYERS else []
        return torch.cat(kept, 2)
