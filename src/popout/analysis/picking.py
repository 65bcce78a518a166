"""From a photo and its method to a picker, and from marks to what that is asked."""

from __future__ import annotations

import dataclasses

import numpy as np

from popout._threads import lazy
from popout._types import Box, Floats, Pixels, Size
from popout.analysis import marks
from popout.analysis.hints import Hint
from popout.analysis.rows import boxes_in_row, stands_in_row
from popout.analysis.steering import Query, places_of
from popout.analysis.working import WorkingCopy, working_copy
from popout.detectors import Detection, Detector
from popout.detectors.faces import SURE, find_faces
from popout.detectors.picking import Picker, Prompt, box_of, corners_of, dotted, pixels_at
from popout.image.read import Source
from popout.image.resample import size_of
from popout.image.shapes import joined_to

_WIDER = 1.3
"""An answer that is this many times as wide as one thing of a row holds more than one."""
_FRAME = 0.03
"""A point on a frame this narrow, against the picture within, means the picture beside it."""


@dataclasses.dataclass(frozen=True, eq=False)
class PhotoPicker:
    """The method's own picker, or else ranking. It is made when it is first asked."""

    source: Source
    method: Detector
    working: WorkingCopy
    content: Box
    detection: Detection

    def pick(self, prompt: Prompt, previous: Floats | None = None) -> Floats:
        """See :class:`Picker`. A click stands for only one person, or one thing of a row."""
        found = self._picker.pick(prompt, previous)
        places = prompt.extent()
        if len(places) != 1 or previous is not None:
            return found
        faces = np.reshape(self.faces, (-1, 2, 2)).mean(axis=1) / self.content.size
        faces = faces[found[pixels_at(faces, self.content.size)] > 0]
        if len(faces) < 2:
            return found if prompt.near is not None else self._one_of_row(prompt, found)
        # A body is under its face, so distance downwards counts for less.
        own = np.hypot(*((faces - places) * self.content.size * (1, 0.5)).T).argmin()
        others = tuple(np.delete(faces, own, axis=0)[:, None])
        return self._picker.pick(prompt._replace(exclude=prompt.exclude + others))

    def _one_of_row(self, click: Prompt, found: Floats) -> Floats:
        """``found``, unless it takes in the like things beside the one that was clicked."""
        if not (self.detection.probability and found.max() > 0):
            return found
        place, size = click.extent(), self.content.size
        piece = joined_to(self.detection.map > 0.5, dotted((place,), size))
        if not piece.any():
            return found
        width = np.ptp(corners_of(found > 0)[:, 0])
        for box in boxes_in_row(self.rgb, piece):
            (left, top), (right, bottom) = box
            if left <= place[0, 0] < right and width > _WIDER * (right - left):
                own = self._picker.pick(click._replace(box=box))
                return own if stands_in_row(own > 0, (bottom - top) * size[1]) else found
        return found

    @lazy
    def rgb(self) -> Pixels:
        """The picture at the size of the answers."""
        return self.working.part(self.content)

    @lazy
    def faces(self) -> list[Box]:
        """The clear faces, on the detection's pixels."""
        found = find_faces(self.rgb, self.content.size)
        return [face.box for face in found if face.score >= SURE]

    @lazy
    def _picker(self) -> Picker:
        if own := self.method.picker(self._content_within, self.content.size):
            return own
        from popout.detectors.ranking_picker import RankingPicker

        return RankingPicker(self.rgb, self.detection)

    def _content_within(self, area: int) -> Pixels:
        sharp = working_copy(self.source, area)
        corners = np.reshape(self.content, (2, 2)) / size_of(self.working.rgb)
        return sharp.part(box_of(corners, size_of(sharp.rgb)))


def query(hint: Hint, photo: Size, working: WorkingCopy, content: Box, name: str = "") -> Query:
    """A hint on a photo of this size, moved to the ``content`` of its working copy."""
    (kind, mark), size, name = hint, size_of(working.rgb), name or hint.kind
    drawn = marks.draw(name, [mark], photo, size)
    if working.opacity is not None and kind != "exclude":
        drawn &= working.opacity > 0
    drawn, boxed = np.ascontiguousarray(drawn[content.window]), isinstance(mark, Box)
    if isinstance(mark, np.ndarray) or not (boxed or len(mark) == 2):
        places = places_of(drawn)
    else:  # More exactly than the working copy's pixels can say.
        exact = (np.reshape(mark, (-1, 2)) + (0 if boxed else 0.5)) / photo * size
        places = (exact - content[:2]) / content.size
        if not boxed and working.opacity is None and np.abs(places - 0.5).max() < 0.5 + _FRAME:
            drawn = drawn if drawn.any() else dotted((places.clip(0, 1),), content.size)
        places = places.clip(0, 1)
    return Query(kind, drawn, places, boxed, name, marks.described(mark))
