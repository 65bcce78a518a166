"""Settling narrow gaps: clearing a plain backdrop out of real ones, and closing false ones."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from popout._types import Bools, Bytes, Map
from popout.image.resample import to_bytes
from popout.image.shapes import grown, joined_to, shrunk

_DISTINCT = 24
"""The levels from the backdrop's colour that a gap's sides must have."""
_SAME, _PARTLY = 70, 200
"""Of 255: how far a gap's pixel may be from the backdrop's colour towards theirs; and its tip's."""
_TIP = 7
"""The most pixels that a gap goes on for once it is under a pixel wide."""
_NARROW = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))
_AJAR = 40
"""Some of a gap must already be under this alpha. A highlight or white print seldom is."""
_EXACT, _SIDES = 8, 70
"""A closed gap comes this near to the backdrop's colour, and has sides at least this far off."""
_UNSURE = 0.99996
"""The map is surer than this of print on a chest, and less sure where two limbs meet."""
_MOST_SLIVERS, _LONGEST = 6, 0.08
"""More than this are letters or a pattern; one that is longer, against the picture, is a stripe."""
_CLEAR, _OPAQUE = 25, 250


def with_gaps_cleared(
    alpha: Bytes, off: Bytes, rough: Map, solid: Map, is_person: Callable[[], bool]
) -> Bytes:
    """Open to its tips each run of the backdrop's colour with the subject on both sides.

    ``off`` is how far each pixel is from that colour. In goods, such a run is more often trim, print
    or a highlight than in a person, so only what lies just beyond an open gap is cleared.
    """
    sides = cv2.morphologyEx(off, cv2.MORPH_CLOSE, _NARROW)
    by_colour = cv2.divide(off, sides, scale=255)
    flanked = sides >= _DISTINCT

    def opened(alpha: Bytes, gaps: Bools) -> Bytes:
        return np.where(grown(gaps, 1) & flanked, np.minimum(alpha, by_colour) * ~gaps, alpha)

    runs = joined_to(flanked & (by_colour <= _SAME), alpha > 127)
    gaps = joined_to(runs, alpha < _AJAR)
    if not (runs.any() and is_person()):
        return cv2.max(opened(alpha, gaps & grown(alpha < _AJAR, _TIP)), to_bytes(solid))
    alpha = cv2.max(opened(alpha, gaps), to_bytes(solid))
    slivers = _slivers(runs & (alpha > 0), (off <= _EXACT) & (sides >= _SIDES), rough < _UNSURE)
    if not slivers.any():
        return alpha
    fine = cv2.divide(off, cv2.morphologyEx(off, cv2.MORPH_CLOSE, np.ones((3, 3))), scale=255)
    tips = joined_to(slivers | ((fine <= _PARTLY) & grown(slivers, _TIP)), slivers)
    # Print ends bluntly. A gap tapers, leaves the photo, or is wide and half open, as in a hand.
    signs = (tips & ~grown(slivers, 1)) | grown(gaps, 1) | shrunk(slivers & (alpha < _OPAQUE), 2)
    signs[[0, -1]] = True
    tips = joined_to(tips, signs)
    return opened(np.where(tips, np.minimum(alpha, fine), alpha), slivers & tips)


def _slivers(closed: Bools, exact: Bools, unsure: Bools) -> Bools:
    """Those of the ``closed`` runs that look like the backdrop between two limbs."""
    if not (closed & exact).any():
        return np.zeros_like(closed)
    found = joined_to(closed, exact)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(found.view(np.uint8))
    kept = np.zeros(count, bool)
    if count - 1 <= _MOST_SLIVERS:
        kept[labels[found & unsure]] = True
        kept &= stats[:, 2:4].max(axis=1) <= _LONGEST * max(closed.shape)
    return kept.take(labels)


def without_smudges(alpha: Bytes) -> Bytes:
    """Make opaque each see-through patch within the subject that is nowhere clear."""
    soft = alpha < _OPAQUE
    return np.where(soft & ~joined_to(soft, alpha < _CLEAR), 255, alpha)
