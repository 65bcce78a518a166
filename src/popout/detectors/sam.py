"""Segment Anything 2.1: the mask of whatever some points or a box stand for."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Floats, Ints, Pixels
from popout.detectors.network import Tensors, planes
from popout.inference import Session

EXCLUDE, INCLUDE, TOP_LEFT, BOTTOM_RIGHT = range(4)
"""What a point of a prompt can mean."""
_PADDING = -1
_MOST_PIECES, _LEAST_SHARE = 4, 0.05
"""How many separate pieces of a map are outlined, and how small against the largest they may be."""


class Seen(NamedTuple):
    """A picture as SAM's encoder saw it. Any number of prompts can then be answered quickly."""

    features: Tensors

    @classmethod
    def of(cls, rgb: Pixels, encoder: Session, side: int) -> Seen:
        """Squash ``rgb`` to a square whose ``side`` is a multiple of 32, and encode it."""
        return cls(encoder.run({"image": planes(rgb, (side, side))}))

    @property
    def side(self) -> int:
        """That of the masks."""
        return self.features["fine"].shape[-1]

    def masks(
        self, decoder: Session, points: Floats, labels: Ints, rough: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Return four masks' logits, and the IoU that SAM expects of each.

        ``points`` is (N, 2), x and y in 0..1. ``rough`` is an earlier answer's logits. The first
        mask is for a prompt that leaves no doubt; the others are for one that may mean a part.
        """
        prompt = {
            "points": np.vstack([points, [0, 0]])[None],
            "labels": np.append(labels, _PADDING)[None],
            "mask": (np.zeros((self.side,) * 2) if rough is None else rough)[None, None],
            "has_mask": np.array([rough is not None]),
        }
        found = decoder.run(self.features | prompt)
        return found["logits"][0], found["expected"][0]

    def outline(self, decoder: Session, logits: Floats) -> Floats:
        """SAM's logits for the things that a map shows: for each piece, its mask most like it."""
        rough = cv2.resize(logits, (self.side,) * 2, interpolation=cv2.INTER_AREA).clip(-10, 10)
        _, pieces, stats, _ = cv2.connectedComponentsWithStats((rough > 0).view(np.uint8))
        areas, found = stats[1:, cv2.CC_STAT_AREA], np.full_like(rough, -10)
        for piece in 1 + np.argsort(-areas)[:_MOST_PIECES]:
            left, top, width, height, area = stats[piece]
            if area < _LEAST_SHARE * areas.max():
                break
            own = pieces == piece
            corners = np.array([[left, top], [left + width, top + height]]) / self.side
            alone = np.where(own | (pieces == 0), rough, -10)
            masks, _ = self.masks(decoder, corners, np.array([TOP_LEFT, BOTTOM_RIGHT]), alone)
            overlaps = ((masks > 0) & own).sum(axis=(1, 2)) / ((masks > 0) | own).sum(axis=(1, 2))
            np.maximum(found, masks[overlaps.argmax()], out=found)
        return found
