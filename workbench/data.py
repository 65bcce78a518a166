"""Where the research data is, BSDS500's boundaries, and labelled faces."""

import csv
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from popout.image.read import read

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("POPOUT_DATA", ROOT.parent / "shared" / "data"))


def bsds(data: Path, part: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each photo, with the boundaries that people drew on it as bool (people, H, W)."""
    for photo in sorted((data / "BSDS500" / "images" / part).iterdir()):
        truth = data / "BSDS500" / "groundTruth" / part / f"{photo.stem}.mat"
        people = loadmat(truth)["groundTruth"][0]
        yield read(photo).pixels(), np.array([p["Boundaries"][0, 0] for p in people], bool)


def labelled_faces(folder: Path) -> dict[str, np.ndarray]:
    """By photo, a row of left, top, right, bottom and score for each face in ``faces.csv``."""
    rows: dict[str, list[list[str]]] = {path.name: [] for path in (folder / "images").iterdir()}
    with (folder / "faces.csv").open(newline="") as file:
        for name, *numbers in list(csv.reader(file))[1:]:
            rows.get(name, []).append(numbers)
    return {name: np.array(rows[name], float).reshape(-1, 5) for name in sorted(rows)}
