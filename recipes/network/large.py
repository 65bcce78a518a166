"""The graphs of ``guided-large``. They hold its head, but none of the pretrained weights."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import sam
import torch
from attention import FUSED
from export import FORMAT_VERSION, packed, traced, without_pretrained
from fit import SPARE_SCENES
from foundation import CHANNELS, GRID, REPOSITORY, Backbone, Features
from head import Head, Whole, fit_head
from integers import products_in_integers
from prepare import held_out, training_rows

_SCENES, _WIDTH = 1100, 224
_UNEVEN = "/layer.8/mlp/fc2/", "/layer.11/mlp/fc2/"
"""A few of these products' inputs are so large that 8 bits leave nothing of the others."""


def prior_file(
    photos: np.ndarray, features: Features, scenes: np.ndarray, work: Path, minutes: float
) -> bytes:
    """Train the head on the photos and some scenes, and join it to DINOv2."""
    scenes = scenes[:_SCENES]
    seen = Features(work, "scenes", len(scenes))
    seen.extract(scenes, np.arange(0))
    sources = [
        (photos, features, training_rows(len(photos))),
        (scenes, seen, np.arange(SPARE_SCENES, len(scenes))),
    ]
    torch.manual_seed(0)
    spare = photos, features, held_out(len(photos))[::2]
    head = fit_head(Head(CHANNELS, _WIDTH), sources, spare, work / "head.pt", minutes)
    side, backbone = 14 * GRID, Backbone()
    backbone.pretrained.set_attn_implementation("eager")
    inputs = {"image": torch.zeros(1, 3, side, side)}
    model = traced(
        Whole(backbone, features.axes_file, head, GRID),
        inputs,
        ["logits", "features"],
        {},
        fold=False,
    )
    model = products_in_integers(without_pretrained(model, REPOSITORY), _UNEVEN)
    return packed(model, 8, popout_format=FORMAT_VERSION, side=side)


@torch.no_grad()
def sam_files() -> dict[str, bytes]:
    """SAM's encoder, for sides that are multiples of 32, and its decoder."""
    model, names = sam.load_sam(), ["fine", "middle", "coarse"]
    image = torch.zeros(1, 3, 512, 512)
    free = dict.fromkeys(["image", *names], (2, 3))
    model.vision_encoder.backbone.set_attn_implementation(FUSED)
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
