"""The measures beside PySODMetrics, and the baselines' parts beside their peers.

Run ``python -m benchmarks.evaluation``. The spectral residual's peer needs OpenCV's contrib build.
"""

from __future__ import annotations

import warnings

import cv2
import numpy as np
import py_sod_metrics as peer
from skimage import segmentation

import popout
from benchmarks.common import pairs, table
from popout.evaluation import score
from popout.image.colour import lab_planes
from popout.image.resample import to_bytes
from popout.regions.felzenszwalb import felzenszwalb
from workbench.timing import race


def their_scores(saliency: np.ndarray, mask: np.ndarray) -> dict[str, float]:
    """PySODMetrics' five measures of one map, under our names."""
    found = {}
    for kind in (peer.MAE, peer.Fmeasure, peer.Smeasure, peer.Emeasure, peer.WeightedFmeasure):
        meter = kind()
        meter.step(saliency, mask)
        found |= meter.get_results()
    scores = {"mae": found["mae"], "s_measure": found["sm"], "weighted_f": found["wfm"]}
    for letter in "fe":
        curve, adaptive = found[f"{letter}m"]["curve"], found[f"{letter}m"]["adp"]
        named = {"max": curve.max(), "mean": curve.mean(), "adaptive": adaptive}
        scores |= {f"{name}_{letter}": value for name, value in named.items()}
    return scores


def compare(title: str, runners: dict, inputs: list) -> None:
    """Print each runner's time, and how many times ours, the first, it is."""
    times = race(runners, inputs)
    ours = next(iter(times.values()))
    table([title, "ms", "× ours"], ([k, 1000 * v, f"{v / ours:.1f}"] for k, v in times.items()))


def main() -> None:
    warnings.filterwarnings("ignore", module="py_sod_metrics|skimage")
    photos, masks = zip(*pairs("ECSSD", 200), strict=True)
    methods = ("ranking", "mr", "rc", "sr")
    maps = [
        (to_bytes(popout.saliency(photo, method=methods[k % 4])), mask * np.uint8(255))
        for k, (photo, mask) in enumerate(zip(photos, masks, strict=True))
    ]
    both = [(score(*pair), their_scores(*pair)) for pair in maps]
    gaps = {name: max(abs(a[name] - b[name]) for a, b in both) for name in both[0][1]}
    table(["measure", "largest difference"], ([k, f"{v:.0e}"] for k, v in gaps.items()))
    runners = {"popout": lambda p: score(*p), "PySODMetrics": lambda p: their_scores(*p)}
    compare("scoring a map", runners, maps)

    def skimage_regions(rgb: np.ndarray) -> object:
        lab = np.dstack(lab_planes(rgb))
        return segmentation.felzenszwalb(lab, 50 * 255, 0.5, 200)  # It divides the scale by 255.

    runners = {"popout": lambda rgb: felzenszwalb(lab_planes(rgb), 50, 0.5, 200)}
    compare("rc's segmentation", runners | {"scikit-image": skimage_regions}, list(photos[:30]))
    if hasattr(cv2, "saliency"):
        theirs = cv2.saliency.StaticSaliencySpectralResidual_create()
        runners = {"popout": popout.detector("sr").detect, "OpenCV": theirs.computeSaliency}
        compare("sr", runners, list(photos))


if __name__ == "__main__":
    main()
