"""Superpixels only where a map is in doubt, which is usually a band along the subject's outline.

The picture is divided into square cells, and each cell in or beside the band seeds a superpixel.
Samples choose among the centres of the 3×3 cells around them, as in SLIC. No pixel is ever
labelled, and the grid says which superpixels are neighbours. So each step is a stack of small
matrix products, and the default method needs no compiled code.
"""

from __future__ import annotations

import math

import cv2
import numpy as np

from popout._types import Array, Floats, Ints, Pixels

_OPPONENT = np.array([[0.083, 0.28, 0.028], [0.374, -0.573, 0.199], [0.132, 0.409, -0.541]], "f4")
"""Lab's three axes at mid grey, straight from sRGB. It ranks as well as Lab itself."""
_SAMPLES, _ITERATIONS = 3, 3
"""The samples along a cell's side, and how often they choose a centre."""
_COMPACTNESS, _PRIOR = 9.0, 15.0
"""What a cell's width and the prior's whole range count for in that choice, against colour."""
SCALES = np.array([5, 3, 3, 1.8], np.float32)
"""The differences in each colour, and in place (in cells), that weaken a pixel's link to 1/4."""

_AROUND = np.mgrid[-1:2, -1:2].reshape(2, -1)
_NEAR = np.array(np.nonzero(np.hypot(*np.mgrid[-2:3, -2:3]) < 2.5)) - 2
"""The offsets of the cells that a pixel may join, and of those that a superpixel is linked to."""
_BESIDE = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_COLOUR, _PLACE, _SCORE, _SHARE = slice(3), slice(3, 5), 5, 6


class Band:
    """Superpixels where ``logits`` are under ``sure``, as fine as ``count`` in a whole picture.

    Attributes
    ----------
    colours, priors
        Each superpixel's mean colour, in units like Lab's, and its mean probability.
    count
        How many of them are of doubtful cells. Those come first, numbered along the picture's
        shorter side so that neighbours have close numbers. The rest are the rim around them.
    edges
        The pairs whose cells are within two steps, but for those of the rim, with the lower first.
    """

    def __init__(self, rgb: Pixels, logits: Floats, sure: float, count: int) -> None:
        self._shape = height, width = logits.shape
        self._step = max(2, int(math.sqrt(logits.size / count)))
        self._cell = min(self._step, height), min(self._step, width)
        self._rgb = self._cells(rgb)

        doubtful = (np.abs(logits) < sure).view(np.uint8)
        inner = self._cells(doubtful).max(axis=1).max(axis=2)
        rim, turn = cv2.dilate(inner, _BESIDE) > inner, -1 if width > height else 1
        own = np.array(np.nonzero(inner.T if turn < 0 else inner))[::turn]
        self._seeds, self.count = np.concatenate([own, np.nonzero(rim)], axis=1), own.shape[1]
        self._numbers = np.full(np.add(inner.shape, 4), -1)
        self._numbers[tuple(self._seeds + 2)] = np.arange(self._seeds.shape[1])
        self._around, near = self._neighbours(_AROUND), self._neighbours(_NEAR)[: self.count]
        later = near > np.arange(self.count)[:, None]
        self.edges = np.array([np.nonzero(later)[0], near[later]]).T

        self._nodes = self._cluster(self._sample(rgb, logits))
        self.colours, self.priors = self._nodes[:, _COLOUR], self._nodes[:, _SCORE] / _PRIOR

    @property
    def centres(self) -> Floats:
        """(n, 2): each superpixel's mean y and x, as shares of the height and the width."""
        return (self._nodes[:, _PLACE] * (self._step / _COMPACTNESS) + 0.5) / self._shape

    def lengths(self, values: Floats) -> Floats:
        """The Euclidean length of each edge, for ``values`` (n, d) of the superpixels."""
        steps = values.take(self.edges[:, 0], axis=0)
        steps -= values.take(self.edges[:, 1], axis=0)
        return np.sqrt(np.einsum("ij,ij->i", steps, steps))

    def blend(self, scores: Floats) -> Floats:
        """From scores of superpixels to scores of the doubtful cells' pixels, for :meth:`paste`.

        Each pixel is taken as one more node, linked to the superpixels of the 3×3 cells around it.
        Its score is their mean, weighted by their size and by how like it each is in colour and
        in place.
        """
        seeds, around = self._seeds[:, : self.count], self._around[: self.count]
        nodes, pixels = self._nodes[around], self._rgb[seeds[0], :, seeds[1]]
        pixels = pixels.reshape(len(around), -1, 3).astype(np.float32)
        colours = (_OPPONENT / SCALES[:3, None]) @ pixels.swapaxes(1, 2)
        reach = np.float32(SCALES[3] * self._step)
        corners = (seeds.T * self._cell).astype(np.float32)[:, None] / reach
        places = np.indices(self._cell, np.float32).reshape(1, 2, -1) / reach

        weights = _apart(nodes[..., _COLOUR] / SCALES[:3], colours)
        weights *= _apart(nodes[..., _PLACE] / (SCALES[3] * _COMPACTNESS) - corners, places)
        np.reciprocal(np.square(weights, out=weights), out=weights)
        sizes = nodes[..., _SHARE] * (around >= 0)
        sums = np.stack([sizes * scores[around], sizes], axis=1, dtype=np.float32) @ weights
        return (sums[:, 0] / sums[:, 1]).reshape(-1, *self._cell)

    def paste(self, blended: Floats, elsewhere: Floats) -> Floats:
        """A copy of ``elsewhere`` (H, W), with what :meth:`blend` gave in the doubtful cells."""
        cells, (rows, columns) = self._cells(elsewhere), self._seeds[:, : self.count]
        cells[rows, :, columns] = blended
        return cells.reshape(len(cells) * self._cell[0], -1)[: self._shape[0], : self._shape[1]]

    def _cells(self, array: Array) -> Array:
        """A copy, padded to whole cells and indexed by row, y in the cell, column and x in it."""
        (height, width), (tall, wide) = self._shape, self._cell
        padded = cv2.copyMakeBorder(
            array, 0, -height % tall, 0, -width % wide, cv2.BORDER_REPLICATE
        )
        return padded.reshape(len(padded) // tall, tall, -1, wide, *array.shape[2:])

    def _neighbours(self, offsets: Ints) -> Ints:
        """(n, k): the superpixel at each of these offsets in the grid, or −1."""
        strides = self._numbers.shape[1], 1
        return self._numbers.take(((self._seeds.T + 2) @ strides)[:, None] + strides @ offsets)

    def _sample(self, rgb: Pixels, logits: Floats) -> Floats:
        """(n, 7, samples): colour, place and prior, scaled to count alike, and a 1."""
        within = (np.indices((_SAMPLES, _SAMPLES)).reshape(2, -1) + 0.5) / _SAMPLES
        y, x = (
            np.minimum(seeds[:, None] * side + (share * side).astype(int), length - 1)
            for seeds, side, share, length in zip(
                self._seeds, self._cell, within, self._shape, strict=True
            )
        )
        at, unit = y * self._shape[1] + x, _COMPACTNESS / self._step
        colours = rgb.reshape(-1, 3).take(at, axis=0).astype(np.float32)
        samples = np.ones((len(at), 7, _SAMPLES**2), np.float32)
        samples[:, _COLOUR] = _OPPONENT @ colours.swapaxes(1, 2)
        samples[:, 3], samples[:, 4] = unit * y, unit * x
        samples[:, _SCORE] = _PRIOR / 2 * (1 + np.tanh(logits.take(at) / 2))
        return samples

    def _cluster(self, samples: Floats) -> Floats:
        """(n, 7): the mean of each superpixel's samples, but last their number."""
        count, ways = self._around.shape
        # One more row answers for the cells that have no superpixel.
        terms = np.zeros((count + 1, 7), np.float32)
        shares = np.zeros((count + 1, ways, 7), np.float32)
        terms[-1, -1], centres = 1e30, np.einsum("ijk->ij", samples) / _SAMPLES**2
        givers = self._around.T * ways + np.arange(ways)[::-1, None]
        distances = np.empty((ways, count, _SAMPLES**2), np.float32)
        for _ in range(_ITERATIONS):
            # |s − c|² less |s|², which is the same for every centre.
            terms[:-1] = -2 * centres
            terms[:-1, -1] = np.einsum("ij,ij->i", centres[:, :-1], centres[:, :-1])
            np.matmul(terms.take(self._around, axis=0), samples, out=distances.swapaxes(0, 1))
            chosen = (distances == distances.min(axis=0)).astype(np.float32)
            np.matmul(chosen.swapaxes(0, 1), samples.swapaxes(1, 2), out=shares[:-1])
            # A centre that no sample chose stays where it is.
            sums = shares.reshape(-1, 7).take(givers, axis=0).sum(axis=0) + 1e-3 * centres
            centres = sums / sums[:, _SHARE, None]
        centres[:, _SHARE] = sums[:, _SHARE]
        return centres


def _apart(nodes: Floats, pixels: Floats) -> Floats:
    """(n, k, p): 1 + the squared distances from ``nodes`` (n, k, d) to ``pixels`` (n, d, p)."""
    own = 1 + np.einsum("ijk,ijk->ij", nodes, nodes)[..., None]
    theirs = np.einsum("ijk,ijk->ik", pixels, pixels)[:, None]
    left = np.concatenate([-2 * nodes, own, np.ones_like(own)], axis=2)
    return left @ np.concatenate([pixels, np.ones_like(theirs), theirs], axis=1)
