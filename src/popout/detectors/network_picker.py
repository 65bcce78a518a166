"""Picking with Popout's own small network, which looks more closely as it finds the thing."""

from __future__ import annotations

import dataclasses

import numpy as np

from popout._types import Bools, Box, Floats, Pixels, Size
from popout.detectors.hint_planes import hint_planes
from popout.detectors.network import planes
from popout.detectors.picking import SURE, Prompt, box_of, corners_around, corners_of, dotted
from popout.detectors.ranked_prior import sigmoid
from popout.image.resample import resize, size_of
from popout.image.shapes import depth, distance_from, grown, joined_to
from popout.inference import Model

AREA = 800_000
"""The most pixels of a photo that its views are taken from."""
_MODEL = Model.shipped("popout.detectors", "models/picker.onnx")
_SIDE = 224
"""That of a view, as in training."""
_BOX_ROOM, _CLICK_ROOM = 0.18, 0.35
"""Around a box in a view, and around an answer that may be only a part, by their size."""
_MOST_ZOOMS = 2
_DEEP = 0.5
"""An exclusion this far in, against the answer's greatest depth, is of more than a part."""
_OWN = 0.6
"""How much of the way to such an exclusion the thing is first taken to reach."""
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
        if previous is not None:
            return (self._widened if prompt.adds else self._narrowed)(prompt, previous)
        if prompt.box is not None:
            return self._both_ways(self._view(prompt), prompt)
        if prompt.near is not None:
            return self._clicked(self._view(prompt, prompt.near), prompt)
        return self._settled(prompt, self._clicked(Box(0, 0, *self.size), prompt))

    def _settled(self, prompt: Prompt, found: Floats) -> Floats:
        """Look at an answer to clicks in a view that fits it, and again if it runs out of that."""
        for zoom in range(_MOST_ZOOMS):
            view = self._view(prompt, found > 0)
            found = self._clicked(view, prompt, mirrored=zoom == 0)
            if not _is_cut_off(found > 0, view):
                break
        return found

    def _widened(self, prompt: Prompt, previous: Floats) -> Floats:
        """People click amid what is missing, so that reaches about as far again. Box it all."""
        inside, mark = previous > 0, dotted(prompt.include[-1:], self.size)
        missing = distance_from(mark) <= 0.9 * distance_from(inside)[mark].min()
        box = corners_around(corners_of(inside | missing), prompt.extent())
        view = self._view(prompt := prompt._replace(box=box))
        return (self._look(view, prompt) + self._look(view, prompt, previous, mirrored=True)) / 2

    def _narrowed(self, prompt: Prompt, previous: Floats) -> Floats:
        """Trim a part; or, if the heart of a click's answer is wrong, find a smaller thing.

        Shown its own answer, the network would only make a hole in it there.
        """
        inside = previous > 0
        marked, inward = dotted(prompt.include, self.size) & inside, depth(inside)
        deep = inward[dotted(prompt.exclude[-1:], self.size)].max() > _DEEP * inward.max()
        if prompt.box is not None or not (deep and marked.any()):
            return self._both_ways(self._view(prompt, inside), prompt, previous)
        own, other = distance_from(marked), distance_from(dotted(prompt.exclude, self.size))
        near = inside & (own <= np.minimum(other, _OWN * other[marked].min()))
        return self._settled(prompt, self._clicked(self._view(prompt, near), prompt))

    def _view(self, prompt: Prompt, found: Bools | None = None) -> Box:
        """A box with room around the thing, as in training."""
        places = prompt.extent()
        if found is not None and found.any():
            corners = corners_around(places, corners_of(found))
        else:
            unknown = 0.1 if prompt.box is None else 0
            corners = corners_around(places - unknown, places + unknown)
        sides = (corners[1] - corners[0]) * self.size
        share = _CLICK_ROOM if prompt.box is None else _BOX_ROOM
        room = np.maximum(share * (sides + np.sqrt(sides.prod())) / 2, _LEAST_ROOM) / self.size
        return box_of(corners + np.array([-room, room]), self.size)

    def _clicked(self, view: Box, prompt: Prompt, mirrored: bool = False) -> Floats:
        """A look, without the pieces that lie apart from the marked ones."""
        logits = self._look(view, prompt, mirrored=mirrored)
        part, marked = logits[view.window], dotted(prompt.include, self.size)[view.window]
        near = grown(part > 0, _GAP)
        if (own := joined_to(near, marked)).any():
            np.minimum(-np.abs(part), -1, out=part, where=near & ~own)
        return logits

    def _both_ways(self, view: Box, prompt: Prompt, previous: Floats | None = None) -> Floats:
        plain, mirrored = (self._look(view, prompt, previous, way) for way in (False, True))
        return (plain + mirrored) / 2

    def _look(
        self, view: Box, prompt: Prompt, previous: Floats | None = None, mirrored: bool = False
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
        way = np.s_[..., :: -1 if mirrored else 1]
        inputs = {name: values[way] for name, values in inputs.items()}
        logits = _MODEL.session(self.device, self.threads).run(inputs)["logits"][0, 0][way]
        found = np.full(self.size[::-1], -SURE, np.float32)
        found[view.window] = resize(logits, view.size).clip(-SURE, SURE)
        return found


def _is_cut_off(found: Bools, view: Box) -> bool:
    """Whether a thing runs up to an edge of the view that is no edge of the picture."""
    beyond = np.ones_like(found)
    beyond[view.window] = False
    return bool((found & grown(beyond, 2)).any())
