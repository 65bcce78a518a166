"""Fitting a matting network."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import export
import numpy as np
import torch
from fit import SPARE_SCENES, sample_of, started
from loop import train
from prepare import held_out, training_rows
from refiner import WIDTHS, Eye, Refiner
from refiner_examples import UNKNOWN, Patches
from torch import Tensor, nn
from torch.nn import functional as F

from popout.detectors.network import planes
from popout.inference import Model

Batches = Iterator[list[np.ndarray]]


def loss(network: Refiner, image: Tensor, rough: Tensor, near: Tensor, truth: Tensor) -> Tensor:
    """The error in alpha and in its detail. To overshoot clear or opaque costs nothing."""
    raw, unknown, truth = network(image, rough, near), truth >= UNKNOWN, truth % UNKNOWN
    beyond = ((truth <= 0.004) & (raw < 0)) | ((truth >= 0.996) & (raw > 1))
    error = torch.where(beyond, 0, raw - truth) * torch.where(unknown, 0.15, 1)
    detail = (error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()) / 2
    return error.abs().mean() + 1.5 * error.square().mean() + 0.7 * detail


def refiner_file(
    name: str, start: Path, scenes: np.ndarray, photos: np.ndarray, work: Path, minutes: float
) -> bytes:
    """Train the network that ``WIDTHS`` calls ``name`` on the maps of the network ``start``."""
    session = Model.read(start).session()

    def guess(rgb: np.ndarray, side: int) -> np.ndarray:
        return session.run({"image": planes(rgb, (side, side))}, ["logits"])["logits"][0, 0]

    def batches(held: bool, seed: int) -> Batches:
        pictures = scenes[:SPARE_SCENES] if held else scenes[SPARE_SCENES:]
        patches = Patches(
            pictures, photos, (held_out if held else training_rows)(len(photos)), seed
        )
        if name == "detail":
            return patches.batches(patches.for_detail, 24)
        return patches.batches(lambda: patches.for_outline(guess), 6)

    network = fit_refiner(new_refiner(name, start, photos), batches, work / f"{name}.pt", minutes)
    return export.refiner_file(network, itertools.islice(batches(False, 1), 25))


def new_refiner(name: str, start: Path, photos: np.ndarray) -> Refiner:
    """An untrained one. ``outline`` borrows layers from ``start``."""
    torch.manual_seed(0)
    widths = WIDTHS[name]
    if name == "detail":
        return Refiner(widths)
    return Refiner(widths, Eye(started(start, photos), sample_of(photos), widths[-1]))


def fit_refiner(
    network: Refiner, batches: Callable[[bool, int], Batches], checkpoint: Path, minutes: float
) -> nn.Module:
    """Train a matting network. ``batches`` takes whether to draw the held-out ones, and a seed."""
    spare = batches(True, 0)
    checks = [[torch.from_numpy(a).permute(0, 3, 1, 2) for a in next(spare)] for _ in range(25)]

    def report(network: nn.Module) -> str:
        device = next(network.parameters()).device
        found = [network(*(t.to(device) for t in batch[:3])).clamp(0, 1).cpu() for batch in checks]
        rough, truth = (torch.cat([batch[part] for batch in checks]) for part in (1, 3))
        truth %= UNKNOWN
        after, before = F.l1_loss(torch.cat(found), truth), F.l1_loss(rough, truth)
        return f"held out: error {after:.4f}, from {before:.4f}"

    borrowed = [p for key, p in network.named_parameters() if key.startswith("eye.backbone")]
    rest = [p for key, p in network.named_parameters() if not key.startswith("eye.backbone")]
    return train(
        network,
        [{"params": borrowed, "lr": 4e-4}, {"params": rest, "lr": 1.5e-3 if borrowed else 3e-3}],
        loss,
        lambda seed: batches(False, seed),
        report,
        checkpoint,
        minutes,
    )
