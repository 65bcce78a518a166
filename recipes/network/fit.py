"""Fitting the network behind ``guided``."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from augment import Examples
from depthwise import speed_up
from foundation import Features
from hardware import pick_device, prefers_bfloat16
from loop import train
from model import Network
from prepare import held_out, training_rows
from restore import restore
from scenes import Stock
from torch import Tensor, nn
from torch.nn import functional as F

BATCH = 12
SIDE = 288
SPARE_SCENES = 100
"""The first scenes are kept for validation."""


def mask_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy plus one minus the soft IoU."""
    guess = logits.sigmoid()
    shared = (guess * truth).sum((1, 2, 3))
    union = (guess + truth).sum((1, 2, 3)) - shared
    slack = 0.002 * truth[0].numel()  # Keeps the ratio meaningful for an empty mask.
    overlap = (shared + slack) / (union + slack)
    return F.binary_cross_entropy_with_logits(logits, truth) + 1 - overlap.mean()


def two_scale_loss(fine: Tensor, coarse: Tensor, truth: Tensor) -> Tensor:
    """:func:`mask_loss` of logits at a quarter and a 16th of the truth's size."""
    fine = F.interpolate(fine.float(), scale_factor=2.0, mode="bilinear")
    return mask_loss(fine, F.avg_pool2d(truth, 2)) + 0.3 * mask_loss(
        coarse[:, :1].float(), F.avg_pool2d(truth, 16)
    )


def loss(network: Network, pictures: Tensor, teacher: Tensor) -> Tensor:
    """The masks' loss, the loss on what is opaque all round, and the distance to the teacher."""
    fine, coarse, solid = network(pictures[:, :3].float())
    pierced = F.max_pool2d((pictures[:, 3:] < 255).float(), 6, 4, 1)
    solidity = F.binary_cross_entropy_with_logits(solid.float(), 1 - pierced, 1 + 2 * pierced)
    unlike = 1 - F.cosine_similarity(coarse[:, 1:].float(), teacher)
    masks = two_scale_loss(fine, coarse, pictures[:, 3:].float() / 255)
    return masks + 0.7 * solidity + 1.2 * unlike.mean()


def scores(logits: Tensor, truth: Tensor) -> Tensor:
    """(N, 2): each picture's MAE and IoU."""
    guess = F.interpolate(logits.float(), truth.shape[2:], mode="bilinear").sigmoid()
    error = (guess - truth).abs().mean((1, 2, 3))
    guess, truth = guess > 0.5, truth > 0.5
    union = (guess | truth).sum((1, 2, 3)).clamp(min=1)
    return torch.stack([error, (guess & truth).sum((1, 2, 3)) / union], 1)


def summary(found: list[Tensor]) -> str:
    """The means of :func:`scores`."""
    return "MAE {:.4f}, IoU {:.4f}".format(*torch.cat(found).mean(0).tolist())


def validate(network: nn.Module, pictures: np.ndarray) -> str:
    """MAE and IoU on pictures that training never sees."""
    found = []
    for picture in torch.tensor(pictures).permute(0, 3, 1, 2).split(10):
        picture = picture.to(pick_device()).float()
        rgb = F.interpolate(picture[:, :3], (SIDE, SIDE), mode="bilinear", antialias=True)
        found.append(scores(network(rgb)[0], picture[:, 3:] / 255))
    return summary(found)


def sample_of(photos: np.ndarray) -> Tensor:
    """Up to 40 of the photos, as a network takes them."""
    rgb = torch.tensor(photos[:: 1 + len(photos) // 40, :320, :320, :3])
    return rgb.permute(0, 3, 1, 2).float()


def started(start: Path | None, photos: np.ndarray, planes: int = 3) -> Network:
    """A network ready to train, from an earlier one's file or else from ImageNet."""
    torch.manual_seed(0)
    network = Network(pretrained=start is None, planes=planes)
    if start:
        rgb = sample_of(photos)
        restore(network, start, rgb, torch.zeros(len(rgb), planes, *rgb.shape[2:]))
    if prefers_bfloat16():
        speed_up(network)
    network.freeze_stem()
    return network


def rates(network: Network, backbone: float, decoder: float) -> list[dict]:
    """The optimiser's groups."""
    rest = [p for name, p in network.named_parameters() if not name.startswith("backbone")]
    return [
        {"params": network.backbone.parameters(), "lr": backbone},
        {"params": rest, "lr": decoder},
    ]


def fit(
    photos: np.ndarray,
    teacher: Features,
    scenes: np.ndarray,
    start: Path | None,
    work: Path,
    minutes: float,
) -> nn.Module:
    """Train on photos with their teacher's features, and on any scenes."""
    network, stock = started(start, photos), Stock(photos, training_rows(len(photos)))

    def report(average: nn.Module) -> str:
        made = f"; scenes: {validate(average, scenes[:SPARE_SCENES])}" if len(scenes) else ""
        return f"held out: {validate(average, photos[held_out(len(photos))])}{made}"

    def batches(seed: int):
        return Examples(stock, teacher, scenes[SPARE_SCENES:], seed).batches(BATCH, SIDE)

    groups = rates(network, 2.5e-4, 8e-4) if start else rates(network, 4e-4, 1.5e-3)
    return train(network, groups, loss, batches, report, work / "guided.pt", minutes)
