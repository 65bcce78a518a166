"""From scores of superpixels to scores of pixels, without the superpixels' steps.

Each pixel is taken as one more node of the graph, linked to its own superpixel and to those that
touch it. Its score is then their mean, weighted by how like each it is in colour and in place.
"""

from __future__ import annotations

import math

import numpy as np

from popout._jit import lean_kernel
from popout._types import Floats, Ints
from popout.regions.partition import Regions

SCALES = 10.0, 7.0, 7.0, 1.8
"""The differences in L, a and b, and in place (in superpixels), that weaken a link to a quarter."""
TOLERANCE = 0.005
"""Scores this close count as equal, which spares blending most of a picture."""


def blend(regions: Regions, lab: Floats, means: Floats, scores: Floats) -> Floats:
    """Return float32 (H, W), given the Lab planes and each region's mean Lab and score."""
    step = math.sqrt(regions.labels.size / regions.count)
    scales = 1 / np.array([*SCALES[:3], SCALES[3] * step], np.float32)
    places = regions.centres * regions.labels.shape - 0.5
    nodes = np.column_stack([means, places, scores]).astype(np.float32)

    own = np.arange(regions.count)
    source, target = np.concatenate([regions.edges, regions.edges[:, ::-1], np.c_[own, own]]).T
    unsettled = np.zeros(regions.count, bool)
    unsettled[source[np.abs(scores[source] - scores[target]) > TOLERANCE]] = True
    links = np.flatnonzero(unsettled[source])
    links = links[source[links].argsort(kind="stable")]
    starts = np.searchsorted(source[links], np.arange(regions.count + 1))

    blended = np.empty(regions.labels.shape, np.float32)
    _blend(regions.labels, lab, scales, starts, nodes, nodes[target[links]], blended)
    return blended


@lean_kernel
def _blend(
    labels: Ints,
    lab: Floats,
    scales: Floats,
    starts: Ints,
    nodes: Floats,
    near: Floats,
    blended: Floats,
) -> None:
    one = np.float32(1)
    sl, sa, sb, place = scales[0], scales[1], scales[2], scales[3]
    for y in range(len(labels)):
        for x in range(labels.shape[1]):
            label = np.uint32(labels[y, x])
            first, last = np.uint32(starts[label]), np.uint32(starts[label + 1])
            if first == last:
                blended[y, x] = nodes[label, 5]
                continue
            light, green, blue = lab[0, y, x], lab[1, y, x], lab[2, y, x]
            total = weights = np.float32(0)
            for k in range(first, last):
                dl, da = sl * (light - near[k, 0]), sa * (green - near[k, 1])
                db = sb * (blue - near[k, 2])
                dy, dx = place * (np.float32(y) - near[k, 3]), place * (np.float32(x) - near[k, 4])
                root = one / ((one + dl * dl + da * da + db * db) * (one + dy * dy + dx * dx))
                total += root * root * near[k, 5]
                weights += root * root
            blended[y, x] = total / weights
