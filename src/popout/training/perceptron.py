"""Fitting an adapted model's head, by AdamW on the cross-entropy."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from popout._threads import one_blas_thread
from popout._types import Floats
from popout.detectors.adapted.cues import OWN_CUES
from popout.detectors.adapted.head import Head
from popout.detectors.ranked_prior import sigmoid
from popout.errors import DataError
from popout.training.pixels import LabelledPixels

_HIDDEN = 48, 24
_EPOCHS, _BATCH, _RATE, _DECAY = 10, 256, 4e-3, 0.4
_DROPPED = 0.5
"""The share of the networks' cues hidden at each step, against learning photos by heart."""


def fit_head(photos: Sequence[LabelledPixels], seed: int) -> Head:
    """The head starts as the prior, and moves as far from it as the photos ask."""
    cues, wanted, weights = map(np.concatenate, zip(*photos, strict=True))
    if wanted.max() < 0.5 or wanted.min() > 0.5:
        missing = "object" if wanted.max() < 0.5 else "background"
        raise DataError(f"the masks have no {missing} to learn from")
    random, weights = np.random.default_rng(seed), weights / weights.mean()
    some = cues[random.integers(len(cues), size=10_000)].astype(np.float32)
    mean, spread = some.mean(axis=0), some.std(axis=0) + np.float32(0.01)

    sizes = list(itertools.pairwise([cues.shape[1], *_HIDDEN, 1]))
    matrices = [random.standard_normal(size, np.float32) / size[0] ** 0.5 for size in sizes]
    biases = [np.zeros(outputs, np.float32) for _, outputs in sizes]
    matrices[-1][:], prior = 0, np.ones(1, np.float32)
    parameters = [*matrices, *biases, prior]
    moments = [(np.zeros_like(p), np.zeros_like(p)) for p in parameters]
    kept = (random.random((8 * _BATCH, cues.shape[1])) > _DROPPED) / (1 - _DROPPED)
    kept[:, :OWN_CUES] = 1
    scales = (kept / spread).astype(np.float32)

    steps = max(600, _EPOCHS * len(cues) // _BATCH)
    with one_blas_thread:
        for step in range(1, steps + 1):
            rows, start = random.integers(len(cues), size=_BATCH), random.integers(7 * _BATCH)
            raw = cues[rows].astype(np.float32)
            inputs = (raw - mean) * scales[start : start + _BATCH]
            slopes = gradients(parameters, inputs, raw[:, 0], wanted[rows], weights[rows])
            rate = _RATE * min(step / 100, 1 - step / steps)
            for values, slope, (first, second) in zip(parameters, slopes, moments, strict=True):
                first += 0.1 * (slope - first)
                second += 0.01 * (slope * slope - second)
                values *= 1 - rate * _DECAY * (values.ndim > 1)
                values -= rate * first / (np.sqrt(second) + 1e-8)
        matrices[0] /= spread[:, None]
        biases[0] -= mean @ matrices[0]
    return Head(tuple(matrices), tuple(biases), float(prior[0]))


def gradients(
    parameters: Sequence[Floats], inputs: Floats, prior: Floats, wanted: Floats, weights: Floats
) -> list[Floats]:
    """The weighted mean cross-entropy's slope for each matrix, each bias and the prior's share."""
    depth = len(parameters) // 2
    matrices, biases, share = parameters[:depth], parameters[depth:-1], parameters[-1]
    layers = [inputs]
    for matrix, bias in zip(matrices[:-1], biases[:-1], strict=True):
        layers.append(np.maximum(layers[-1] @ matrix + bias, 0))
    logits = (layers[-1] @ matrices[-1] + biases[-1])[:, 0] + share * prior
    error = ((sigmoid(logits) - wanted) * weights / len(inputs))[:, None]
    of_matrices, of_biases, of_share = [], [], prior @ error
    for index in reversed(range(depth)):
        of_matrices.append(layers[index].T @ error)
        of_biases.append(error.sum(axis=0))
        if index:
            error = (error @ matrices[index].T) * (layers[index] > 0)
    return [*of_matrices[::-1], *of_biases[::-1], of_share]
