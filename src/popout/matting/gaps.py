"""Clearing a plain backdrop out of narrow gaps, as between an arm and a waist."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Bytes
from popout.image.shapes import grown, joined_to

_DISTINCT = 24
"""The levels from the backdrop's colour that a gap's sides must have."""
_SAME = 70
"""Of 255: how far a pixel of the gap may be from the backdrop's colour towards theirs."""
_NARROW = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))
_AJAR = 40
"""Some of a gap must already be under this alpha. A highlight or white print seldom is."""


def with_gaps_cleared(alpha: Bytes, off: Bytes) -> Bytes:
    """Open to its tip each half-open run of the backdrop's colour with the subject on both sides.

    ``off`` is how far each pixel is from that colour.
    """
    sides = cv2.morphologyEx(off, cv2.MORPH_CLOSE, _NARROW)
    by_colour = cv2.divide(off, sides, scale=255)
    flanked = sides >= _DISTINCT
    runs = flanked & (by_colour <= _SAME)
    gaps = joined_to(joined_to(runs, alpha < _AJAR), alpha > 127)
    return np.where(grown(gaps, 1) & flanked, np.minimum(alpha, by_colour) * ~gaps, alpha)
