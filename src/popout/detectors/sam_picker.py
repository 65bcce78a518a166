"""Picking with Segment Anything: one slow look at the photo, then quick answers."""

from __future__ import annotations

import dataclasses

import cv2
import numpy as np

from popout._types import Floats, Size
from popout.detectors import sam
from popout.detectors.picking import SURE, Prompt
from popout.image.resample import resize
from popout.inference import Model

SIDE = 1024
"""That of the picture that SAM's encoder is given."""
_WHOLE = 0.12
"""What being e times as large adds to the IoU that SAM expects. Tuned on COCO-objects."""
_MOST_POINTS = 5
"""Of a scribble."""


@dataclasses.dataclass(frozen=True, eq=False)
class SamPicker:
    """Answers at ``size`` about a photo that has been ``seen``."""

    seen: sam.Seen
    decoder: Model
    size: Size
    device: str = "cpu"
    threads: int = 1

    def pick(self, prompt: Prompt, previous: Floats | None = None) -> Floats:
        labelled = [
            (point, label)
            for marks, label in ((prompt.include, sam.INCLUDE), (prompt.exclude, sam.EXCLUDE))
            for mark in marks
            for point in _spread(mark)
        ]
        if prompt.box is not None:
            labelled[:0] = zip(prompt.box, (sam.TOP_LEFT, sam.BOTTOM_RIGHT), strict=True)
        points, labels = map(np.array, zip(*labelled, strict=True))
        rough = None if previous is None else cv2.resize(previous, (self.seen.side,) * 2)
        session = self.decoder.session(self.device, self.threads)
        masks, expected = self.seen.masks(session, points, labels, rough)
        chosen = 0
        if len(points) == 1:  # It may mean a part or the whole.
            chosen = (expected + _WHOLE * np.log((masks > 0).mean(axis=(1, 2)) + 1e-5)).argmax()
        return resize(masks[chosen], self.size).clip(-SURE, SURE)


def _spread(points: Floats) -> Floats:
    """A few of a mark's points, evenly along it and short of its ends."""
    along = points[:, np.ptp(points, axis=0).argmax()].argsort(kind="stable")
    count = min(len(points), _MOST_POINTS, 1 + int(30 * np.ptp(points, axis=0).max()))
    return points[along[((np.arange(count) + 0.5) / count * len(points)).astype(int)]]
