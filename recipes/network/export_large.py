"""The graphs of ``guided-large``. They hold the head, but none of the pretrained weights."""

from __future__ import annotations

from pathlib import Path

import sam
import torch
from export import FORMAT_VERSION, packed, traced, without_pretrained
from foundation import REPOSITORY, Backbone
from head import PATCH, Head
from model import TEACHER_CHANNELS
from torch import Tensor, nn
from torch.nn import functional as F


class _Prior(nn.Module):
    def __init__(self, head: Head, axes: Path, grid: int) -> None:
        super().__init__()
        self.backbone, self.head, self.grid = Backbone(), head, grid
        self.backbone.pretrained.set_attn_implementation("eager")
        mean, reduce = torch.load(axes)
        self.register_buffer("mean", mean)
        self.register_buffer("reduce", reduce.contiguous())

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        tokens = ((self.backbone(image) - self.mean) @ self.reduce).transpose(1, 2)
        patches = tokens[..., 1:].reshape(1, -1, self.grid, self.grid)
        seen = F.interpolate(image, (PATCH * self.grid,) * 2, mode="bilinear")
        return self.head(seen, patches, tokens[..., :1, None])[0], patches[:, :TEACHER_CHANNELS]


def prior_file(head: Head, axes: Path, grid: int) -> bytes:
    """DINOv2 and the head, for pictures of ``grid`` patches a side."""
    side = 14 * grid
    inputs = {"image": torch.zeros(1, 3, side, side)}
    model = traced(_Prior(head, axes, grid), inputs, ["logits", "features"], {}, fold=False)
    return packed(without_pretrained(model, REPOSITORY), popout_format=FORMAT_VERSION, side=side)


@torch.no_grad()
def sam_files() -> dict[str, bytes]:
    """SAM's encoder, for sides that are multiples of 32, and its decoder."""
    model, names = sam.load_sam(), ["fine", "middle", "coarse"]
    image = torch.zeros(1, 3, 512, 512)
    free = dict.fromkeys(["image", *names], (2, 3))
    encoder = traced(sam.Encoder(model), {"image": image}, names, free, fold=False)
    inputs = dict(zip(names, sam.Encoder(model)(image), strict=True)) | {
        "points": torch.zeros(2, 3, 2),
        "labels": torch.zeros(2, 3, dtype=torch.int64),
        "mask": torch.zeros(2, 1, 128, 128),
        "has_mask": torch.zeros(1),
    }
    free = dict.fromkeys(names, (2, 3)) | {"points": (0, 1), "labels": (0, 1), "mask": (0, 2, 3)}
    decoder = traced(sam.Decoder(model), inputs, ["logits", "expected"], free, fold=False)
    return {
        "sam-encoder.onnx": packed(without_pretrained(encoder, sam.REPOSITORY)),
        "sam-decoder.onnx": packed(without_pretrained(decoder, sam.REPOSITORY)),
    }
