"""Rebuild the shipped MIL models from the BSDS500 and DUTS-TR folders in POPOUT_DATA."""

from __future__ import annotations

import argparse
from pathlib import Path

from popout.datasets import load_dataset
from popout.detectors.mil import SHIPPED
from popout.training import train
from popout.training.procedure import LEARNERS
from recipes.mil.cues import learn_cues
from workbench.data import DATA, bsds

PHOTOS = 200


def main() -> None:
    parser = argparse.ArgumentParser("python -m recipes.mil", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED, metavar="FOLDER")
    output = parser.parse_args().output
    cues = learn_cues(list(bsds(DATA, "train")))
    dataset = load_dataset(DATA / "DUTS-TR").subset(PHOTOS)
    for learner in LEARNERS:
        path = output / f"{learner}.model"
        train(dataset, learner=learner, cues=cues, set_aside=0, jobs=1).save(path)
        print(path, flush=True)


if __name__ == "__main__":
    main()
