"""The second opinion of ``guided``: a compact DINOv2-S, which knows things better than edges."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from popout._types import Floats, Pixels
from popout.detectors.network import planes
from popout.detectors.ranked_prior import sigmoid
from popout.image.resample import resize, size_of
from popout.inference import Model

_MODEL = Model.at(Path(__file__).parent / "models" / "chooser.onnx")
_LONGEST = 2.6
"""It sees a square, and makes little of a picture that is longer than this for its height."""
_SIZE = (72, 72)
"""Doubt is measured at this size, at which an outline's own softness is one pixel."""


def doubt(logits: Floats) -> float:
    """The area that a map expects to have wrong away from its outline, against its subject's."""
    logits = resize(logits, _SIZE)
    chances, inside = sigmoid(logits), (logits > 0).view(np.uint8)
    away = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    return float(np.minimum(chances, 1 - chances).sum(where=away) / max(1, chances.sum()))


def suits(rgb: Pixels) -> bool:
    """Whether the picture has a shape that it can judge."""
    return max(size_of(rgb)) <= _LONGEST * min(size_of(rgb))


def opinion(rgb: Pixels, device: str, threads: int) -> Floats:
    """Its logits for the picture, as a square."""
    session = _MODEL.session(device, threads)
    side = int(session.metadata["side"])
    found = session.run({"image": planes(rgb, (side, side))}, ["logits"])
    return found["logits"][0, 0]
