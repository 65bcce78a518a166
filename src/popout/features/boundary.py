"""The probability of a boundary: Martin, Fowlkes and Malik (2004).

A disc around a pixel is cut in two at eight angles. The χ² distance between the halves'
histograms is a gradient, and a logistic model weighs those of brightness, colour and texture.
Gradients are computed only at the pixels asked for.
"""

from __future__ import annotations

import functools

import numpy as np
from scipy.special import expit

from popout._jit import kernel
from popout._types import Floats, Ints

ORIENTATIONS = 8
CUES = ("brightness", "green-red", "blue-yellow", "texture")
_RADII = (3, 4, 4, 6)
_BINS = 64
_LAB_BINS = ((0.0, 100.0), (-80.0, 80.0), (-80.0, 80.0))
_SOFTNESS = (4.0, 1.5, 1.5, 0.1)
"""The σ, in bins, over which each cue's value is spread. A texton stays in its own bin."""


def gradients(lab: Floats, textons: Ints, ys: Ints, xs: Ints) -> Floats:
    """Return float32 (pixels, 8, 4) in 0..1: at each orientation, the gradient of each cue."""
    binned = [
        np.clip((plane - low) * (_BINS / (high - low)), 0, _BINS - 1).astype(np.uint8)
        for plane, (low, high) in zip(lab, _LAB_BINS, strict=True)
    ]
    found = np.empty((len(CUES), len(ys), ORIENTATIONS), np.float32)
    for bins, radius, softness, out in zip(
        (*binned, textons), _RADII, _SOFTNESS, found, strict=True
    ):
        padded = np.pad(bins, radius, mode="symmetric")
        down, across, sectors = _disc(radius)
        width = padded.shape[1]
        centres = np.asarray((ys + radius) * width + xs + radius, np.int64)
        scratch = np.empty((2 * ORIENTATIONS + 2, _BINS), np.float32)
        votes = _votes(softness) * np.float32(2 / len(sectors))
        _halves(padded.ravel(), centres, down * width + across, sectors, votes, scratch, out)
    return found.transpose(1, 2, 0)


def probability(gradients: Floats, weights: Floats) -> Floats:
    """The logistic model at the likeliest orientation. ``weights`` ends with the intercept."""
    return expit((gradients @ weights[:-1]).max(axis=1) + weights[-1])


@functools.cache
def _disc(radius: int) -> tuple[Ints, Ints, Ints]:
    """The offsets around a centre, and the sixteenth of a turn in which each lies."""
    down, across = np.indices((2 * radius + 1,) * 2, np.int64).reshape(2, -1) - radius
    squared = down**2 + across**2
    inside = (squared > 0) & (squared <= radius * (radius + 1))
    down, across = down[inside], across[inside]
    turns = np.floor(np.arctan2(down, across) * ORIENTATIONS / np.pi + 1e-6)
    return down, across, turns.astype(np.int64) % (2 * ORIENTATIONS)


@functools.cache
def _votes(softness: float) -> Floats:
    """Row b is what a pixel in bin b adds to a histogram."""
    apart = np.subtract.outer(np.arange(_BINS), np.arange(_BINS))
    votes = np.exp(-((apart / softness) ** 2) / 2) * (abs(apart) <= 3 * softness)
    return (votes / votes.sum(axis=1, keepdims=True)).astype(np.float32)


@kernel
def _halves(
    bins: Ints,
    centres: Ints,
    offsets: Ints,
    sectors: Ints,
    votes: Floats,
    scratch: Floats,
    found: Floats,
) -> None:
    one, other = 2 * ORIENTATIONS, 2 * ORIENTATIONS + 1
    width = scratch.shape[1]
    for at in range(len(centres)):
        for sector in range(len(scratch)):
            for b in range(width):
                scratch[sector, b] = 0
        for k in range(len(offsets)):
            into, vote = scratch[sectors[k]], votes[bins[centres[at] + offsets[k]]]
            for b in range(width):
                into[b] += vote[b]
        gap, whole = scratch[one], scratch[other]
        for turn in range(ORIENTATIONS):
            near, far = scratch[turn], scratch[turn + ORIENTATIONS]
            for b in range(width):
                gap[b] += near[b] - far[b]
                whole[b] += near[b] + far[b]
        for b in range(width):
            whole[b] = np.float32(0.5) / (whole[b] + np.float32(1e-6))
        for turn in range(ORIENTATIONS):
            near, far, total = scratch[turn], scratch[turn + ORIENTATIONS], np.float32(0)
            for b in range(width):
                total += gap[b] * gap[b] * whole[b]
                gap[b] -= np.float32(2) * (near[b] - far[b])
            found[at, turn] = total
