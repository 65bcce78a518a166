"""From a picture to bags of six-feature instances: what training and detection share."""

from __future__ import annotations

import math
from typing import ClassVar, NamedTuple

import numpy as np

from popout._options import choice, number, option
from popout._types import Bools, Floats, Ints, Pixels
from popout.detectors.base import Detector
from popout.features import boundary
from popout.features.contrast import COLOUR_SPACES, colour_contrast, contrast, scale_contrast
from popout.features.textons import texton_map
from popout.image.colour import lab_planes
from popout.image.resample import fit_area, resize, size_of, stretch
from popout.mil.bags import Bags
from popout.regions import Regions, mean_shift

FEATURES = ("x", "y", "colour", "texture", "scale", "boundary")
_PAPER_AREA = 400 * 300
"""Lengths and areas are in pixels of a photo this large, whatever its real size."""


class Cues(NamedTuple):
    """What the features themselves have learned."""

    textons: Floats
    boundary: Floats
    """The weights of the logistic model, with its intercept last."""


class Bagged(NamedTuple):
    """A reduced picture as bags."""

    regions: Regions
    bags: Bags
    pixels: Ints
    """The x and y of each instance."""
    exposure: Floats
    """The share of each region's outline that lies on the picture's border."""
    colours: Floats
    """Each region's mean Lab."""


def reduced(rgb: Pixels) -> Pixels:
    """The copy on which the features are computed: the paper's photos at half size."""
    return resize(rgb, fit_area(size_of(rgb), _PAPER_AREA // 4))


class BagMaker(Detector):
    """Steps 2 to 4 of Algorithm 1, and the parameters of the centre-prone prior."""

    strips_frames: ClassVar[bool] = True

    spatial_bandwidth: float = option(number(1, 60), "mean shift's reach in pixels", default=15.0)
    colour_bandwidth: float = option(number(0.1, 200), "mean shift's reach in Lab", default=10.5)
    min_region: int = option(number(20, whole=True), "the fewest pixels in a bag", default=500)
    sampled: float = option(number(0, 0.25), "the share of pixels that are instances", default=0.01)
    colour_space: str = option(choice(*COLOUR_SPACES), "where colours are compared", default="hsv")
    support: float = option(number(0.01), "how far, squared, support reaches", default=0.4)
    smoothing: float = option(number(0, 1), "the say of near, alike segments", default=0.6)
    mu: float = option(number(0, 1), "μ: the share of outline allowed on the border", default=0.04)

    def bagged(self, rgb: Pixels, cues: Cues) -> Bagged:
        """Segment ``rgb``, sample each segment, and describe the samples by ``FEATURES``."""
        rgb = reduced(rgb)
        lab, (width, height) = lab_planes(rgb), size_of(rgb)
        area = width * height / _PAPER_AREA
        spatial = max(1.0, self.spatial_bandwidth * math.sqrt(area))
        regions = mean_shift(lab, spatial, self.colour_bandwidth, self.min_region * area)
        sizes = np.clip(np.rint(regions.areas * self.sampled / area), 1, regions.areas).astype(int)
        ys, xs = np.divmod(_sample(regions, sizes), width)
        textons = texton_map(lab[0], cues.textons)
        texture = Bags(contrast(textons, cues.textons, ys, xs, self.support)[:, None], sizes)
        features: list[Floats] = [
            (xs + 0.5) / width,
            (ys + 0.5) / height,
            stretch(colour_contrast(rgb, self.colour_space, ys, xs, self.support)),
            stretch(texture.spread(texture.means()[:, 0])),  # One pixel alone has no texture.
            stretch(scale_contrast(lab, ys, xs)),
            boundary.probability(boundary.gradients(lab, textons, ys, xs), cues.boundary),
        ]
        bags = Bags(np.stack(features, axis=1, dtype=np.float32), sizes)
        return Bagged(
            regions, bags, np.column_stack([xs, ys]), _exposure(regions), regions.means(lab)
        )

    def inner(self, bagged: Bagged) -> Bools:
        """Which bags the border rule spares. Where it would spare none, the least exposed."""
        return bagged.exposure <= max(self.mu, bagged.exposure.min())


def _sample(regions: Regions, sizes: Ints) -> Ints:
    """Flat indices of ``sizes`` random pixels of each region in turn, the same on every call."""
    shuffled = np.random.RandomState(0).permutation(regions.labels.size)  # Its stream is frozen.
    owners = regions.labels.ravel()[shuffled].astype(np.uint16)  # 16 bits sort in linear time.
    grouped = shuffled[np.argsort(owners, kind="stable")]
    skipped = regions.areas.astype(int) - sizes
    return grouped[np.arange(sizes.sum()) + np.repeat(np.cumsum(skipped) - skipped, sizes)]


def _exposure(regions: Regions) -> Floats:
    """The share of each region's outline pixels that are on the border."""
    labels = regions.labels
    around = np.pad(labels, 1, constant_values=-1)
    neighbours = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
    outline = np.any([neighbour != labels for neighbour in neighbours], axis=0)
    border = np.any([neighbour < 0 for neighbour in neighbours], axis=0)
    return np.bincount(labels[border], minlength=regions.count) / np.bincount(labels[outline])
