"""The second opinion of ``guided``: a head on DINOv2-S, rounded coarsely enough to ship."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from compact import Compact
from export import packed, traced
from fit import SPARE_SCENES, sample_of
from foundation import Features, principal_axes
from head import Head, Whole, fit_head
from prepare import cached_close_ups, held_out, training_rows
from torch.nn import functional as F

from popout.detectors.network import planes
from popout.inference import Model

_GRID, _CHANNELS, _WIDTH = 16, 384, 160
_SIDE = 14 * _GRID
_FINENESS = 2.5
"""Levels to a standard deviation of the weights, which then zip to about 4 bits each."""
_INPUTS = {"image": torch.zeros(1, 3, _SIDE, _SIDE)}


def chooser_file(photos: np.ndarray, scenes: np.ndarray, work: Path, minutes: float) -> bytes:
    """Train the head on the rounded backbone's own features, and return both as one file."""
    backbone, axes = _backbone(photos, work), work / "compact-axes.pt"
    session = Model.of(traced(backbone, _INPUTS, ["tokens"], {}).SerializeToString()).session()

    def tokens_of(picture: np.ndarray) -> np.ndarray:
        return session.run({"image": planes(picture[..., :3].copy(), (_SIDE, _SIDE))})["tokens"][0]

    if not axes.exists():
        some = (p for pictures in (photos, scenes) for p in pictures[:: 1 + len(photos) // 400])
        sample = np.concatenate([tokens_of(picture)[::3] for picture in some])
        torch.save(principal_axes(torch.tensor(sample), _CHANNELS), axes)
    mean, reduce = (part.numpy() for part in torch.load(axes))
    rows = training_rows(len(photos))
    sources = [
        (pictures, _features(pictures, work, name, lambda p: (tokens_of(p) - mean) @ reduce), used)
        for name, pictures, used in [
            ("photos", photos, rows),
            ("close-ups", cached_close_ups(photos, work), rows),
            ("scenes", scenes, np.arange(SPARE_SCENES, len(scenes))),
        ]
    ]
    torch.manual_seed(0)
    spare = photos, sources[0][1], held_out(len(photos))[::2]
    head = fit_head(Head(_CHANNELS, _WIDTH), sources, spare, work / "chooser.pt", minutes)
    whole = Whole(backbone, axes, head, _GRID)
    return packed(traced(whole, _INPUTS, ["logits", "features"], {}), bits=8, side=_SIDE)


@torch.no_grad()
def _backbone(photos: np.ndarray, work: Path) -> Compact:
    """Rounded once for a work folder, since the cached features depend on it."""
    path = work / "compact.pt"
    if not path.exists():
        backbone = Compact(_FINENESS)
        backbone(F.interpolate(sample_of(photos), (_SIDE, _SIDE), mode="area"))
        torch.save(backbone, path)
    return torch.load(path, weights_only=False)


def _features(
    pictures: np.ndarray, work: Path, name: str, reduced: Callable[[np.ndarray], np.ndarray]
) -> Features:
    features = Features(work, f"compact-{name}", len(pictures), _GRID, _CHANNELS)
    for row in np.flatnonzero(features.grids == 0):
        features.tokens[row], features.grids[row] = reduced(pictures[row]), _GRID
    return features
