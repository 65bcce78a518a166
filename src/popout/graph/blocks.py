"""Solving a narrow band matrix with NumPy alone, so that nothing is compiled or imported for it."""

from __future__ import annotations

import numpy as np

from popout._types import Floats, Ints

_SMALLEST = 16
"""Smaller blocks cost more in calls than they save in arithmetic."""


def solve_by_blocks(diagonal: Floats, edges: Ints, weights: Floats, y: Floats) -> Floats:
    """Return f of (diag(``diagonal``) − W) f = y, where W has ``weights`` at ``edges``.

    Edges have the lower node first. In blocks as wide as the longest edge, each is linked only to
    the next, so they are eliminated in turn.
    """
    lower, higher = edges.T
    size = int((higher - lower).max(initial=_SMALLEST))
    count = -(-len(y) // size)
    # A block's rows hold its own columns, those of the next block, and y.
    rows = np.zeros((count * size, 2 * size + 1))
    rows[: len(y), -1] = y
    rows[lower, higher - lower // size * size] = -weights
    blocks = rows.reshape(count, size, -1)
    own = blocks[..., :size] + blocks[..., :size].swapaxes(1, 2)
    padded = np.concatenate([diagonal, np.ones(len(rows) - len(y))])
    own.reshape(count, -1)[:, :: size + 1] = padded.reshape(count, size)

    solved: list[Floats] = []
    for k, rest in enumerate(blocks[..., size:]):
        if k:
            taken = blocks[k - 1, :, size:-1].T @ solved[-1]
            own[k] -= taken[:, :-1]
            rest[:, -1] -= taken[:, -1]
        solved.append(np.linalg.solve(own[k], rest))
    f = np.zeros((count + 1, size))
    for k in reversed(range(count)):
        f[k] = solved[k][:, -1] - solved[k][:, :-1] @ f[k + 1]
    return f.ravel()[: len(y)]
