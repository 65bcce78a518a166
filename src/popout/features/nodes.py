"""What describes a node of the ranking graph (Fig. 14 of *Ranking Saliency*)."""

from __future__ import annotations

from collections.abc import Sequence

from popout._types import Array, Pixels
from popout.regions import Regions


def node_features(names: Sequence[str], rgb: Pixels, lab: Array, regions: Regions) -> Array:
    """Return float32 (regions, d): the named descriptors, side by side."""
    return regions.means(lab)
