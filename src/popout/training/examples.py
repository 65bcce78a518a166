"""A photo with its ground truth as labelled bags. This is what the workers run."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from popout._threads import one_blas_thread
from popout._types import Bools, Floats, Ints
from popout.analysis.working import working_copy
from popout.datasets import Sample
from popout.detectors.mil.bags import BagMaker, Cues
from popout.errors import DataError
from popout.image.read import Source, read
from popout.image.resample import size_of
from popout.mil.bags import Bags


def photo_and_mask(sample: Sample) -> tuple[Source, Bools]:
    """Read both, which must be of one size."""
    source, mask = read(sample.photo), sample.mask()
    if size_of(mask) != source.size:
        raise DataError(
            "{}: it is {}x{} but its mask is {}x{}".format(
                sample.photo, *source.size, *size_of(mask)
            )
        )
    return source, mask


class Example(NamedTuple):
    """The segments that the border rule spares, and what is known of their instances."""

    segments: Bags
    marked: Bools
    """Whether each instance lies in the mask, or in any box."""
    boxed: list[Ints] | None
    """The instances in each box; None if there is a mask."""

    def labelled(self) -> Iterator[tuple[Floats, bool]]:
        """The bags to learn from, each with its label.

        With a mask, they are the segments. Otherwise each box is a positive bag, and what each
        segment has outside the boxes is a negative one.
        """
        segments, instances = self.segments, self.segments.instances
        for bag, marked in zip(segments.split(instances), segments.split(self.marked), strict=True):
            if self.boxed is None:
                yield bag, bool(marked.any())
            elif not marked.all():
                yield bag[~marked], False
        for members in self.boxed or ():
            yield instances[members], True


@dataclasses.dataclass(frozen=True, eq=False)
class ExampleMaker:
    """Called with a sample, it sees the photo just as detection would."""

    bag_maker: BagMaker
    cues: Cues
    border: bool = False
    """Whether the segments along the border teach too."""

    def __call__(self, sample: Sample) -> Example:
        source, mask = photo_and_mask(sample)
        working = working_copy(source, self.bag_maker.working_area)
        content = self.bag_maker.content(working.rgb)
        with one_blas_thread:
            bagged = self.bag_maker.bagged(working.part(content), self.cues)
        spared = self.bag_maker.inner(bagged)
        inner = spared | self.border
        shares = (bagged.pixels[bagged.bags.spread(inner)] + 0.5) / size_of(bagged.regions.labels)
        points = (content[:2] + shares * content.size) * source.size / size_of(working.rgb)
        segments = bagged.bags.only(inner)
        if sample.mask_file is not None:
            xs, ys = points.astype(int).T
            marked = mask[ys, xs]
            # A backdrop is one large segment, which a few instances on the outline must not taint.
            share = Bags(marked[:, None].astype(float), segments.sizes).means()[:, 0]
            return Example(segments, marked & segments.spread(spared[inner] | (share > 0.1)), None)
        boxes = [box for person in sample.boxes for box in person]
        inside = [((points >= box[:2]) & (points < box[2:])).all(axis=1) for box in boxes]
        filled: list[Ints] = [np.flatnonzero(members) for members in inside if members.any()]
        return Example(segments, np.any(inside, axis=0), filled)
