"""The training loop: a budget in minutes, a checkpoint every few, and averaged weights."""

from __future__ import annotations

import math
import time
from pathlib import Path

import numpy as np
import torch
from augment import Examples
from depthwise import speed_up
from hardware import pick_device, prefers_bfloat16
from model import Network
from torch import Tensor
from torch.nn import functional as F
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

BATCH = 12
SMALL_SIDE, SIDE = 224, 320
SMALL_SHARE = 0.55  # Small pictures teach what an object is at half the cost; edges come last.
BACKBONE_RATE, DECODER_RATE = 4e-4, 1.5e-3
CHECKPOINT_SECONDS = 300


def mask_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy plus one minus the soft IoU."""
    guess = logits.sigmoid()
    shared = (guess * truth).sum((1, 2, 3))
    union = (guess + truth).sum((1, 2, 3)) - shared
    slack = 0.002 * truth[0].numel()  # Keeps the ratio meaningful for an empty mask.
    overlap = (shared + slack) / (union + slack)
    return F.binary_cross_entropy_with_logits(logits, truth) + 1 - overlap.mean()


def loss(
    network: Network, pictures: Tensor, teacher: Tensor, teaching: Tensor, half: bool
) -> Tensor:
    """The masks' loss at two scales, plus ``teaching`` times the distance to the teacher."""
    rgb, truth = pictures[:, :3].float(), pictures[:, 3:].float() / 255
    with torch.autocast(rgb.device.type, torch.bfloat16, enabled=half):
        fine, coarse = network(rgb)
    fine, coarse = F.interpolate(fine.float(), scale_factor=2.0, mode="bilinear"), coarse.float()
    unlike = 1 - F.cosine_similarity(coarse[:, 1:], teacher)
    return (
        mask_loss(fine, F.avg_pool2d(truth, 2))
        + 0.3 * mask_loss(coarse[:, :1], F.avg_pool2d(truth, 16))
        + teaching * unlike.mean()
    )


@torch.inference_mode()
def validate(network: torch.nn.Module, photos: np.ndarray, side: int) -> str:
    """MAE and IoU on photos that training never sees."""
    errors, overlaps = [], []
    for picture in torch.tensor(photos).permute(0, 3, 1, 2).split(10):
        picture = picture.to(pick_device()).float()
        rgb = F.interpolate(picture[:, :3], (side, side), mode="bilinear", antialias=True)
        with torch.autocast(rgb.device.type, torch.bfloat16, enabled=prefers_bfloat16()):
            logits = network(rgb)[0]
        guess = F.interpolate(logits.float(), picture.shape[2:], mode="bilinear").sigmoid()
        truth = picture[:, 3:] / 255
        errors += (guess - truth).abs().mean((1, 2, 3)).tolist()
        guess, truth = guess > 0.5, truth > 0.5
        union = (guess | truth).sum((1, 2, 3)).clamp(min=1)
        overlaps += ((guess & truth).sum((1, 2, 3)) / union).tolist()
    return f"MAE {np.mean(errors):.4f}, IoU {np.mean(overlaps):.4f}"


def update_average(average: list[Tensor], current: list[Tensor], count: Tensor) -> None:
    """A moving average with a short memory at first, so that a brief run forgets its start."""
    get_ema_multi_avg_fn(min(0.995, int(count) / (int(count) + 9)))(average, current, count)


def fit(
    photos: np.ndarray, teacher: np.ndarray, held_out: np.ndarray, work: Path, minutes: float
) -> Network:
    """Train until ``minutes`` are spent, continuing from the checkpoint in ``work`` if any."""
    torch.manual_seed(0)
    device, checkpoint = pick_device(), work / "checkpoint.pt"
    network = Network().to(device, memory_format=torch.channels_last)
    if half := prefers_bfloat16():
        speed_up(network)
    network.freeze_stem()
    average = AveragedModel(network, multi_avg_fn=update_average, use_buffers=True)
    decoder = [p for name, p in network.named_parameters() if not name.startswith("backbone")]
    groups = [{"params": network.backbone.parameters()}, {"params": decoder}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.03, fused=True)
    parts = {"network": network, "average": average, "optimiser": optimiser}
    step, spent = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        step, spent = saved["step"], saved["spent"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    rows = np.setdiff1d(np.arange(len(photos)), held_out)
    examples, compiled = (
        Examples(photos, teacher, rows, seed=step),
        torch.compile(loss, dynamic=False),
    )
    while spent < 60 * minutes:
        stop, losses = min(spent + CHECKPOINT_SECONDS, 60 * minutes), []
        while spent < stop:
            started, progress = time.monotonic(), spent / (60 * minutes)
            side = SMALL_SIDE if progress < SMALL_SHARE else SIDE
            pace = min(1, (step + 1) / 150) * (0.01 + 0.99 * math.cos(progress * math.pi / 2) ** 2)
            for group, rate in zip(
                optimiser.param_groups, (BACKBONE_RATE, DECODER_RATE), strict=True
            ):
                group["lr"] = rate * pace
            batch = (
                torch.from_numpy(a).to(device).permute(0, 3, 1, 2)
                for a in examples.batch(BATCH, side)
            )
            teaching = torch.tensor(1.5 - 1.2 * progress, device=device)
            value = compiled(network, *batch, teaching, half)
            optimiser.zero_grad()
            value.backward()
            optimiser.step()
            if step % 4 == 0:
                average.update_parameters(network)
            losses.append(value.item())
            step, spent = step + 1, spent + time.monotonic() - started
        state = {name: part.state_dict() for name, part in parts.items()}
        torch.save({**state, "step": step, "spent": spent}, work / ".checkpoint.pt")
        (work / ".checkpoint.pt").replace(checkpoint)
        print(
            f"{spent / 60:.0f} min, {step * BATCH / len(rows):.1f} epochs, {side} px: loss"
            f" {np.mean(losses):.3f}; held out: {validate(average.eval(), photos[held_out], side)}",
            flush=True,
        )
    return average.module.eval()
