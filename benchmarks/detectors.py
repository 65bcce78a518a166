"""The ranking methods on ECSSD: accuracy, speed beside SLIC, hints and confidence."""

from __future__ import annotations

import functools
import resource
import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.stats import spearmanr
from skimage.segmentation import slic

import popout
from benchmarks.common import large_photo, pairs, run_parts, table, timed
from benchmarks.picking import corrected
from popout.evaluation import Tally
from tests.programs import POPOUT
from workbench.data import DATA
from workbench.timing import race

METHODS = ("guided", "network", "ranking", "mr")


def iou(mask: np.ndarray, truth: np.ndarray) -> float:
    return float((mask & truth).sum() / max(1, (mask | truth).sum()))


def accuracy(_: Path) -> None:
    """Accuracy"""
    for name in ("ECSSD", "DUT-OMRON-54"):
        rows, photos = [], pairs(name)
        for method in METHODS:
            tally, masks, thin = Tally(), [], np.zeros(2)
            for photo, truth in photos:
                analysis = popout.analyse(photo, method=method)
                tally.add(analysis.saliency, truth)
                masks.append(iou(popout.mask(analysis), truth))
                parts = (
                    cv2.morphologyEx(truth.view(np.uint8), cv2.MORPH_TOPHAT, np.ones((7, 7))) > 0
                )
                thin += (analysis.saliency[parts] > 0.5).sum(), parts.sum()
            found = tally.summary()
            figures = [
                *(found[key] for key in ("max_f_of_means", "auc", "mae", "iou")),
                np.mean(masks),
                thin[0] / thin[1],
            ]
            rows.append([method, *(f"{figure:.4f}" for figure in figures)])
        table(
            [name, "max F", "AUC", "MAE", "IoU at 0.5", "IoU of mask()", "thin parts found"], rows
        )


def guided_large(_: Path) -> None:
    """guided-large on ECSSD, before and after ranking"""
    tallies = {"network": Tally(), "final": Tally()}
    for photo, truth in pairs():
        stages = popout.analyse(photo, method="guided-large").stages
        for name, tally in tallies.items():
            tally.add(cv2.resize(stages[name], truth.shape[::-1]), truth)
    keys = "max_f_of_means", "auc", "mae", "iou"
    rows = ([name, *(f"{t.summary()[key]:.4f}" for key in keys)] for name, t in tallies.items())
    table(["stage", "max F", "AUC", "MAE", "IoU at 0.5"], rows)


def speed(_: Path) -> None:
    """A whole detection, beside scikit-image's SLIC alone"""
    photos = [photo for photo, _ in pairs(count=100)]
    runners = {method: functools.partial(popout.saliency, method=method) for method in METHODS}
    times = race({"slic(image, 300, 20)": lambda photo: slic(photo, 300, 20), **runners}, photos)
    peer = next(iter(times.values()))
    table(
        ["", "ms", "times faster"],
        [[n, f"{t * 1e3:.1f}", f"{peer / t:.1f}"] for n, t in times.items()],
    )

    rows = []
    for method in ("guided", "ranking", "mr"):
        fresh = [popout.analyse(photo, method=method) for photo in (photos[0], *photos)]
        steer = {"hint": lambda analysis: analysis.steer(include=[(99, 99)]).saliency}
        steer["hint"](fresh.pop(0))
        first, later = race(steer, fresh, rounds=1)["hint"], race(steer, fresh)["hint"]
        rows.append(
            [method, *(f"{t * 1e3:.1f} ms, {t / times[method]:.0%}" for t in (first, later))]
        )
    table(["", "first hint, and its share of a detection", "later hints"], rows)


def large(folder: Path) -> None:
    """A 24-megapixel JPEG, beside Pillow's decoding of it to an array"""
    progressive = max(
        (DATA / "photos" / "large").iterdir(), key=lambda p: np.prod(Image.open(p).size)
    )
    calls = ['saliency({!r}, method="ranking")', "saliency({!r})", "cutout({!r})"]
    for kind, path in (("baseline", large_photo(folder, 24)), ("progressive", progressive)):
        lines = {call.format("photo"): f"popout.{call.format(str(path))}" for call in calls}
        runners = {name: lambda _, line=line: eval(line) for name, line in lines.items()}
        times = race({"decoding": lambda p: np.asarray(Image.open(p)), **runners}, [path], 5)
        peaks = {
            n: timed(sys.executable, "-c", f"import popout; {line}")[1] for n, line in lines.items()
        }
        rows = [
            [n, round(t * 1e3), f"{t / times['decoding']:.1f}", peaks.get(n, "")]
            for n, t in times.items()
        ]
        table([kind, "ms", "times the decoding", "peak MB"], rows)


def cutouts(_: Path) -> None:
    """A map of 400×300 and a cut-out of 2 megapixels, from arrays, in Y"""
    photos = [Image.open(path).convert("RGB") for path in sorted(DATA.glob("photos/large/*"))]
    rows = []
    for method, count in ("guided", len(photos)), ("guided-large", 1):
        items = [
            [np.asarray(photo.resize(size)) for size in ((400, 300), (1632, 1224))]
            for photo in photos[:count]
        ]
        runners = {
            "Y": lambda item: slic(item[0], 300, 20),
            "map": lambda item, method=method: popout.saliency(item[0], method=method),
            "cut-out": lambda item, method=method: popout.cutout(item[1], method=method),
        }
        times = race(runners, items, rounds=3)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        rows.append([method, times["map"] / times["Y"], times["cut-out"] / times["Y"], peak])
    table(["", "map", "cut-out", "peak GB"], rows)


def growth(folder: Path) -> None:
    """The command, from a baseline JPEG to a cut-out PNG, as the photo grows"""
    rows = []
    for size in (2, 24, 100):
        photo = large_photo(folder, size)
        seconds, peak = timed(*POPOUT, "cutout", photo, "-o", folder / f"{size}.png")
        rows.append([size, f"{seconds:.2f}", peak])
    table(["megapixels", "seconds", "peak MB"], rows)


def doubt(_: Path) -> None:
    """Hints on the worst tenth of ECSSD, and what confidence foretells"""
    photos = pairs()
    for method in ("guided", "ranking"):
        analyses = (popout.analyse(photo, method=method) for photo, _ in photos)
        found = (
            (iou(popout.mask(a), t), a.confidence)
            for a, (_, t) in zip(analyses, photos, strict=True)
        )
        overlaps, confidences = np.array(list(found)).T
        steps = []
        for index in overlaps.argsort()[: len(photos) // 10]:
            analysis, truth = popout.analyse(photos[index][0], method=method), photos[index][1]
            steps.append([overlaps[index]])
            for _ in range(3):
                analysis = corrected(analysis, popout.mask(analysis), truth)
                steps[-1].append(iou(popout.mask(analysis), truth))
        means = np.mean(steps, axis=0).tolist()
        gain = f"{(means[3] - means[0]) / (1 - means[0]):.0%}"
        table([method, "no click", "1", "2", "3", "shortfall removed"], [["IoU", *means, gain]])

        rows, order = [], confidences.argsort()
        for label, part in (
            ("lowest tenth", order[:100]),
            ("next two", order[100:300]),
            ("rest", order[300:]),
        ):
            poor = f"{(overlaps[part] < 0.7).mean():.0%}"
            rows.append([label, confidences[part].max(), overlaps[part].mean(), poor])
        table([f"{method}: confidence", "up to", "mean IoU", "IoU under 0.7"], rows)
        print(f"Rank correlation with IoU: {spearmanr(confidences, overlaps).statistic:.2f}\n")


if __name__ == "__main__":
    run_parts(__doc__, accuracy, guided_large, speed, large, cutouts, growth, doubt)
