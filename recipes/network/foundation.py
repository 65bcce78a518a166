"""DINOv2-B's features for every training picture, reduced by PCA and kept on disk.

The large tier's head is fitted on them, and the small network learns to imitate them.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from hardware import pick_device, prefers_bfloat16
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import Dinov2Model

REPOSITORY = "facebook/dinov2-base"
LAYERS = 6, 9, 12
CHANNELS = 512
SMALL_GRID, GRID = 16, 24
"""Patches along a side. Most pictures are seen small, at under half the cost."""
_BATCH = 6


def normalise(rgb: Tensor) -> Tensor:
    """Scale RGB in 0..255, shaped (N, 3, H, W), as the ImageNet backbones expect it."""
    mean = rgb.new_tensor([123.675, 116.28, 103.53]).view(1, 3, 1, 1)
    spread = rgb.new_tensor([58.395, 57.12, 57.375]).view(1, 3, 1, 1)
    return (rgb - mean) / spread


class Backbone(nn.Module):
    """Maps RGB in 0..255 to the tokens of ``LAYERS`` side by side, the class token first."""

    def __init__(self) -> None:
        super().__init__()
        self.pretrained = Dinov2Model.from_pretrained(REPOSITORY).eval()

    def forward(self, rgb: Tensor) -> Tensor:
        pixels = normalise(rgb).to(self.pretrained.dtype)
        states = self.pretrained(pixels, output_hidden_states=True).hidden_states
        return torch.cat([self.pretrained.layernorm(states[layer]) for layer in LAYERS], 2)


class Features:
    """The features of one array of pictures. Extraction resumes where it stopped."""

    def __init__(
        self, work: Path, name: str, count: int, grid: int = GRID, channels: int = CHANNELS
    ) -> None:
        self.axes_file = work / "axes.pt"
        self.tokens = _opened(work / f"{name}.tokens.npy", (count, 1 + grid**2, channels), "f2")
        self.grids = _opened(work / f"{name}.grids.npy", (count,), "u1")
        """Patches along a side for each picture; 0 until it is done."""

    def __getitem__(self, row: int) -> np.ndarray:
        """float16 (1 + grid², channels)."""
        return self.tokens[row, : 1 + int(self.grids[row]) ** 2]

    @torch.inference_mode()
    def extract(self, pictures: np.ndarray, always_large: np.ndarray) -> None:
        """Fill in what is missing, in a shuffled order, so that any part is a fair sample."""
        dtype = torch.bfloat16 if prefers_bfloat16() else torch.float32
        backbone = Backbone().to(pick_device(), dtype)

        def tokens_of(rows: np.ndarray, grid: int) -> Tensor:
            rgb = torch.tensor(pictures[rows, ..., :3]).permute(0, 3, 1, 2).to(pick_device())
            rgb = F.interpolate(rgb.float(), (14 * grid,) * 2, mode="bilinear", antialias=True)
            return backbone(rgb).float().cpu()

        order = np.random.default_rng(1).permutation(len(pictures))
        if not self.axes_file.exists():
            parts = np.array_split(order[:240], 40)
            sample = torch.cat([tokens_of(rows, SMALL_GRID)[:, ::2] for rows in parts if len(rows)])
            torch.save(principal_axes(sample.flatten(0, 1), CHANNELS), self.axes_file)
        mean, axes = torch.load(self.axes_file)
        rest = order[~np.isin(order, always_large)]
        batches = [
            (rest[start : start + _BATCH], SMALL_GRID if start // _BATCH % 8 else GRID)
            for start in range(0, len(rest), _BATCH)
        ] + [(always_large[s : s + _BATCH], GRID) for s in range(0, len(always_large), _BATCH)]
        for rows, grid in batches:
            if not self.grids[rows].all():
                self.tokens[rows, : 1 + grid**2] = ((tokens_of(rows, grid) - mean) @ axes).numpy()
                self.grids[rows] = grid


def principal_axes(sample: Tensor, channels: int) -> tuple[Tensor, Tensor]:
    """The mean, and axes that leave each channel with the fourth root of its variance."""
    variances, vectors = torch.linalg.eigh(sample.T.cov())
    axes = (vectors * variances.clamp(min=1e-6) ** -0.25)[:, -channels:].flip(1)
    return sample.mean(0), axes / ((sample - sample.mean(0)) @ axes).std()


def _opened(path: Path, shape: tuple[int, ...], dtype: str) -> np.ndarray:
    return np.lib.format.open_memmap(path, "r+" if path.exists() else "w+", dtype, shape)
