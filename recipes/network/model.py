"""The network behind ``guided``: MobileNetV3, attention over its coarsest map, a light decoder."""

from __future__ import annotations

import timm
import torch
from foundation import normalise
from torch import Tensor, nn
from torch.nn import functional as F

BACKBONE = "mobilenetv3_large_100.ra_in1k"
TEACHER_CHANNELS = 64


def conv(
    inputs: int, outputs: int, size: int = 1, groups: int = 1, stride: int = 1
) -> nn.Sequential:
    """A convolution with batch norm and ReLU."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
    )


class Attention(nn.Module):
    """One transformer block on a feature map, so that objects compete across the photo."""

    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.position = nn.Conv2d(width, width, 3, padding=1, groups=width)
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.position(x)
        tokens = x.flatten(2).transpose(1, 2)
        q, k, v = self.project(tokens).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        weights = (q @ k.transpose(2, 3) * (x.shape[1] // self.heads) ** -0.5).softmax(-1)
        tokens = tokens + self.merge((weights @ v).transpose(1, 2).flatten(2))
        tokens = tokens + self.mix(tokens)
        return tokens.transpose(1, 2).reshape(x.shape)


class Up(nn.Module):
    """Double the resolution and merge in the backbone's features at that scale."""

    def __init__(self, coarse: int, fine: int, width: int, size: int) -> None:
        super().__init__()
        self.coarse = conv(coarse, width)
        self.fine = conv(fine, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(conv(width, width, size, width), conv(width, width)) for _ in range(2)
        )

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        x = F.interpolate(self.coarse(coarse), scale_factor=2.0, mode="bilinear") + self.fine(fine)
        for block in self.blocks:
            x = x + block(x)
        return x


def off_backdrop(rgb: Tensor) -> Tensor:
    """Three planes: whether much of the border is one colour, and if so how far each pixel is off.

    A white thing on white differs by a few levels, which ImageNet's first layers do not pass on.
    """
    sides = rgb[:, :, 0, ::4], rgb[:, :, -1, ::4], rgb[:, :, ::4, 0], rgb[:, :, ::4, -1]
    border = torch.cat(sides, 2)
    alike = ((border[..., None] - border[:, :, None]).abs().sum(1) < 10).float()
    share, commonest = alike.mean(2).max(1)
    peers = alike.gather(1, commonest[:, None, None].expand(-1, 1, alike.shape[2]))
    colour = (border * peers).sum(2) / peers.sum(2)
    off = (rgb - colour[..., None, None]).abs().sum(1, True)
    plain = (4 * share - 1).clamp(0, 1)[:, None, None, None]
    return plain * torch.cat([torch.ones_like(off), off / (off + 8), off / (off + 80)], 1)


class Cues(nn.Module):
    """Feeds extra planes into the backbone at three scales. At first it changes nothing."""

    def __init__(self, planes: int) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.Conv2d(planes, 16, 4, 4), nn.ReLU())
        self.feeds = nn.ModuleList(nn.Conv2d(16, width, 1) for width in (24, 40, 112))
        for weights in self.feeds.parameters():
            nn.init.zeros_(weights)

    def forward(self, planes: Tensor) -> list[Tensor]:
        x = 4 * self.read(planes)
        return [feed(F.avg_pool2d(x, 2**n) if n else x) for n, feed in enumerate(self.feeds)]


class Network(nn.Module):
    """Maps RGB in 0..255, with sides that are multiples of 32, to logits at a quarter the size."""

    def __init__(self, pretrained: bool = True, planes: int = 3) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=pretrained)
        stem = nn.Sequential(backbone.conv_stem, backbone.bn1, *backbone.blocks[:2])
        self.backbone = nn.ModuleList(
            [stem, backbone.blocks[2], backbone.blocks[3:5], backbone.blocks[5:]]
        )
        self.cues = Cues(planes)
        self.context = nn.Sequential(conv(960, 160), Attention(160), Attention(160))
        self.up16 = Up(160, 112, 128, 5)
        self.up8 = Up(128, 40, 64, 3)
        self.up4 = Up(64, 24, 32, 3)
        self.head = nn.Conv2d(32, 1, 3, padding=1)
        self.coarse_head = nn.Conv2d(128, 1 + TEACHER_CHANNELS, 1)
        self.solid_head = nn.Conv2d(32, 1, 3, padding=1)

    def freeze_stem(self) -> None:
        """Leave the layers at half resolution as ImageNet made them: they cost most to train."""
        convolution, norm, first, second = self.backbone[0]
        for layer in (convolution, norm, first, second[0]):
            layer.requires_grad_(False).eval()

    def forward(self, rgb: Tensor, hints: Tensor | None = None) -> tuple[Tensor, ...]:
        """Return the logits, coarse ones stacked on the teacher's features, and solid's logits."""
        x, scales = normalise(rgb), []
        cues = self.cues(off_backdrop(rgb) if hints is None else hints)
        for n, stage in enumerate(self.backbone):
            x = stage(x) + cues[n] if n < len(cues) else stage(x)
            scales.append(x)
        coarse = self.up16(self.context(x), scales[2])
        fine = self.up4(self.up8(coarse, scales[1]), scales[0])
        return self.head(fine), self.coarse_head(coarse), self.solid_head(fine)
