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
_PATTERN = 0.25
"""Where opaque pale lines take this share of the surroundings, they are the cloth's own."""
_CLEAR, _OPAQUE = 25, 250


def with_gaps_cleared(
    alpha: Bytes, off: Bytes, rough: Map, solid: Map, is_person: Callable[[], bool]
) -> Bytes:
    """Open to its tips each run of the backdrop's colour with the subject on both sides.

    ``off`` is how far each pixel is from that colour. In goods such a run is often trim, print or
    a highlight, so there only what lies just beyond an open gap is cleared.
    """
    flanks = _Flanks(off)
    pale = to_bytes((flanks.like_backdrop & (alpha >= _OPAQUE)).view(np.uint8))
    striped = grown(cv2.blur(pale, (25, 25)) > 255 * _PATTERN, 12)
    runs, ajar = joined_to(flanks.like_backdrop, alpha > 127), alpha < _AJAR
    if striped.any():
        runs &= ~joined_to(runs, striped)
    gaps, person = joined_to(runs, ajar), flanks.like_backdrop.any() and is_person()
    alpha = flanks.opened(alpha, gaps if person else gaps & grown(ajar, _TIP))
    alpha = cv2.max(alpha, to_bytes(solid))
    if not person:
        return alpha
    slivers = _slivers(runs & (alpha > 0), flanks.exact, rough < _UNSURE)
    tipped = flanks.with_tips(slivers)
    # Print ends bluntly. A gap tapers, leaves the photo, or is wide and half open, as in a hand.
    signs = (tipped & ~grown(slivers, 1)) | grown(gaps, 1) | shrunk(slivers & (alpha < _OPAQUE), 2)
    signs[[0, -1]] = True
    alpha = flanks.opened(alpha, slivers & joined_to(tipped, signs))
    tips = flanks.with_tips(flanks.like_backdrop & (alpha < _AJAR))
    return np.where(tips & ~striped, np.minimum(alpha, flanks.by_colour), alpha)


class _Flanks:
    """Each pixel against what lies on both sides of it, by their distance from the backdrop."""

    def __init__(self, off: Bytes) -> None:
        self._off, self._sides = off, cv2.morphologyEx(off, cv2.MORPH_CLOSE, _NARROW)
        self.by_colour = cv2.divide(off, self._sides, scale=255)
        self.like_backdrop = (self._sides >= _DISTINCT) & (self.by_colour <= _SAME)
        self.exact = (self._sides >= _SIDES) & (off <= _EXACT)

    def opened(self, alpha: Bytes, gaps: Bools) -> Bytes:
        """``alpha`` clear in ``gaps``, and as colour says along their sides."""
        near = grown(gaps, 1) & (self._sides >= _DISTINCT)
        return np.where(near, np.minimum(alpha, self.by_colour) * ~gaps, alpha)

    def with_tips(self, gaps: Bools) -> Bools:
        """``gaps``, with the hairlines that they end in."""
        nearest = cv2.morphologyEx(self._off, cv2.MORPH_CLOSE, np.ones((3, 3)))
        lines = (cv2.divide(self._off, nearest, scale=255) <= _PARTLY) & (self._sides >= _SIDES)
        return joined_to(gaps | (lines & grown(gaps, _TIP)), gaps)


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
