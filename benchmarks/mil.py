"""Multiple-instance learning: the learners, the detector, the boundary model, and speed."""

from __future__ import annotations

import dataclasses
import functools
import time
from pathlib import Path

import cv2
import numpy as np
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial import KDTree
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import popout
from benchmarks.common import pairs, run_parts, table
from popout.datasets import map_photos
from popout.detectors.mil import em_dd
from popout.detectors.mil.bags import BagMaker, reduced
from popout.evaluation import Dataset, Sample, evaluate, load_dataset
from popout.features import boundary
from popout.features.textons import texton_map
from popout.image.colour import lab_planes
from popout.image.resample import resize, size_of
from popout.mil import APR, EMDD, BagSVM, InstSVM
from popout.scoring.measures.curves import f_measure
from popout.training import Training, train
from popout.training.examples import ExampleMaker
from popout.training.fitting import fit
from workbench.data import DATA, bsds
from workbench.timing import race

SETS = ("musk1", "musk2", "elephant", "fox", "tiger")
PUBLISHED = {
    APR: (92, 89),
    EMDD: (85, 85, 78, 56, 72),
    InstSVM: (87, 84, 82, 58, 79),
    BagSVM: (78, 84, 81, 59, 84),
}
METHODS = {"emdd": "mil", "bag-svm": "mil-bag-svm", "inst-svm": "mil-inst-svm", "apr": "mil-apr"}


def classic(data, name: str) -> tuple[list[np.ndarray], np.ndarray]:
    """The bags of one of the classic sets, and their labels."""
    rows = np.loadtxt(data / "mil" / f"{name}.csv.gz", delimiter=",", skiprows=1)
    starts = np.flatnonzero(np.diff(rows[:, 0], prepend=np.nan))
    return np.split(rows[:, 2:], starts[1:]), rows[starts, 1]


def ten_fold(learner: type, bags: list[np.ndarray], labels: np.ndarray, seed: int) -> float:
    """The percentage of bags that the default settings get right."""
    folds = StratifiedKFold(10, shuffle=True, random_state=seed)
    found = cross_val_predict(learner(random_state=seed), bags, labels, cv=folds)
    return 100 * float(np.mean(found == labels))


def learners(_: Path) -> None:
    """Ten-fold bag accuracy: the mean and spread of five shuffles (and as published)"""
    sets = [classic(DATA, name) for name in SETS]

    def row(learner: type) -> list[str]:
        cells = [learner.__name__] + [""] * len(SETS)
        for column, published in enumerate(PUBLISHED[learner]):
            found = [ten_fold(learner, *sets[column], seed) for seed in range(10, 15)]
            cells[column + 1] = f"{np.mean(found):.1f} ± {np.std(found):.1f} ({published})"
        return cells

    table(["learner", *SETS], map(row, PUBLISHED))


def as_boxes(dataset: Dataset) -> Dataset:
    """The same photos, with only the one box around each mask."""

    def boxed(sample: Sample) -> Sample:
        left, top, width, height = cv2.boundingRect(sample.mask().astype(np.uint8))
        box = popout.Box(left, top, left + width, top + height)
        return dataclasses.replace(sample, mask_file=None, boxes=((box,),))

    return dataclasses.replace(dataset, kind="boxes", samples=tuple(map(boxed, dataset)))


def saliency(_: Path) -> None:
    """All of ECSSD, from the masks and from the boxes of the same 200 DUTS-TR photos"""
    boxes, methods = as_boxes(load_dataset(DATA / "DUTS-TR").subset(200)), {}
    for learner, name in METHODS.items():
        methods[name] = name
        methods[f"{name}, boxes"] = train(boxes, learner=learner, set_aside=0, jobs=1).detector
    results = evaluate(DATA / "ECSSD", methods | {"hc": "hc"}, jobs=1)
    measures = ("max_f_of_means", "max_f", "auc", "mae")
    rows = ([name, *(r.summary[m] for m in measures)] for name, r in results.methods.items())
    table(["method", *measures], rows)


def boundary_probability(rgb: np.ndarray) -> np.ndarray:
    """The shipped boundary feature at every pixel."""
    cues, lab = em_dd().model.cues, lab_planes(reduced(rgb))
    ys, xs = np.indices(lab.shape[1:]).reshape(2, -1)
    gradients = boundary.gradients(lab, texton_map(lab[0], cues.textons), ys, xs)
    found = boundary.probability(gradients, cues.boundary).reshape(lab.shape[1:])
    return resize(found.astype(np.float32), size_of(rgb))


def gradient_magnitude(rgb: np.ndarray, sigma: float) -> np.ndarray:
    """Of lightness, after a Gaussian blur."""
    return np.hypot(*np.gradient(cv2.GaussianBlur(lab_planes(rgb)[0], (0, 0), sigma)))


def ridges(strength: np.ndarray) -> np.ndarray:
    """Keep the pixels that are strongest across the direction of least curvature."""
    down, across = np.gradient(cv2.GaussianBlur(strength, (0, 0), 2))
    (yy, xy), xx = np.gradient(down), np.gradient(across, axis=1)
    angle = np.arctan2(-2 * xy, yy - xx) / 2
    y, x = np.indices(strength.shape, np.float32)
    dx, dy = np.cos(angle), np.sin(angle)
    beside = [cv2.remap(strength, x + s * dx, y + s * dy, cv2.INTER_LINEAR) for s in (-1, 1)]
    return strength * (strength >= np.maximum(*beside))


def boundary_f(detect, photos: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """F at the best single threshold, with pixels paired one to one within 0.75% of the diagonal.

    A pixel found is right if it pairs with any person's; recall is over every person's pixels.
    """
    maps = [ridges(detect(rgb)) for rgb, _ in photos]
    levels = np.quantile(np.concatenate([m[m > 0] for m in maps]), np.linspace(0.4, 0.94, 10))
    counts = np.zeros((4, len(levels)))
    for found, (_, people) in zip(maps, photos, strict=True):
        points = np.argwhere(found >= levels[0])
        strengths, reach = found[tuple(points.T)], 0.0075 * np.hypot(*found.shape)
        tree = KDTree(points + 0.01)  # A distance of 0 would read as no link.
        links = [
            tree.sparse_distance_matrix(KDTree(np.argwhere(drawn)), reach, output_type="coo_matrix")
            for drawn in people
        ]
        for k, level in enumerate(levels):
            chosen = (link.tocsr()[strengths >= level] for link in links)
            paired = np.array([maximum_bipartite_matching(c, "column") >= 0 for c in chosen])
            counts[:, k] += paired.any(axis=0).sum(), paired.shape[1], paired.sum(), people.sum()
    return float(f_measure(counts[0] / counts[1], counts[2] / counts[3], 1).max())


def boundaries(_: Path) -> None:
    """Boundaries on the BSDS500 test photos"""
    photos = list(bsds(DATA, "test"))
    detectors = {"boundary model": boundary_probability} | {
        f"gradient magnitude, σ = {sigma}": functools.partial(gradient_magnitude, sigma=sigma)
        for sigma in (1, 2, 3, 4)
    }
    table(["detector", "F"], ([name, boundary_f(f, photos)] for name, f in detectors.items()))


def speed(_: Path) -> None:
    """Detection and training, beside OpenCV's mean shift"""

    def opencv(rgb: np.ndarray) -> None:
        cv2.pyrMeanShiftFiltering(rgb, 15, 10.5, maxLevel=0)

    def training(count: int) -> dict[str, float]:
        """Seconds for the two steps of ``train``. The learners share one run of the first."""
        started, maker = time.perf_counter(), ExampleMaker(BagMaker(), em_dd().model.cues)
        examples = list(map_photos(maker, duts.subset(count).samples, jobs=1)[0].values())
        features, taken = time.perf_counter() - started, {}
        for name in METHODS:
            started = time.perf_counter()
            fit(Training(learner=name).configured({})[0], examples, maker)
            taken[name] = features + time.perf_counter() - started
        return taken

    duts, photos = load_dataset(DATA / "DUTS-TR"), [rgb for rgb, _ in pairs("DUTS-TR", 20)]
    runners = {m: functools.partial(popout.saliency, method=m) for m in METHODS.values()}
    times = race(runners, photos) | race({"pyrMeanShiftFiltering": opencv}, photos, rounds=1)
    peer = times["pyrMeanShiftFiltering"]
    print(f"One photo of {len(photos)} from DUTS-TR, from decoded pixels, on one thread\n")
    table(["", "ms", "times faster"], ([name, 1000 * t, peer / t] for name, t in times.items()))

    print(f"Training from files with one worker; 100 OpenCV calls take {100 * peer:.0f} s\n")
    few, many = training(200), training(2000)
    rows = ([name, few[name], many[name], many[name] / few[name]] for name in METHODS)
    table(["learner", "seconds, 200 photos", "seconds, 2,000 photos", "ratio"], rows)


if __name__ == "__main__":
    run_parts(__doc__, learners, saliency, boundaries, speed)
