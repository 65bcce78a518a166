"""Making and scoring every contender's map of one photo. This is what the workers run."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from popout._options import Options, flag, number, option
from popout._types import Array, Pixels, Size
from popout.analysis import Request
from popout.analysis.working import working_copy
from popout.detectors import Detector
from popout.errors import DataError
from popout.evaluation import fixations
from popout.evaluation.contenders import Entry, Maker
from popout.evaluation.datasets import Sample
from popout.evaluation.gaze import Crowd, read_gaze
from popout.evaluation.objects import Measured, measure, read_values
from popout.image.read import read
from popout.image.resample import resize, size_of, stretch, to_bytes
from popout.image.write import Picture


class Rules(Options):
    """How maps and ground truth are treated before they are scored."""

    resize: bool = option(flag, "resize each map to its ground truth", default=False)
    keep_going: bool = option(
        flag, "leave out photos that cannot be scored, and list them", default=False
    )
    blur: float = option(
        number(0, 1),
        "fixations: σ of the blur on a method's map, as a share of its longer side",
        default=fixations.BLUR,
    )
    sigma: float = option(
        number(0, ends=False),
        "fixations: σ in pixels that turns points into a density",
        default=fixations.SIGMA,
    )
    filter_fixations: bool = option(
        flag, "fixations: keep the 90% nearest to three k-means centres", default=False
    )


@dataclasses.dataclass(frozen=True, eq=False)
class Judge:
    """Called with an :class:`Entry`, it returns what was measured for each contender."""

    contenders: Mapping[str, Detector | Path | Maker]
    rules: Rules
    crowd: Crowd | None
    """None unless the ground truth is fixations."""
    save_to: Path | None = None

    def __call__(self, entry: Entry) -> list[Measured]:
        sample, measured = entry.sample, []
        if self.crowd is None:
            mask = sample.mask()
            size = size_of(mask)
        else:
            size, points, density = read_gaze(sample, self.rules.filter_fixations)
            others = self.crowd.others(sample, size)
        for label, values in self.maps(entry, size):
            if self.save_to is not None and label not in entry.files:
                Picture(as_bytes(values)).save(self.saved_as(label, sample))
            if self.crowd is None:
                measured.append(measure(values, mask))
                continue
            try:
                scores = fixations.score_fixations(
                    values, points, density=density, others=others, sigma=self.rules.sigma
                )
            except DataError as error:
                raise DataError(f"{sample.file_name}: {error}") from None
            measured.append(Measured(scores))
        return measured

    def maps(self, entry: Entry, size: Size) -> Iterator[tuple[str, Array]]:
        """Each contender's map at ``size``. A method's has 8 bits, like its saved copy."""
        sample, photo = entry.sample, None
        for label, contender in self.contenders.items():
            if isinstance(contender, Detector):
                photo = photo or read(sample.photo)
                found = Request(method=contender).analyse(photo).saliency
                if self.crowd is not None:
                    found = fixations.blurred(found, self.rules.blur)
                values = to_bytes(found)
            else:
                ready = entry.files[label] if isinstance(contender, Path) else contender(sample)
                values = read_values(ready)
            if size_of(values) != size and not self.rules.resize:
                name = entry.files.get(label) or sample.photo_file or sample.name
                raise DataError(
                    "{}: it is {}x{} but its ground truth is {}x{}; the option resize fits the "
                    "map to it".format(name, *size_of(values), *size)
                )
            yield label, resize(values, size)

    def saved_as(self, label: str, sample: Sample) -> Path:
        """Where a contender's map of ``sample`` goes."""
        assert self.save_to is not None
        return self.save_to / re.sub(r'^\.|[<>:"/\\|?*\0]', "_", label) / f"{sample.name}.png"

    def pictures(self, entry: Entry) -> list[tuple[str, Pixels]]:
        """The photo if there is one, the ground truth and every map, each with its caption."""
        sample = entry.sample
        if self.crowd is None:
            truth = sample.mask().astype(np.float32)
        else:
            size, points, density = read_gaze(sample, self.rules.filter_fixations)
            truth = stretch(fixations.ground_density(points, density, size, self.rules.sigma))
        shown = [("ground truth", truth), *self.maps(entry, size_of(truth))]
        photo = [("photo", working_copy(read(sample.photo)).rgb)] if sample.photo_file else []
        return photo + [(caption, as_bytes(values)) for caption, values in shown]


def as_bytes(values: Array) -> Pixels:
    """A map as uint8, which it may be already."""
    return values if values.dtype == np.uint8 else to_bytes(values)
