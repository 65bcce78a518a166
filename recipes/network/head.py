"""A head that turns DINOv2's frozen features into a saliency map."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from fit import scores, summary, two_scale_loss
from foundation import Features, normalise
from loop import train
from model import TEACHER_CHANNELS, Attention, conv
from torch import Tensor, nn
from torch.nn import functional as F

PATCH = 16
"""The head sees the picture with this many pixels to each of DINOv2's patches."""
_BATCH = 12

Source = tuple[np.ndarray, Features, np.ndarray]
"""Pictures, their features, and the rows to use."""


class Head(nn.Module):
    """Maps RGB in 0..255, its patch tokens and its class token to logits at a quarter the size."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.patches, self.whole = nn.Conv2d(channels, width, 1), nn.Conv2d(channels, width, 1)
        self.place = nn.Conv2d(5, width, 1)
        self.context = nn.Sequential(*(Attention(width) for _ in range(3)))
        self.coarse = nn.Conv2d(width, 1, 1)
        self.unpack = nn.Sequential(nn.Conv2d(width, 4 * 48, 1), nn.PixelShuffle(2))
        self.see4 = nn.Sequential(conv(3, 16, 3, stride=2), conv(16, 24, 3, stride=2))
        self.see8 = conv(24, 48, 3, stride=2)
        self.draw8 = nn.Sequential(conv(48, 48, 3), conv(48, 24, 3))
        self.draw4 = nn.Sequential(conv(24, 24, 3), conv(24, 16, 3), nn.Conv2d(16, 1, 1))

    def forward(self, rgb: Tensor, patches: Tensor, whole: Tensor) -> tuple[Tensor, Tensor]:
        down, across = torch.meshgrid(
            *(torch.linspace(-1, 1, side, device=rgb.device) for side in patches.shape[2:]),
            indexing="ij",
        )
        place = torch.stack([down, down**2, across**2]).expand(len(rgb), -1, -1, -1)
        # How like the class token each patch is: DINOv2's own idea of the subject.
        alike = [F.cosine_similarity(patches[:, :n], whole[:, :n])[:, None] for n in (48, None)]
        x = self.patches(F.dropout(patches, 0.15, self.training))
        x = x + self.whole(F.dropout(whole, 0.5, self.training)) / 4
        x = self.context(x + self.place(torch.cat([place, *alike], 1)))
        coarse, fine = self.coarse(x), self.see4(normalise(rgb))
        x = self.draw8(self.unpack(x) + self.see8(fine))
        x = self.draw4(F.interpolate(x, scale_factor=2.0, mode="bilinear") + fine)
        return x + F.interpolate(coarse, scale_factor=4.0, mode="bilinear"), coarse


class Whole(nn.Module):
    """A backbone, the axes that reduce its tokens, and a head: from RGB to logits and features."""

    def __init__(self, backbone: nn.Module, axes: Path, head: nn.Module, grid: int) -> None:
        super().__init__()
        self.backbone, self.head, self.grid = backbone, head, grid
        mean, reduce = torch.load(axes)
        self.register_buffer("mean", mean)
        self.register_buffer("reduce", reduce.contiguous())

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        tokens = ((self.backbone(image) - self.mean) @ self.reduce).transpose(1, 2)
        patches = tokens[..., 1:].reshape(1, -1, self.grid, self.grid)
        seen = F.interpolate(image, (PATCH * self.grid,) * 2, mode="bilinear")
        return self.head(seen, patches, tokens[..., :1, None])[0], patches[:, :TEACHER_CHANNELS]


def _example(pictures: np.ndarray, features: Features, row: int, flip: bool) -> list[np.ndarray]:
    grid, tokens = int(features.grids[row]), np.array(features[row])
    picture = cv2.resize(pictures[row], (PATCH * grid,) * 2, None, 0, 0, cv2.INTER_LINEAR)
    step = -1 if flip else 1
    return [picture[:, ::step], tokens[1:].reshape(grid, grid, -1)[:, ::step], tokens[None, :1]]


def _stacked(examples: list[list[np.ndarray]]) -> list[np.ndarray]:
    return [np.stack(parts) for parts in zip(*examples, strict=True)]


def _loss(head: Head, pictures: Tensor, patches: Tensor, whole: Tensor) -> Tensor:
    pictures = pictures.float()
    found = head(pictures[:, :3], patches.float(), whole.float())
    return two_scale_loss(*found, pictures[:, 3:] / 255)


def fit_head(
    head: Head, sources: list[Source], spare: Source, checkpoint: Path, minutes: float
) -> nn.Module:
    """Train on ``sources``, and report on ``spare``."""
    by_grid: dict[int, list] = {}
    for pictures, features, rows in sources:
        for row in rows:
            by_grid.setdefault(features.grids[row], []).append((pictures, features, row))

    def batches(seed: int) -> Iterator[list[np.ndarray]]:
        random = np.random.default_rng(seed)
        while True:
            epoch = [
                [group[n] for n in chosen]
                for group in by_grid.values()
                for chosen in np.array_split(
                    random.permutation(len(group)), -(-len(group) // _BATCH)
                )
            ]
            for n in random.permutation(len(epoch)):
                yield _stacked([_example(*place, random.random() < 0.4) for place in epoch[n]])

    def report(head: nn.Module) -> str:
        found, device = [], next(head.parameters()).device
        pictures, features, rows = spare
        for part in np.array_split(rows, -(-len(rows) // 10)):
            batch = _stacked([_example(pictures, features, row, False) for row in part])
            picture, *tokens = (
                torch.tensor(a).permute(0, 3, 1, 2).to(device).float() for a in batch
            )
            found.append(scores(head(picture[:, :3], *tokens)[0], picture[:, 3:] / 255))
        return f"held out: {summary(found)}"

    groups = [{"params": head.parameters(), "lr": 9e-4}]
    return train(head, groups, _loss, batches, report, checkpoint, minutes, compiled=False)
