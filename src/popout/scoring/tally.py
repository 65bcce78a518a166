"""A data set's results, gathered one photo at a time, with bootstrap intervals."""

from __future__ import annotations

import numpy as np

from popout._types import Floats, Numbers
from popout.errors import DataError
from popout.image.read import Readable
from popout.scoring.measures.curves import MIL_ALPHA, area_under, curves, f_measure
from popout.scoring.measures.objects import PhotoScores, measure

RESAMPLES = 1000
_CHUNK = 256

Interval = list[float]
"""[low, high], as JSON holds it."""


class Tally:
    """One method's results. It keeps each photo's scores and 2 KB of counts, never its map.

    Examples
    --------
    >>> tally = Tally()
    >>> for sample in load_dataset("ECSSD"):
    ...     tally.add(popout.saliency(sample.photo), sample.mask())
    >>> tally.summary()["max_f_of_means"]
    """

    def __init__(self) -> None:
        self.photos: list[PhotoScores] = []

    def __len__(self) -> int:
        return len(self.photos)

    def add(self, saliency: Readable, truth: Readable) -> dict[str, float]:
        """Score a map against a mask, count it, and return its scores."""
        self.record(measure(saliency, truth))
        return self.photos[-1].scores

    def record(self, measured: PhotoScores) -> None:
        """Count a photo that was measured elsewhere, as in a worker."""
        self.photos.append(measured)

    def scores(self) -> dict[str, list[float]]:
        """Each photo's value, for every measure that all of them have."""
        names = self.photos[0].scores if self.photos else {}
        shared = (name for name in names if all(name in photo.scores for photo in self.photos))
        return {name: [photo.scores[name] for photo in self.photos] for name in shared}

    def summary(self) -> dict[str, float]:
        """The data set's measures. Each is the mean over photos, but for these:

        ``max_f``, ``max_e``
            The peak of the mean of each photo's curve, as PySODMetrics reports them.
        ``max_f_of_means``, ``adaptive_f_of_means``, ``adaptive_f_05_of_means``
            F of mean precision and mean recall, as the older papers report it.
        ``auc``
            The area under the mean ROC curve. ``mean_auc`` is the mean of each photo's area.
        """
        return {name: float(v[0]) for name, v in self._measures(np.ones((1, len(self)))).items()}

    def curves(self) -> dict[str, Floats]:
        """The mean ``precision``, ``recall``, ``f``, ``e``, ``tpr`` and ``fpr`` at each level."""
        return {name: v[0] for name, v in self._curves(np.ones((1, len(self)))).items()}

    def resampled(self) -> dict[str, Floats]:
        """Each measure on 1,000 bootstrap samples of the photos.

        Tallies of one length draw the same samples, so their differences are paired.
        """
        count, random = len(self), np.random.default_rng(0)
        weights = np.empty((RESAMPLES, count), np.uint8)
        for row in weights:
            row[:] = np.bincount(random.integers(max(count, 1), size=count), minlength=count)
        return self._measures(weights)

    def intervals(self, against: Tally | None = None) -> dict[str, Interval]:
        """95% intervals of each measure, or of its lead over a tally of the same photos."""
        found = self.resampled()
        if against is not None:
            if len(against) != len(self):
                raise DataError(f"cannot pair {len(self)} photos with {len(against)}")
            found = {name: found[name] - other for name, other in against.resampled().items()}
        return {name: interval(values) for name, values in found.items()}

    def _measures(self, weights: Numbers) -> dict[str, Floats]:
        """The measures for each row of ``weights``, which says how often each photo counts."""
        if not self.photos:
            raise DataError("no photo has been scored")
        found = {
            name: np.einsum("rp,p->r", weights, values) / len(self)
            for name, values in self.scores().items()
        }
        if mean := self._curves(weights):
            adaptive = found["adaptive_precision"], found["adaptive_recall"]
            found |= {
                "max_f": mean["f"].max(axis=1),
                "max_e": mean["e"].max(axis=1),
                "auc": area_under(mean["fpr"], mean["tpr"]),
                "mean_auc": found["auc"],
                "max_f_of_means": f_measure(mean["precision"], mean["recall"]).max(axis=1),
                "adaptive_f_of_means": f_measure(*adaptive),
                "adaptive_f_05_of_means": f_measure(*adaptive, MIL_ALPHA),
            }
        return found

    def _curves(self, weights: Numbers) -> dict[str, Floats]:
        counts = [photo.counts for photo in self.photos if photo.counts is not None]
        sums: dict[str, Floats] = {}
        for start in range(0, len(counts), _CHUNK):
            part = slice(start, start + _CHUNK)
            for name, values in curves(np.array(counts[part])).items():
                sums[name] = sums.get(name, 0) + weights[:, part].astype(float) @ values
        return {name: total / len(self) for name, total in sums.items()}


def interval(resampled: Floats) -> Interval:
    """The middle 95% of a measure's bootstrap values."""
    return np.percentile(resampled, [2.5, 97.5]).tolist()
