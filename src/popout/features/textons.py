"""Textons (Malik et al., 2001): each pixel's nearest prototype among filter responses."""

from __future__ import annotations

import functools

import cv2
import numpy as np

from popout._jit import kernel
from popout._types import Floats, Ints

COUNT = 64
_ORIENTATIONS = 6
_SIGMA, _ELONGATION, _REACH = 0.8, 2.0, 3
_WEBER = 2.0
"""The response, in units of L, beyond which contrast counts only as its logarithm."""


@functools.cache
def filter_bank() -> Floats:
    """Equation (5) as float32 (12, 7, 7): at each orientation, an even and an odd filter.

    The even one is a Gaussian's second derivative across its length, and the odd one is the
    Hilbert transform of that. Each has a mean of 0, and absolute values that sum to 1.
    """
    # At frequency ω the even profile is −ω²·exp(−ω²σ²/2), and the odd one is a quarter turn on.
    omega = np.linspace(0, 8 / _SIGMA, 256)
    spectrum = -(omega**2) * np.exp(-((omega * _SIGMA) ** 2) / 2)
    y, x = np.indices((2 * _REACH + 1,) * 2) - _REACH
    filters = []
    for angle in np.arange(_ORIENTATIONS) * np.pi / _ORIENTATIONS:
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        envelope = np.exp(-((along / (_ELONGATION * _SIGMA)) ** 2) / 2)
        for wave in (np.cos, np.sin):
            taps = envelope * (wave(across[..., None] * omega) @ spectrum)
            taps -= taps.mean()
            filters.append(taps / np.abs(taps).sum())
    return np.array(filters, np.float32)


def responses(light: Floats) -> Floats:
    """Return float32 (12, H, W) for the L plane, with strong contrast compressed."""
    found = np.array([cv2.filter2D(light, -1, taps) for taps in filter_bank()])
    length = np.sqrt(np.einsum("fyx,fyx->yx", found, found)) + np.float32(1e-6)
    found *= np.log1p(length / _WEBER) / length
    return found


def texton_map(light: Floats, textons: Floats) -> Ints:
    """Return uint8 (H, W): which of ``textons`` (up to 256, 12) is nearest at each pixel."""
    found = responses(light).reshape(len(filter_bank()), -1)
    nearest = np.empty(light.size, np.uint8)
    _nearest(found, np.array(textons, np.float32), np.empty((3, 512), np.float32), nearest)
    return nearest.reshape(light.shape)


@kernel
def _nearest(planes: Floats, prototypes: Floats, scratch: Floats, nearest: Ints) -> None:
    distance, best, winner = scratch[0], scratch[1], scratch[2]
    for start in range(0, len(nearest), len(best)):
        count = min(len(best), len(nearest) - start)
        for x in range(count):
            best[x] = np.inf
        for k in range(len(prototypes)):
            for x in range(count):
                distance[x] = 0
            for f in range(len(planes)):
                row, value = planes[f, start:], prototypes[k, f]
                for x in range(count):
                    distance[x] += (row[x] - value) * (row[x] - value)
            for x in range(count):
                old, least = winner[x], best[x]
                winner[x] = np.float32(k) if distance[x] < least else old
                best[x] = min(distance[x], least)
        for x in range(count):
            nearest[start + x] = np.uint8(winner[x])
