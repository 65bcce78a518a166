"""Fitting the network that picks one thing from clicks or a box, and takes corrections."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from augment import recoloured
from fit import rates, started, two_scale_loss
from hardware import pick_device
from loop import train
from model import Network
from prepare import held_out, training_rows
from scenes import Stock
from scenes.solids import cut_out
from scenes.stock import fitted, lay
from torch import Tensor, nn
from torch.nn import functional as F

from popout.detectors.hint_planes import hint_planes

SIDE, _BATCH = 224, 16
_AGAIN = 0.45
"""The odds that an example comes back, with the network's answer and a click on its worst error."""


@dataclasses.dataclass
class Exercise:
    """A view of one thing, with the hints given so far."""

    picture: np.ndarray
    include: np.ndarray
    exclude: np.ndarray
    box: np.ndarray
    previous: np.ndarray

    def correct(self, stock: Stock, answer: np.ndarray) -> None:
        self.previous, truth = answer, self.picture[..., 3] > 127
        if stock.chance(0.85):
            missed, extra = _depth(truth & (answer < 0.5)), _depth(~truth & (answer > 0.5))
            wanted = missed.max() > extra.max()
            _mark(stock, self.include if wanted else self.exclude, missed if wanted else extra)


def _depth(region: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]


def _mark(stock: Stock, marks: np.ndarray, depth: np.ndarray) -> None:
    """A click well inside a region, or sometimes a stroke."""
    if depth.any():
        places = np.argwhere(depth >= depth.max() * stock.pick([1, 0.9, 0.7, 0.3]))[:, ::-1]
        start, stop = stock.pick(places).tolist(), stock.pick(places).tolist()
        line = cv2.line(np.zeros(marks.shape, np.uint8), start, stock.pick([start] * 7 + [stop]), 1)
        marks |= line.view(bool) & (depth > 0)


def _are_several(bits: np.ndarray) -> bool:
    """Whether the pixels of a subject, which have these bits, belong to more than one thing."""
    return (np.unpackbits(bits[:, None], 1).sum(0) > 0.12 * len(bits)).sum() > 1


def _thing(stock: Stock, instances: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """A photo with the mask of one thing, which another may partly hide."""
    if len(labelled) and stock.chance(0.62):
        row = stock.pick(labelled)
        picture, bits = np.array(stock.photos[row]), instances[row]
        picture[..., 3] = 255 * (bits >> stock.random.integers(int(bits.max()).bit_length()) & 1)
        return picture
    picture = np.array(stock.photos[row := stock.pick(stock.rows)])
    if _are_several(instances[row, ::4, ::4][picture[::4, ::4, 3] > 127]):
        return _thing(stock, instances, labelled)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((picture[..., 3] > 127).view(np.uint8))
    if len(stats) > 2 and np.sort(stats[1:, 4])[-2] > 0.3 * stats[1:, 4].max():
        chosen = stock.pick(1 + np.flatnonzero(stats[1:, 4] > 0.3 * stats[1:, 4].max()))
        picture[..., 3] *= cv2.dilate((pieces == chosen).view(np.uint8), np.ones((3, 3)))
    if stock.chance(0.35):
        own = cv2.cvtColor(picture[:, ::-1], cv2.COLOR_RGBA2mRGBA)
        twin = stock.chance(0.5)  # A crowd of like things is the hard case.
        other = fitted(
            own if twin else cut_out(stock), stock.between(*(250, 352) if twin else (90, 250))
        )
        layer = np.zeros_like(picture)
        lay(other, layer, *(len(layer) - len(other)) / 2 + stock.random.normal(0, 80, 2))
        hidden = cv2.multiply(picture[..., 3], layer[..., 3], scale=1 / 255)
        if stock.chance(0.5) and hidden.sum() < 0.4 * picture[..., 3].sum():
            picture[..., 3] -= hidden
        else:
            layer = cv2.multiply(layer, cv2.merge([255 - picture[..., 3]] * 4), scale=1 / 255)
        lay(layer, picture[..., :3], 0, 0)
    return picture


def _exercise(stock: Stock, instances: np.ndarray, labelled: np.ndarray) -> Exercise:
    picture = _thing(stock, instances, labelled)
    left, top, width, height = cv2.boundingRect((picture[..., 3] > 127).view(np.uint8))
    if min(width, height) < 10:
        return _exercise(stock, instances, labelled)
    boxed = stock.chance(0.36)
    room = (
        stock.between(0.08, 0.3)
        if boxed
        else stock.pick([stock.spread(0.15, 0.6), stock.spread(1, 9)])
    )
    pad = room * (np.array([width, height] * 2) + np.sqrt(width * height)) / 2
    pad *= stock.random.uniform(0.6, 1.4, 4) * (-1, -1, 1, 1)
    left, top, right, bottom = (
        np.add(pad, (left, top, left + width, top + height)).astype(int).clip(0)
    )
    picture = cv2.resize(
        picture[top:bottom, left:right], (SIDE, SIDE), None, 0, 0, cv2.INTER_LINEAR
    )
    picture = cv2.flip(picture, 1) if stock.chance(0.5) else picture
    picture[..., :3] = recoloured(stock, picture[..., :3])
    truth = picture[..., 3] > 127
    include, exclude, box = np.zeros((3, SIDE, SIDE), bool)
    if boxed:
        left, top, width, height = cv2.boundingRect(truth.view(np.uint8))
        slip = stock.random.normal(0.5, 1, 4) * stock.pick([0.005, 0.02, 0.05]) * (-1, -1, 1, 1)
        corners = slip * ([width, height] * 2) + (left, top, left + width, top + height)
        left, top, right, bottom = np.rint(corners).astype(int).clip(0)
        box[top:bottom, left:right] = True
    else:
        _mark(stock, include, _depth(truth))
    return Exercise(picture, include, exclude, box, np.zeros(truth.shape, np.float32))


def _arrays(exercises: list[Exercise]) -> list[np.ndarray]:
    planes = [hint_planes(e.include, e.exclude, e.box, e.previous) for e in exercises]
    return [np.stack([e.picture for e in exercises]), np.stack(planes)]


def _answers(logits: Tensor) -> np.ndarray:
    large = F.interpolate(logits.float(), (SIDE, SIDE), mode="bilinear")
    return large.sigmoid()[:, 0].cpu().numpy()


def fit_picker(
    photos: np.ndarray, instances: np.ndarray, start: Path, work: Path, minutes: float
) -> nn.Module:
    """Train from the saliency network in ``start``."""
    labelled = np.flatnonzero([plane[::4, ::4].any() for plane in instances])
    spare, labelled = labelled[::20], np.delete(labelled, np.s_[::20])
    latest = torch.zeros(_BATCH, 1, SIDE // 4, SIDE // 4, device=pick_device())

    def loss(network: Network, pictures: Tensor, hints: Tensor) -> Tensor:
        fine, coarse, _ = network(pictures[:, :3].float(), hints)
        latest.copy_(fine.detach())
        return two_scale_loss(fine, coarse, pictures[:, 3:].float() / 255)

    def batches(seed: int) -> Iterator[list[np.ndarray]]:
        stock, waiting = Stock(photos, training_rows(len(photos))), []
        stock.random = np.random.default_rng(seed)
        while True:
            due = max(0, len(waiting) - 200)
            batch, waiting = waiting[:due], waiting[due:]
            batch += [_exercise(stock, instances, labelled) for _ in range(_BATCH - due)]
            yield _arrays(batch)
            for exercise, answer in zip(batch, _answers(latest), strict=True):
                if stock.chance(_AGAIN):
                    exercise.correct(stock, answer)
                    waiting.append(exercise)

    def report(network: nn.Module) -> str:
        stock, overlaps = Stock(photos, held_out(len(photos))), []
        exercises = [_exercise(stock, instances, spare) for _ in range(96)]
        for _ in range(3):
            pictures, hints = (torch.tensor(a).permute(0, 3, 1, 2) for a in _arrays(exercises))
            rgb, truth = pictures[:, :3].float(), pictures[:, 3].numpy() > 127
            answers = _answers(network(rgb.to(pick_device()), hints.to(pick_device()))[0])
            shared, union = truth & (answers > 0.5), truth | (answers > 0.5)
            overlaps.append(f"{np.mean(shared.sum((1, 2)) / union.sum((1, 2)).clip(1)):.3f}")
            for exercise, answer in zip(exercises, answers, strict=True):
                exercise.correct(stock, answer)
        return f"held out: IoU {', then '.join(overlaps)}"

    network = started(start, photos, planes=4)
    groups = rates(network, 5e-4, 1.5e-3)
    return train(network, groups, loss, batches, report, work / "picker.pt", minutes)
