"""Model-labelled masks of single things in the training photos, whether they stand out or not."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
import torch
from hardware import pick_device, prefers_bfloat16
from sam import Decoder, Encoder, load_sam
from torch.nn import functional as F

_SIDE, _CLICKS, _MOST = 448, 14, 8


@torch.inference_mode()
def cached_instances(photos: np.ndarray, rows: np.ndarray, work: Path, count: int) -> np.ndarray:
    """Return uint8 like the photos' masks, with one bit for each thing that SAM 2.1 found.

    Only the ``count`` most cluttered of ``rows`` are labelled.
    """
    path = work / "instances.npy"
    if not path.exists():
        partial, device = work / ".instances.npy", pick_device()
        found = np.lib.format.open_memmap(partial, "w+", np.uint8, photos.shape[:3])
        sam, random = load_sam().to(device), np.random.default_rng(0)
        encoder, decoder = Encoder(sam), Decoder(sam)
        clutter = [_built_up(photos[row]) for row in rows]
        for row in rows[np.argsort(clutter)[::-1][: 2 * count : 2]]:
            photo = np.array(photos[row])
            odds = cv2.blur(_outlines(photo), (21, 21)).ravel().astype(float) + 1e-3
            y, x = np.divmod(random.choice(len(odds), _CLICKS, p=odds / odds.sum()), len(photo))
            points = torch.tensor(np.c_[x, y] / len(photo)).float()[:, None].repeat(1, 2, 1)
            labels = torch.tensor([[1, -1]] * _CLICKS)
            rgb = torch.tensor(cv2.resize(photo[..., :3], (_SIDE, _SIDE))).permute(2, 0, 1)[None]
            unused = torch.zeros(1, 1, _SIDE // 4, _SIDE // 4), torch.zeros(1)
            with torch.autocast(device.type, torch.bfloat16, enabled=prefers_bfloat16()):
                prompts = (t.to(device) for t in (points, labels, *unused))
                logits, expected = decoder(*encoder(rgb.float().to(device)), *prompts)
            for bit, mask in enumerate(_things(logits.float().cpu(), expected.float().cpu())):
                large = F.interpolate(mask[None, None], photo.shape[:2], mode="bilinear")[0, 0]
                found[row] |= (large > 0).numpy().view(np.uint8) << bit
        found.flush()
        partial.replace(path)
    return np.load(path, mmap_mode="r")


def _built_up(photo: np.ndarray) -> int:
    """How many straight edges the background has: rooms and streets hold things, foliage few."""
    small = cv2.resize(photo, None, fx=0.5, fy=0.5)
    edges = cv2.Canny(cv2.cvtColor(small, cv2.COLOR_RGBA2GRAY), 60, 150) & ~small[..., 3]
    across, down = (
        cv2.countNonZero(cv2.erode(edges[12:-12, 12:-12], np.ones(line)))
        for line in ((1, 9), (9, 1))
    )
    return across * down


def _outlines(photo: np.ndarray) -> np.ndarray:
    smooth = cv2.medianBlur(np.ascontiguousarray(photo[..., :3]), 5)
    return cv2.Canny(smooth, 80, 200).astype(np.float32)


def _things(logits: torch.Tensor, expected: torch.Tensor) -> list[torch.Tensor]:
    """Firm masks that are neither scenery nor a part of another."""
    logits, expected = logits[:, 1:].flatten(0, 1), expected[:, 1:].flatten()
    inside = logits > 0
    area = inside.float().mean((1, 2))
    firm = (logits > 1).sum((1, 2)) / (logits > -1).sum((1, 2)).clamp(min=1)
    border = torch.cat([inside[:, 1], inside[:, -2], inside[:, :, 1], inside[:, :, -2]], 1)
    good = (expected > 0.6) & (firm > 0.8) & (area > 0.003) & (area < 0.45)
    good &= border.float().mean(1) < 0.22
    kept: list[int] = []
    for n in area.argsort(descending=True).tolist():
        if good[n] and all((inside[n] & inside[k]).sum() < 0.5 * inside[n].sum() for k in kept):
            kept.append(n)
    return [logits[n] for n in kept[:_MOST]]
