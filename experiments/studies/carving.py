"""MIL, section V: seam carving to 75% width, by the share of the subject removed"""

import numpy as np

import popout
from experiments.lab import Lab
from popout.evaluation import Sample

METHODS = ("mil", "hc", "ranking", "guided")


def share_removed(photo: np.ndarray, truth: np.ndarray, **options: object) -> float:
    """The share of ``truth`` that the seams go through."""
    photo = np.minimum(photo[..., :3], 254)  # So that only seams are pure red.
    size = round(0.75 * photo.shape[1]), len(photo)
    seams = popout.carve(photo, size=size, seams=True, **options)[..., 0] == 255
    return float(seams[truth].sum() / max(1, truth.sum()))


def run(lab: Lab) -> None:
    def shares(sample: Sample) -> list[list[float]]:
        photo, truth = popout.analyse(sample.photo, method="mr").pixels, sample.mask()
        return [[share_removed(photo, truth, method=m, detail=d) for d in (0, 1)] for m in METHODS]

    means = np.mean(list(lab.each(shares)), axis=0)
    rows = [
        [method, *(f"{share:.1%}" for share in row)]
        for method, row in zip(METHODS, means, strict=True)
    ]
    lab.table([["Energy", "The map alone, as in the paper", "With forward energy"], *rows])
