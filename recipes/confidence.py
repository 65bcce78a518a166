"""Calibrate ``confidence``: print the weights for analysis/confidence.py, and how well they do.

    python -m recipes.confidence guided ranking

No network was trained on these photos. The mattes count as much as the validation part of DUTS-TR,
whose rough masks hold back even a perfect cut-out.
"""

from __future__ import annotations

import argparse

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import popout
from popout.analysis.confidence import signs
from popout.datasets import load_dataset
from popout.scoring.measures.mattes import score_matte
from workbench.data import DATA


def measured(samples: list, method: str) -> np.ndarray:
    """A row for each photo that has a subject: its signs, then its soft IoU."""
    rows = []
    for sample in samples:
        analysis = popout.analyse(sample.photo, method=method)
        if not analysis.empty:
            overlap = score_matte(popout.alpha(analysis), sample.alpha())["soft_iou"]
            rows.append(
                [*signs(analysis.working, analysis.working_map, analysis.threshold), overlap]
            )
    return np.array(rows)


def distances(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.abs(expit(-rows[:, :-1] @ weights) - rows[:, -1])


def fitted(*sets: np.ndarray) -> np.ndarray:
    """The weights with the least mean distance, each set counting alike.

    Small distances count by their square, or the many good photos would drown the few bad ones.
    """

    def cost(weights: np.ndarray) -> float:
        spread = sum(np.hypot(distances(weights, rows), 0.03).mean() for rows in sets)
        return spread + 1.33e-4 * np.square(weights[1:]).sum()

    return minimize(cost, np.eye(sets[0].shape[1] - 1)[0] * -2).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="+")
    parser.add_argument("--photos", type=int, default=500, help="from DUTS-TR's validation part")
    arguments = parser.parse_args()
    photos = list(load_dataset(DATA / "DUTS-TR", kind="masks"))
    held_out = np.random.default_rng(0).permutation(len(photos))[: min(500, arguments.photos)]
    true = [sample for kind in sorted((DATA / "mattes").iterdir()) for sample in load_dataset(kind)]
    for method in arguments.methods:
        snapshots, mattes = measured([photos[n] for n in held_out], method), measured(true, method)
        weights = fitted(snapshots, mattes)
        unseen = [
            distances(fitted(snapshots, np.delete(mattes, n, 0)), mattes[n : n + 1])
            for n in range(len(mattes))
        ]
        print(f"{method}: {tuple(weights.round(3).tolist())}")
        print(f"  mean distance {distances(weights, snapshots).mean():.3f} on DUTS-TR's validation")
        print(f"  part, and {np.mean(unseen):.3f} on mattes, each left out of the fit in turn")
        confidence, bad = expit(-snapshots[:, :-1] @ weights), snapshots[:, -1] < 0.85
        for threshold in (0.9, 0.93, 0.95, 0.97):
            under = confidence < threshold
            print(
                f"  under {threshold}: {under.mean():.0%}, and {under[bad].mean():.0%} of the bad"
            )


if __name__ == "__main__":
    main()
