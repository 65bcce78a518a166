"""Where the research data is, and BSDS500's boundaries."""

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
