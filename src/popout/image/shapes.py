"""Small operations on boolean regions."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from popout._types import Bools, Ints, Map


def grown(region: Bools, radius: int) -> Bools:
    """``region`` and what is within ``radius`` steps of it."""
    return cv2.dilate(region.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)).view(bool)


def shrunk(region: Bools, radius: int) -> Bools:
    """What is more than ``radius`` steps inside ``region``."""
    return ~grown(~region, radius)


def joined_to(region: Bools, seeds: Bools) -> Bools:
    """The connected parts of ``region`` that hold any of ``seeds``."""
    count, labels = cv2.connectedComponents(region.view(np.uint8))
    kept = np.zeros(count, bool)
    kept[labels[seeds & region]] = True
    return kept.take(labels)


def depth(region: Bools) -> Map:
    """How far each pixel is inside ``region``. The picture's border is an edge too."""
    return cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]


def distance_from(region: Bools) -> Map:
    """How far each pixel is outside ``region``."""
    return cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, 3)


def nearest(regions: Sequence[Bools]) -> Ints:
    """For each pixel, the index of the region that is closest."""
    return np.argmin([distance_from(region) for region in regions], axis=0)


def innermost(region: Bools) -> tuple[int, int]:
    """(x, y) of the pixel that is farthest inside ``region``."""
    y, x = np.unravel_index(depth(region).argmax(), region.shape)
    return int(x), int(y)


def share(region: Bools, within: Bools) -> float:
    """How much of ``region`` lies ``within`` another; 0 if it is empty."""
    return int(np.count_nonzero(region & within)) / max(1, int(np.count_nonzero(region)))


def overlap(first: Bools, second: Bools) -> float:
    """The intersection over the union."""
    return share(first | second, first & second)
