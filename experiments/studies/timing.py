"""Ranking Saliency, Table 3: run times"""

import functools

import popout
from benchmarks.common import race
from experiments.lab import Lab
from experiments.makers import BASELINES
from popout.image.read import read


def run(lab: Lab) -> None:
    photos = [read(sample.photo).pixels() for sample in lab.dataset.subset(100)]
    names = ("ranking", "mr", *BASELINES)
    times = race({name: functools.partial(popout.saliency, method=name) for name in names}, photos)
    lab.write(f"From decoded pixels to the full-size map, on one thread, for {len(photos)} photos:")
    lab.table([["method", "ms a photo"], *([k, f"{1000 * v:.1f}"] for k, v in times.items())])
