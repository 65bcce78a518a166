"""MIL saliency, Fig. 11: white Gaussian noise at 20 and 60 dB"""

import zlib

import numpy as np

import popout
from experiments.bagged import METHODS
from experiments.map_functions import BASELINES
from experiments.study_run import StudyRun
from popout.evaluation import Sample, plots
from popout.image.read import read
from popout.image.resample import to_bytes
from popout.scoring.contenders import MapFunction

DECIBELS = (20, 60)


def noisy(method: str, decibels: float) -> MapFunction:
    """A method's map of the photo with noise this far below its mean squared value."""

    def make(sample: Sample):
        clean = read(sample.photo).pixels()[..., :3].astype(float)
        sigma = np.sqrt(np.mean(clean**2) / 10 ** (decibels / 10))
        random = np.random.default_rng(zlib.crc32(ascii(sample.name).encode()))
        photo = np.rint(random.normal(clean, sigma)).clip(0, 255).astype(np.uint8)
        return to_bytes(popout.saliency(photo, method=method))

    return make


def run(study: StudyRun) -> None:
    names = [*METHODS, *BASELINES]
    makers = {f"{name}, {level} dB": noisy(name, level) for name in names for level in DECIBELS}
    results = study.compare(names, makers)
    f = {label: np.array(found.scores["mean_f"]) for label, found in results.methods.items()}
    changes = {level: [f[f"{n}, {level} dB"] - f[n] for n in names] for level in DECIBELS}
    study.write(f"The change in each of {len(results.photos)} photos' mean F: median (quartiles).")
    cells = [
        ["{:+.3f} ({:+.3f} to {:+.3f})".format(*np.percentile(one, [50, 25, 75])) for one in every]
        for every in changes.values()
    ]
    study.table(
        [["method", *(f"{level} dB" for level in DECIBELS)], *zip(names, *cells, strict=True)]
    )
    for axes, level in zip(plots.panels(2, size=(5.4, 3.4)), DECIBELS, strict=True):
        axes.boxplot(changes[level], flierprops={"markersize": 2})
        axes.set_xticks(range(1, len(names) + 1), names, rotation=30, ha="right")
        axes.set(title=f"{level} dB", ylabel="Change in mean F")
    study.plot(axes)
