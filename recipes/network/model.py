"""The network behind ``guided``: MobileNetV3, attention over its coarsest map, a light decoder."""

from __future__ import annotations

import timm
from torch import Tensor, nn
from torch.nn import functional as F

BACKBONE = "mobilenetv3_large_100.ra_in1k"
TEACHER_CHANNELS = 64


def normalise(rgb: Tensor) -> Tensor:
    """Scale RGB in 0..255, shaped (N, 3, H, W), as the ImageNet backbones expect it."""
    mean = rgb.new_tensor([123.675, 116.28, 103.53]).view(1, 3, 1, 1)
    spread = rgb.new_tensor([58.395, 57.12, 57.375]).view(1, 3, 1, 1)
    return (rgb - mean) / spread


def _conv(inputs: int, outputs: int, size: int = 1, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, groups=groups, bias=False),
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
        self.coarse = _conv(coarse, width)
        self.fine = _conv(fine, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(_conv(width, width, size, width), _conv(width, width)) for _ in range(2)
        )

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        x = F.interpolate(self.coarse(coarse), scale_factor=2.0, mode="bilinear") + self.fine(fine)
        for block in self.blocks:
            x = x + block(x)
        return x


class Network(nn.Module):
    """Maps RGB in 0..255, with sides that are multiples of 32, to logits at a quarter the size."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=pretrained)
        stem = nn.Sequential(backbone.conv_stem, backbone.bn1, *backbone.blocks[:2])
        self.backbone = nn.ModuleList(
            [stem, backbone.blocks[2], backbone.blocks[3:5], backbone.blocks[5:]]
        )
        self.context = nn.Sequential(_conv(960, 160), Attention(160), Attention(160))
        self.up16 = Up(160, 112, 128, 5)
        self.up8 = Up(128, 40, 64, 3)
        self.up4 = Up(64, 24, 32, 3)
        self.head = nn.Conv2d(32, 1, 3, padding=1)
        self.coarse_head = nn.Conv2d(128, 1 + TEACHER_CHANNELS, 1)

    def freeze_stem(self) -> None:
        """Leave the layers at half resolution as ImageNet made them: they cost most to train."""
        convolution, norm, first, second = self.backbone[0]
        for layer in (convolution, norm, first, second[0]):
            layer.requires_grad_(False).eval()

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits and, for training only, coarse logits stacked on teacher features."""
        x, scales = normalise(rgb), []
        for stage in self.backbone:
            x = stage(x)
            scales.append(x)
        coarse = self.up16(self.context(x), scales[2])
        fine = self.up4(self.up8(coarse, scales[1]), scales[0])
        return self.head(fine), self.coarse_head(coarse)
