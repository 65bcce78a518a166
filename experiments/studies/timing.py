"""Ranking Saliency, Table 3: run times"""

import functools

import popout
from experiments.map_functions import BASELINES
from experiments.study_run import StudyRun
from popout.image.read import read
from workbench.timing import race


def run(study: StudyRun) -> None:
    photos = [read(sample.photo).pixels() for sample in study.dataset.subset(100)]
    names = ("ranking", "mr", *BASELINES)
    times = race({name: functools.partial(popout.saliency, method=name) for name in names}, photos)
    study.write(
        f"From decoded pixels to the full-size map, on one thread, for {len(photos)} photos:"
    )
    study.table([["method", "ms a photo"], *([k, f"{1000 * v:.1f}"] for k, v in times.items())])
