"""Regions that may be things, and the evidence for whether two of them are one."""

from __future__ import annotations

import dataclasses
import math

import numpy as np

from popout._threads import lazy
from popout._types import Bools, Box, Floats
from popout.analysis.picking import PhotoPicker
from popout.detectors.picking import Prompt
from popout.image.resample import size_of
from popout.image.shapes import depth, grown, innermost, share

SCRAP = 0.12
"""Against a part that it touches, the area below which one is no thing of its own."""
_HEAD = 0.2
"""A part with this much face is only a head."""
_THIN, _NARROW, _NOTCHED = 0.55, 0.75, 0.9
"""Necks between two parts, against the smaller one's thickness."""
_FOUND = 0.6
"""How much of a thing a click on it must find."""
_FIRM, _STRAY, _UNLIKELY = 0.75, 0.2, -1.0
"""The same where shape is no help; and how much of another thing may be over that logit."""


@dataclasses.dataclass(frozen=True, eq=False)
class Part:
    """A region, not empty, of the picker's pixels. What is asked about it is asked once."""

    region: Bools
    picker: PhotoPicker

    @lazy
    def area(self) -> int:
        return int(np.count_nonzero(self.region))

    @lazy
    def bulk(self) -> Floats:
        """(2, 2): the corners of a box around it, less whatever little sticks out."""
        totals = (self.region.sum(axis=axis).cumsum() for axis in (0, 1))
        ends = 0.03 * self.area, 0.97 * self.area
        return np.array([np.searchsorted(total, ends) + np.array([0, 1]) for total in totals]).T

    @lazy
    def faces(self) -> list[Box]:
        return [face for face in self.picker.faces if self.region[face.window].mean() > 0.5]

    @lazy
    def is_head(self) -> bool:
        return any(math.prod(face.size) > _HEAD * self.area for face in self.faces)

    @lazy
    def middle(self) -> Floats:
        """(1, 2): its innermost point, as a place."""
        return (np.array([innermost(self.region)]) + 0.5) / size_of(self.region)

    @lazy
    def logits(self) -> Floats:
        """What a click in its middle finds, in a view that fits it; and one beside any label."""
        found = self.picker.pick(Prompt((self.middle,), near=self.region))
        rest = self.region & (found <= 0)
        if not rest.any() or (grown(found > 0, 2) & ~self.region).any():
            return found
        beside = Part(rest, self.picker).middle
        return self.picker.pick(Prompt((self.middle, beside), near=self.region))

    def spill(self, other: Part) -> float:
        """How much of the near side of ``other`` a click on this takes too."""
        reach = max(3, round(0.3 * math.sqrt(min(self.area, other.area))))
        return share(other.region & grown(self.region, reach), self.logits > 0)


def are_two(first: Part, second: Part) -> bool:
    """Whether two parts that touch are separate things: by faces, or by shape and by clicks."""
    if first.faces and second.faces:
        return True
    if (allowed := allowed_spill(first, second)) == 0:
        return False
    return all(
        share(one.region, one.logits > 0) > _FOUND and one.spill(other) < allowed
        for one, other in ((first, second), (second, first))
    )


def stands_apart(part: Part, others: Bools) -> bool:
    """Whether a click finds nearly all of ``part``, and surely next to nothing of ``others``."""
    # In a view that fits only the part, even a wheel or a boot passes for a thing.
    logits = part.picker.pick(Prompt((part.middle,), near=part.region | others))
    found, strays = share(part.region, logits > 0), share(others, logits > _UNLIKELY)
    return found > _FIRM and strays < _STRAY and not part.is_head


def allowed_spill(first: Part, second: Part) -> float:
    """How far clicks may confuse two things of these shapes; 0 if they are shaped like one.

    Things stand side by side, or meet at a neck. What lies right on top of another part is far
    more often a head, a shirt or a lampshade.
    """
    small, large = sorted((first, second), key=lambda part: part.area)
    if small.is_head or large.is_head or small.area < SCRAP * large.area:
        return 0
    contact = small.region & grown(large.region, 1)
    neck = depth(small.region | large.region)[contact].max(initial=0) / depth(small.region).max()
    stacked, level = alignment(small, large)
    beside = stacked < 0.35 and level > 0.35 and neck < _NOTCHED
    if not (beside or (neck < _NARROW and stacked < 0.75)):
        return 0
    return 0.7 if neck < _THIN else 0.35


def alignment(first: Part, second: Part) -> tuple[float, float]:
    """How much of the narrower is over or under the other, and of the taller is level with it."""
    common = np.minimum(first.bulk[1], second.bulk[1]) - np.maximum(first.bulk[0], second.bulk[0])
    widths, heights = np.ptp([first.bulk, second.bulk], axis=1).T
    return common[0] / widths.min(), common[1] / heights.max()
