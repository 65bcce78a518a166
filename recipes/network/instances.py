"""Model-labelled masks of single things in the training photos, whether they stand out or not."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
import torch
from foundation import normalise
from hardware import pick_device, prefers_bfloat16
from sam import Decoder, Encoder, load_sam
from torch import Tensor
from torch.nn import functional as F
from transformers import DetrForObjectDetection

DETECTOR = "facebook/detr-resnet-50"
_SIDE, _CLICKS, _MOST = 416, 14, 8
_SURE, _SMALLEST = 0.85, 0.04
"""A box counts from this score, and with sides of this share of the photo's."""


def cached_instances(photos: np.ndarray, rows: np.ndarray, work: Path, count: int) -> np.ndarray:
    """Return uint8 like the photos' masks, with one bit for each thing that SAM 2.1 drew.

    It is given DETR's boxes in those of ``rows`` where that finds several things. For things that
    DETR does not know, it is given random clicks in ``count`` cluttered ones.
    """
    path = work / "instances.npy"
    if not path.exists():
        partial, labeller = work / ".instances.npy", Labeller()
        found = np.lib.format.open_memmap(partial, "w+", np.uint8, photos.shape[:3])
        clutter = [_built_up(photos[row]) for row in rows]
        for row in rows[np.argsort(clutter)[::-1][: 2 * count : 2]]:
            found[row] = labeller.clicked(np.array(photos[row]))
        for row in rows:
            if (bits := labeller.boxed(np.array(photos[row]))) is not None:
                found[row] = bits
        found.flush()
        partial.replace(path)
    return np.load(path, mmap_mode="r")


class Labeller:
    """Finds the things in a square photo, as bits."""

    def __init__(self) -> None:
        self._device, self._random = pick_device(), np.random.default_rng(0)
        self._type = torch.bfloat16 if prefers_bfloat16() else torch.float32
        self._detector = DetrForObjectDetection.from_pretrained(DETECTOR).eval()
        self._detector.to(self._device, self._type, memory_format=torch.channels_last)
        sam = load_sam().to(self._device)
        self._encoder, self._decoder = Encoder(sam), Decoder(sam)

    @torch.inference_mode()
    def boxed(self, photo: np.ndarray) -> np.ndarray | None:
        """The largest things that DETR finds, if there are several."""
        found = self._detector(normalise(self._tensor(photo, len(photo))).to(self._type))
        scores, boxes = found.logits[0].float().softmax(1)[:, :-1], found.pred_boxes[0].float()
        boxes = boxes[(scores.amax(1) > _SURE) & (boxes[:, 2:].amin(1) > _SMALLEST)].cpu()
        if len(boxes) < 2:
            return None
        centres, sides = boxes[boxes[:, 2:].prod(1).argsort(descending=True)[:_MOST]].split(2, 1)
        corners = torch.stack([centres - sides / 2, centres + sides / 2], 1)
        logits, expected = self._masks(photo, corners, [2, 3])
        return _bits(_distinct(logits[expected[:, 0] > 0.6, 0], of_either=False), photo)

    @torch.inference_mode()
    def clicked(self, photo: np.ndarray) -> np.ndarray:
        """The things under random clicks near outlines."""
        odds = cv2.blur(_outlines(photo), (21, 21)).ravel().astype(float) + 1e-3
        y, x = np.divmod(self._random.choice(len(odds), _CLICKS, p=odds / odds.sum()), len(photo))
        points = torch.tensor(np.c_[x, y] / len(photo)).float()[:, None]
        return _bits(_distinct(_firm(*self._masks(photo, points, [1])), of_either=True), photo)

    def _tensor(self, photo: np.ndarray, side: int) -> Tensor:
        rgb = torch.tensor(cv2.resize(photo[..., :3], (side, side)))
        return rgb[None].permute(0, 3, 1, 2).float().to(self._device)

    def _masks(self, photo: np.ndarray, points: Tensor, labels: list[int]) -> tuple[Tensor, Tensor]:
        unused = torch.zeros(1, 1, _SIDE // 4, _SIDE // 4), torch.zeros(1)
        prompts = F.pad(points, (0, 0, 0, 1)), torch.tensor([[*labels, -1]] * len(points)), *unused
        with torch.autocast(self._device.type, torch.bfloat16, enabled=prefers_bfloat16()):
            seen = self._encoder(self._tensor(photo, _SIDE))
            logits, expected = self._decoder(*seen, *(t.to(self._device) for t in prompts))
        return logits.float().cpu(), expected.float().cpu()


def _bits(things: list[Tensor], photo: np.ndarray) -> np.ndarray:
    bits = np.zeros(photo.shape[:2], np.uint8)
    for bit, logits in enumerate(things[:_MOST]):
        bits |= (cv2.resize(logits.numpy(), bits.shape) > 0).view(np.uint8) << bit
    return bits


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


def _firm(logits: Tensor, expected: Tensor) -> Tensor:
    """Those of some clicks' masks that are firm, and no scenery."""
    logits, expected = logits[:, 1:].flatten(0, 1), expected[:, 1:].flatten()
    inside = logits > 0
    area = inside.float().mean((1, 2))
    firm = (logits > 1).sum((1, 2)) / (logits > -1).sum((1, 2)).clamp(min=1)
    border = torch.cat([inside[:, 1], inside[:, -2], inside[:, :, 1], inside[:, :, -2]], 1)
    good = (expected > 0.6) & (firm > 0.8) & (area > 0.003) & (area < 0.45)
    good &= border.float().mean(1) < 0.22
    return logits[good]


def _distinct(logits: Tensor, of_either: bool) -> list[Tensor]:
    """The masks, less each that shares half of a larger one or, if ``of_either``, of itself."""
    kept: list[Tensor] = []
    for mask in sorted(logits, key=lambda mask: -int((mask > 0).sum())):
        sizes = ((((mask if of_either else other) > 0).sum(), other) for other in kept)
        if all(((mask > 0) & (other > 0)).sum() < 0.5 * size for size, other in sizes):
            kept.append(mask)
    return kept
