"""Picking with Popout's own small network, which looks more closely as it finds the thing."""

from __future__ import annotations

import dataclasses

import numpy as np

from popout._types import Bools, Box, Floats, Pixels, Size
from popout.detectors.hint_planes import hint_planes
from popout.detectors.network import planes
from popout.detectors.picking import SURE, Prompt, box_of, corners_of, dotted
from popout.detectors.ranked_prior import sigmoid
from popout.image.resample import resize, size_of
from popout.image.shapes import grown, joined_to
from popout.inference import Model

AREA = 800_000
"""The most pixels of a photo that its views are taken from."""
_MODEL = Model.shipped("popout.detectors", "models/picker.onnx")
_SIDE = 224
"""That of a view, as in training."""
_BOX_ROOM, _CLICK_ROOM = 0.18, 0.35
"""Around a box in a view, and around an answer that may be only a part, by their size."""
_MOST_ZOOMS = 3
_GAP = 3
"""Half the widest gap within one thing, in pixels of the detection."""
_LEAST_ROOM = 4
"""In pixels of the detection."""


@dataclasses.dataclass(frozen=True, eq=False)
class NetworkPicker:
    """Picks in ``rgb``, which may have more pixels than the answers' ``size``."""

    rgb: Pixels
    size: Size
    device: str = "cpu"
    threads: int = 1

    def pick(self, prompt: Prompt, previous: Floats | None = None) -> Floats:
        if prompt.box is not None or previous is not None:
            return self._look(self._view(prompt, previous), prompt, previous, both_ways=True)
        marked = dotted(prompt.include, self.size)
        found = _without_strays(self._look(Box(0, 0, *self.size), prompt, None), marked)
        for zoom in range(_MOST_ZOOMS):
            view = self._view(prompt, found)
            found = _without_strays(self._look(view, prompt, None, both_ways=zoom == 1), marked)
            if zoom and not _is_cut_off(found > 0, view):
                break
        return found

    def _view(self, prompt: Prompt, found: Floats | None) -> Box:
        """A box with room around the thing, as in training."""
        places = prompt.extent()
        if found is not None and found.max() > 0:
            places = np.vstack([places, corners_of(found > 0)])
        elif prompt.box is None:
            places = np.vstack([places - 0.1, places + 0.1])
        corners = np.array([places.min(axis=0), places.max(axis=0)])
        sides = (corners[1] - corners[0]) * self.size
        share = _CLICK_ROOM if prompt.box is None else _BOX_ROOM
        room = np.maximum(share * (sides + np.sqrt(sides.prod())) / 2, _LEAST_ROOM) / self.size
        return box_of(corners + np.array([-room, room]), self.size)

    def _look(
        self, view: Box, prompt: Prompt, previous: Floats | None, both_ways: bool = False
    ) -> Floats:
        corners, square = np.reshape(view, (2, 2)) / self.size, (_SIDE, _SIDE)

        def in_view(points: Floats) -> Floats:
            return (points - corners[0]) / (corners[1] - corners[0])

        boxed, before = np.zeros(square, bool), np.zeros(square, np.float32)
        if prompt.box is not None:
            boxed[box_of(in_view(prompt.box), square).window] = True
        if previous is not None:
            before = sigmoid(resize(previous[view.window], square))
        include, exclude = (dotted(tuple(map(in_view, marks)), square) for marks in prompt[:2])
        inputs = {
            "image": planes(self.rgb[box_of(corners, size_of(self.rgb)).window], square),
            "hints": hint_planes(include, exclude, boxed, before).transpose(2, 0, 1)[None],
        }
        session = _MODEL.session(self.device, self.threads)
        logits = session.run(inputs, ["logits"])["logits"][0, 0]
        if both_ways:
            mirrored = {name: values[..., ::-1] for name, values in inputs.items()}
            logits = (logits + session.run(mirrored, ["logits"])["logits"][0, 0, :, ::-1]) / 2
        found = np.full(self.size[::-1], -SURE, np.float32)
        found[view.window] = resize(logits, view.size).clip(-SURE, SURE)
        return found


def _without_strays(logits: Floats, marked: Bools) -> Floats:
    """``logits`` without the pieces that lie apart from the marked one."""
    near = grown(logits > 0, _GAP)
    own = joined_to(near, marked)
    return np.where(near & ~own, np.float32(-SURE), logits) if own.any() else logits


def _is_cut_off(found: Bools, view: Box) -> bool:
    """Whether a thing runs up to an edge of the view that is no edge of the picture."""
    beyond = np.ones_like(found)
    beyond[view.window] = False
    return bool((found & grown(beyond, 2)).any())
