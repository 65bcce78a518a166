"""Undirected edges, as int32 (m, 2) with the lower node first, sorted and without repeats."""

from __future__ import annotations

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from popout._jit import kernel
from popout._types import Floats, Ints

_ONE = np.uint64(1)


def edge_set(pairs: Ints, count: int) -> Ints:
    """Return the distinct edges among ``pairs`` of ``count`` nodes, without loops."""
    return _listed(_linked(pairs, count))


def two_hop(pairs: Ints, count: int) -> Ints:
    """Return the edges among ``pairs``, and one from each node to its neighbours' neighbours."""
    near = _linked(pairs, count)
    far = near.copy()
    _spread(_listed(near), near, far)
    return _listed(far)


def clique(nodes: Ints) -> Ints:
    """Return pairs that join every one of ``nodes`` to every other."""
    nodes = nodes.astype(np.int32)
    return np.column_stack([np.repeat(nodes, len(nodes)), np.tile(nodes, len(nodes))])


def distances(features: Floats, edges: Ints) -> Floats:
    """Return the Euclidean length of each edge, for ``features`` shaped (n,) or (n, d)."""
    lengths = np.empty(len(edges), np.float32)
    _lengths(np.ascontiguousarray(features, np.float32).reshape(len(features), -1), edges, lengths)
    return lengths


def _linked(pairs: Ints, count: int) -> Ints:
    """The adjacency matrix, with 64 columns to a word."""
    bits = np.zeros((count, (count + 63) // 64), np.uint64)
    _set_bits(np.ascontiguousarray(pairs, np.int32), bits)
    return bits


def _listed(bits: Ints) -> Ints:
    edges = np.empty((int(np.bitwise_count(bits).sum()) // 2, 2), np.int32)
    return edges[: _list_bits(bits, edges)]


@kernel
def _set_bits(pairs: Ints, bits: Ints) -> None:
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        bits[i, j >> 6] |= _ONE << np.uint64(j & 63)
        bits[j, i >> 6] |= _ONE << np.uint64(i & 63)


@kernel
def _spread(edges: Ints, near: Ints, far: Ints) -> None:
    for k in range(len(edges)):
        i, j = edges[k, 0], edges[k, 1]
        for word in range(near.shape[1]):
            far[i, word] |= near[j, word]
            far[j, word] |= near[i, word]


@kernel
def _list_bits(bits: Ints, edges: Ints) -> int:
    found = 0
    for i in range(len(bits)):
        for word in range(i >> 6, bits.shape[1]):
            rest = bits[i, word]
            while rest:
                j = (word << 6) + np.int64(trailing_zeros(rest))
                if j > i:
                    edges[found, 0], edges[found, 1] = i, j
                    found += 1
                rest &= rest - _ONE
    return found


@kernel
def _lengths(features: Floats, edges: Ints, lengths: Floats) -> None:
    for k in range(len(edges)):
        i, j, total = edges[k, 0], edges[k, 1], np.float32(0)
        for d in range(features.shape[1]):
            step = features[i, d] - features[j, d]
            total += step * step
        lengths[k] = np.sqrt(total)
