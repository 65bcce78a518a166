"""The matting networks: small U-Nets that turn a rough alpha into the true one."""

from __future__ import annotations

import itertools

import torch
from foundation import normalise
from model import Network, conv
from torch import Tensor, nn
from torch.nn import functional as F

WIDTHS = {"outline": (16, 32, 48), "detail": (16, 16, 32)}
"""``outline`` sees the whole subject reduced; ``detail`` sharpens its result, tile by tile."""


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return conv(inputs, outputs, size, stride=stride)


def _halving(inputs: int, outputs: int, more: int) -> nn.Sequential:
    return nn.Sequential(
        _layer(inputs, outputs, 3, 2), *(_layer(outputs, outputs) for _ in range(more))
    )


class Eye(nn.Module):
    """A saliency network's layers down to a 16th of the size, which know what things look like."""

    def __init__(self, network: Network, sample: Tensor, width: int) -> None:
        super().__init__()
        _fix_gates(network, sample)
        self.backbone, self.up8, self.up4 = network.backbone[:3], network.up8, network.up4
        self.context, self.blocks = network.up16.fine, network.up16.blocks
        self.feeds = nn.ModuleList(nn.Conv2d(width, count, 1) for count in (24, 40, 128))
        for weights in self.feeds.parameters():
            nn.init.zeros_(weights)
        self.out = conv(32, width)

    def forward(self, image: Tensor, cues: Tensor) -> Tensor:
        """From the picture, and ``cues`` at a quarter of its size, to more of their shape."""
        fine = self.backbone[0](normalise(image)) + self.feeds[0](cues)
        cues = F.avg_pool2d(cues, 2)
        middle = self.backbone[1](fine) + self.feeds[1](cues)
        x = self.context(self.backbone[2](middle)) + self.feeds[2](F.avg_pool2d(cues, 2))
        for block in self.blocks:
            x = x + block(x)
        return self.out(self.up4(self.up8(x, middle), fine))


@torch.no_grad()
def _fix_gates(network: Network, sample: Tensor) -> None:
    """Replace each gate by its mean: it pools the whole picture, and training shows patches."""
    gated = [block for block in network.modules() if hasattr(getattr(block, "se", None), "gate")]
    means = {}

    def note(gate: nn.Module, _: object, opening: Tensor) -> None:
        means[gate] = opening.mean(0)

    for block in gated:
        block.se.gate.register_forward_hook(note)
    network.eval()(sample)
    for block in gated:
        block.conv_pwl.weight *= means[block.se.gate]
        block.se = nn.Identity()
    network.train().freeze_stem()


class Refiner(nn.Module):
    """Maps RGB in 0..255, a rough alpha and ``surroundings`` to alpha, before it is clipped."""

    def __init__(self, widths: tuple[int, ...], eye: Eye | None = None) -> None:
        super().__init__()
        self.eye = eye
        pairs = list(itertools.pairwise(widths))
        self.first = _layer(16, widths[0], 1)
        self.down = nn.ModuleList(_halving(*pair, n) for n, pair in enumerate(pairs))
        self.up = nn.ModuleList(_layer(coarse, fine) for fine, coarse in pairs)
        self.last = nn.Sequential(_layer(widths[0], widths[0]), nn.Conv2d(widths[0], 2, 1))
        nn.init.zeros_(self.last[1].weight)
        nn.init.zeros_(self.last[1].bias)

    def forward(self, image: Tensor, rough: Tensor, surroundings: Tensor) -> Tensor:
        front, back = F.interpolate(surroundings, scale_factor=4.0, mode="bilinear").split(3, 1)
        off, span = image - back, front - back
        distance, contrast = (off * off).sum(1, True), (span * span).sum(1, True)
        by_colour = ((off * span).sum(1, True) + 20 * rough) / (contrast + 20)
        by_colour = by_colour.clamp(-0.5, 1.5)
        cues = [
            image / 64 - 2,
            F.softsign(off / 12),  # Steep near 0, for white things on white.
            (image - front) / 64,
            (distance + 1).log() / 3 - 1,
            (contrast + 1).log() / 3 - 2,
            distance / (distance + 12),
            by_colour,
            2 * rough - 1,
            (rough + 0.003).log() / 3 + 1,
            (1.003 - rough).log() / 3 + 1,
        ]
        scales = [self.first(torch.cat(cues, 1))]
        for down in self.down:
            scales.append(down(scales[-1]))
        x = scales.pop()
        if self.eye:
            x = x + self.eye(image, x)
        for up in reversed(self.up):
            x = F.interpolate(up(x), scale_factor=2.0) + scales.pop()
        shift, trust = self.last(x).float().split(1, 1)
        return rough + shift + trust * (by_colour - rough)
