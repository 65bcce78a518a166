"""What describes a node of the ranking graph (Fig. 14 of *Ranking Saliency*)."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from popout._types import Floats, Pixels
from popout.features.drfi import contrast_and_background
from popout.features.patterns import binary_patterns, gradient_histograms
from popout.graph import distances
from popout.regions import Regions

DESCRIPTORS: dict[str, Callable[[Pixels, Floats, Regions], Floats]] = {
    "lab": lambda rgb, lab, regions: regions.means(lab),
    # Euclidean distance between roots is the Hellinger distance between the histograms.
    "lbp": lambda rgb, lab, regions: np.sqrt(binary_patterns(rgb, regions)),
    "hog": lambda rgb, lab, regions: gradient_histograms(lab[0], regions),
    "drfi": contrast_and_background,
}


def node_features(names: Sequence[str], rgb: Pixels, lab: Floats, regions: Regions) -> Floats:
    """Return float32 (regions, d): the named descriptors, side by side. No name means Lab.

    Each is scaled so that touching regions differ by 1 in the mean square, and so has equal say.
    """
    parts = [DESCRIPTORS[name](rgb, lab, regions) for name in dict.fromkeys(names or ["lab"])]
    spreads = [np.linalg.norm(distances(part, regions.edges)) for part in parts]
    scale = np.sqrt(len(regions.edges)) / np.maximum(spreads, 1e-6)
    return np.hstack([part * by for part, by in zip(parts, scale, strict=True)], dtype=np.float32)
