"""Picking with Segment Anything: one slow look at the photo, then quick answers."""

from __future__ import annotations

import dataclasses

import cv2
import numpy as np

from popout._types import Floats, Size
from popout.detectors import sam
from popout.detectors.picking import SURE, Picker, Prompt
from popout.image.resample import resize
from popout.image.shapes import overlap
from popout.inference import Model

SIDE = 1024
"""That of the picture that SAM's encoder is given."""
# These were tuned on COCO-objects.
_WHOLE = 0.12
"""What being e times as large adds to the IoU that SAM expects of a click's mask."""
_CLICK_AGREEMENT, _BOX_AGREEMENT = 0.2, 1.0
"""What a mask's overlap with the guide's answer adds to that."""
_TIE = 0.1
"""A box's masks are averaged. One whose merit is this much lower counts for 1/e as much."""
_GUIDE = 0.4
"""The guide's share in the logits of a boxed thing."""
_BENEFIT = 0.5
"""What is added to them: a doubtful part in a box is more often wanted than not."""
_MOST_POINTS = 5
"""Of a scribble."""


@dataclasses.dataclass(frozen=True, eq=False)
class SamPicker:
    """Answers at ``size`` about a photo that has been ``seen``.

    SAM takes a loose box for one around the background, and often rates a part above the whole.
    The ``guide`` draws worse outlines but errs less in these ways, so it has a say in both.
    """

    seen: sam.Seen
    decoder: Model
    guide: Picker
    size: Size
    device: str = "cpu"
    threads: int = 1

    def pick(self, prompt: Prompt, previous: Floats | None = None) -> Floats:
        if prompt.box is not None:
            return self._boxed(prompt, previous)
        masks, merits = self._masks(prompt, previous)
        if len(_labelled(prompt)) > 1:
            return self._sized(masks[0])
        merits = merits + _WHOLE * np.log((masks > 0).mean(axis=(1, 2)) + 1e-5)
        merits += _CLICK_AGREEMENT * _agreement(masks, self.guide.pick(prompt))
        return self._sized(masks[merits.argmax()])

    def _boxed(self, prompt: Prompt, previous: Floats | None) -> Floats:
        guess = self.guide.pick(prompt, previous)
        if previous is not None:
            guess = (np.maximum if prompt.adds else np.minimum)(previous, guess)
        masks, merits = self._masks(prompt, previous)
        weights = np.exp((merits + _BOX_AGREEMENT * _agreement(masks, guess)) / _TIE)
        mean = np.average(masks.clip(-SURE, SURE), 0, weights.astype(np.float32))
        return (1 - _GUIDE) * self._sized(mean) + _GUIDE * guess + _BENEFIT

    def _masks(self, prompt: Prompt, previous: Floats | None) -> tuple[Floats, Floats]:
        points, labels = map(np.array, zip(*_labelled(prompt), strict=True))
        rough = None if previous is None else cv2.resize(previous, (self.seen.side,) * 2)
        session = self.decoder.session(self.device, self.threads)
        return self.seen.masks(session, points, labels, rough)

    def _sized(self, mask: Floats) -> Floats:
        return resize(mask, self.size).clip(-SURE, SURE)


def _agreement(masks: Floats, guess: Floats) -> Floats:
    inside = cv2.resize(guess, masks.shape[1:]) > 0
    return np.array([overlap(mask > 0, inside) for mask in masks])


def _labelled(prompt: Prompt) -> list[tuple[Floats, int]]:
    """A prompt as SAM's points, each with what it means."""
    labelled = [
        (point, label)
        for marks, label in ((prompt.include, sam.INCLUDE), (prompt.exclude, sam.EXCLUDE))
        for mark in marks
        for point in _spread(mark)
    ]
    if prompt.box is not None:
        labelled[:0] = zip(prompt.box, (sam.TOP_LEFT, sam.BOTTOM_RIGHT), strict=True)
    return labelled


def _spread(points: Floats) -> Floats:
    """A few of a mark's points, evenly along it and short of its ends."""
    along = points[:, np.ptp(points, axis=0).argmax()].argsort(kind="stable")
    count = min(len(points), _MOST_POINTS, 1 + int(30 * np.ptp(points, axis=0).max()))
    return points[along[((np.arange(count) + 0.5) / count * len(points)).astype(int)]]
