"""Equations (3) to (10) of *Ranking Saliency*, written directly, in float64."""

import numpy as np


def unit(values):
    return (values - values.min()) / np.ptp(values)


def touching(labels):
    linked = np.zeros((labels.max() + 1,) * 2, bool)
    for grid in (labels, labels.T):
        linked[grid[:-1], grid[1:]] = linked[grid[1:], grid[:-1]] = True
    np.fill_diagonal(linked, False)
    return linked


def sides(labels):
    nodes = np.arange(labels.max() + 1)
    return [np.isin(nodes, line) for line in (labels[0], labels[-1], labels[:, 0], labels[:, -1])]


def weights(layers, feature, method):
    """Equation (5). ``layers`` are label pictures, and ``feature`` is (H, W, d)."""
    starts = np.cumsum([0] + [labels.max() + 1 for labels in layers])
    w = np.zeros((starts[-1], starts[-1]))
    for level, labels in enumerate(layers):
        linked = touching(labels)
        if level == 0 and method.closed_loop:
            border = np.any(sides(labels), axis=0)
            linked |= np.outer(border, border)
        if level == 0 and method.two_hop:
            linked |= linked @ linked
        np.fill_diagonal(linked, False)
        means = np.array([feature[labels == node].mean(axis=0) for node in range(len(linked))])
        distance = unit(np.linalg.norm(means[:, None] - means, axis=2)[linked])
        block = w[starts[level] : starts[level + 1], starts[level] : starts[level + 1]]
        block[linked] = np.exp(-distance / (method.region_sigma2 if level else method.sigma2))
        if level:
            w[layers[0], labels + starts[level]] = w[labels + starts[level], layers[0]] = (
                method.gamma
            )
    return w


def affinity(w, method):
    """Equation (2) or (4)."""
    d = w.sum(axis=1)
    if method.normalised:
        a = np.linalg.inv(np.eye(len(w)) - method.alpha * w / np.sqrt(np.outer(d, d)))
    else:
        a = np.linalg.inv(np.diag(d) - method.alpha * w)
    return a - np.diag(np.diag(a)) if method.zero_diagonal else a


def rank(a, queries):
    """Equations (3), (8) and (9): queries are 0 on the regions, and only superpixels score."""
    count = len(queries)
    return unit(a[:count, :count] @ queries)


def stages(layers, lab, method, single_scale):
    a = affinity(weights(layers, lab, method), method)
    queries = sides(layers[0]) if method.separate_sides else [np.any(sides(layers[0]), axis=0)]
    combine = {"product": np.prod, "sum": np.sum, "min": np.min, "max": np.max}[method.operator]
    first = unit(combine([1 - rank(a, side) for side in queries], axis=0))  # (6) and (7)
    if single_scale:
        return [first, rank(a, first >= first.mean())]
    second = rank(a, first)
    a = affinity(weights(layers, second[layers[0]][..., None], method), method)
    return [first, second, rank(a, second)]  # (10)
