"""Leaving out the dullest stretches of a picture that is far too long to carve seam by seam."""

from __future__ import annotations

import itertools
import math

import cv2
import numpy as np

from popout._types import Bools, Floats, Ints, Map, Pixels, Size

_SPARE = 2
"""An excerpt is this many times as long as the result, so that seams still have a choice."""
_WORK = 10**10
"""Seams times pixels. Less is quick enough to carve."""


def excerpt_size(start: Size, target: Size) -> Size:
    """What is left of ``start`` for seams to work on: usually all of it."""
    axis = int(start[1] / target[1] > start[0] / target[0])
    length = _SPARE * target[axis]
    if start[axis] < 2 * length or (start[axis] - length) * math.prod(start) < _WORK:
        return start
    return (start[0], length) if axis else (length, start[1])


def best_lines(worth: Floats, subject: Bools, kept: Bools, unwanted: Bools, count: int) -> Ints:
    """The ``count`` lines to hold on to, in order and in few runs.

    They are those ``kept``, then as many whole runs of ``subject`` as the result has room for,
    then what lies around these.
    """
    chosen, room = kept.copy(), count // _SPARE
    worth, subject = np.where(unwanted, 0, worth), subject & ~unwanted
    edges = np.flatnonzero(np.diff(subject, prepend=False, append=False)).reshape(-1, 2)
    runs = sorted(itertools.starmap(slice, edges), key=lambda run: -worth[run].sum())
    left = room - int(chosen.sum())
    for run in runs:
        if (more := int((~chosen[run]).sum())) <= left:
            chosen[run], left = True, left - more
        elif run is runs[0]:
            break
    if not (chosen & subject).any() and left > 0:  # No subject, or one that is too long.
        sums = np.cumsum(np.r_[0, worth])
        first = int((sums[left:] - sums[:-left]).argmax())
        chosen[first : first + left] = True
    distance = cv2.distanceTransform((~chosen).view(np.uint8)[None], cv2.DIST_L1, 3)[0]
    return np.sort(np.lexsort((distance, unwanted & ~kept))[:count])


def worth_of_lines(
    rgb: Pixels, saliency: Map, detail: float, axis: int, length: int
) -> tuple[Floats, Bools]:
    """Of ``length`` columns (``axis`` 0) or rows (1): a seam's cost, and if a subject is there."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    edges = np.abs(cv2.Sobel(grey, cv2.CV_32F, 1 - axis, axis, ksize=1))
    mean, most, edges = (
        cv2.resize(line[None], (length, 1))[0]
        for line in (saliency.mean(axis=axis), saliency.max(axis=axis), edges.mean(axis=axis))
    )
    return 510 * mean + detail * edges, most > 0.5
