"""Making and scoring every contender's map of one photo. This is what the workers run."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popout import api
from popout._types import Map, Numbers, Pixels, Size
from popout.analysis.working import working_copy
from popout.datasets import read_alpha, read_mask
from popout.datasets.gaze import FixationPool, read_gaze
from popout.detectors import Detector
from popout.errors import DataError
from popout.image.read import read
from popout.image.resample import resize, size_of, stretch, to_bytes
from popout.image.write import Picture
from popout.scoring.contenders import Contender, PhotoTask
from popout.scoring.measures import fixations
from popout.scoring.measures.mattes import score_matte
from popout.scoring.measures.objects import PhotoScores, measure, read_values
from popout.scoring.rules import Rules


class Prediction(NamedTuple):
    """One contender's answer for one photo, at the size of the ground truth."""

    label: str
    map: Numbers
    """A method's has 8 bits, like its saved copy."""
    alpha: Map | None
    """None unless mattes are scored. A ready map is its own matte."""


@dataclasses.dataclass(frozen=True, eq=False)
class PhotoScorer:
    """Called with a photo's task, it returns each contender's scores."""

    contenders: Mapping[str, Contender]
    rules: Rules
    fixation_pool: FixationPool | None
    """None unless the ground truth is fixations."""

    def __call__(self, task: PhotoTask) -> list[PhotoScores]:
        if self.fixation_pool is None:
            return list(self._against_mask(task))
        return list(self._against_fixations(task, self.fixation_pool))

    def pictures(self, task: PhotoTask) -> list[tuple[str, Pixels]]:
        """The photo if there is one, the ground truth and every map or matte, with captions."""
        sample = task.sample
        if self.fixation_pool is not None:
            size, points, density = read_gaze(sample, self.rules.filter_fixations)
            truth = stretch(fixations.ground_density(points, density, size, self.rules.sigma))
        else:
            truth = sample.alpha() if self.rules.mattes else sample.mask().astype(np.float32)
        shown = [("photo", working_copy(read(sample.photo)).rgb)] if sample.photo_file else []
        shown.append(("ground truth", to_bytes(truth)))
        for label, values, alpha in self._predictions(task, size_of(truth)):
            shown.append((label, _as_bytes(values if alpha is None else alpha)))
        return shown

    def _against_mask(self, task: PhotoTask) -> Iterator[PhotoScores]:
        true_alpha = task.sample.alpha() if self.rules.mattes else None
        mask = task.sample.mask() if true_alpha is None else read_mask(true_alpha)
        for found in self._predictions(task, size_of(mask)):
            _save(found, task)
            measured = measure(found.map, mask)
            if found.alpha is not None and true_alpha is not None:
                measured.scores.update(score_matte(found.alpha, true_alpha))
            yield measured

    def _against_fixations(self, task: PhotoTask, pool: FixationPool) -> Iterator[PhotoScores]:
        size, points, density = read_gaze(task.sample, self.rules.filter_fixations)
        others = pool.others(task.sample, size)
        for found in self._predictions(task, size):
            _save(found, task)
            try:
                scores = fixations.score_fixations(
                    found.map, points, density=density, others=others, sigma=self.rules.sigma
                )
            except DataError as error:
                raise DataError(f"{task.sample.file_name}: {error}") from None
            yield PhotoScores(scores)

    def _predictions(self, task: PhotoTask, size: Size) -> Iterator[Prediction]:
        sample, photo = task.sample, None
        for label, contender in self.contenders.items():
            values: Numbers
            if isinstance(contender, Detector):
                photo = photo or read(sample.photo)
                analysis = api.analyse(photo, method=contender)
                found = analysis.saliency
                if self.fixation_pool is not None:
                    found = fixations.blurred(found, self.rules.blur)
                values = to_bytes(found)
                alpha = api.alpha(analysis) if self.rules.mattes else None
            else:
                ready = task.map_files[label] if isinstance(contender, Path) else contender(sample)
                alpha = read_alpha(ready) if self.rules.mattes else None
                values = read_values(ready if alpha is None else alpha)
            if size_of(values) != size and not self.rules.resize:
                name = task.map_files.get(label) or sample.photo_file or sample.name
                raise DataError(
                    "{}: it is {}x{} but its ground truth is {}x{}; the option resize fits the "
                    "map to it".format(name, *size_of(values), *size)
                )
            if alpha is not None:
                alpha = resize(alpha, size).clip(0, 1)
            yield Prediction(label, resize(values, size), alpha)


def _save(found: Prediction, task: PhotoTask) -> None:
    if destination := task.save_to.get(found.label):
        destination.write(Picture(_as_bytes(found.map)).encode("png"))


def _as_bytes(values: Numbers) -> Pixels:
    return values.view(np.uint8) if values.dtype == np.uint8 else to_bytes(np.asarray(values))
