"""Which part of a map is the subject."""

from __future__ import annotations

import cv2
import numpy as np

from popout._types import Bools, Bytes, Map
from popout.image.resample import magnitude

_CRUMB = 3e-4
"""A separate piece under this share of the picture is noise, unless the subject is tiny too."""


def subject_of(saliency: Map, threshold: float, tidy: bool = True) -> Bools:
    """What is over ``threshold``; if ``tidy``, without specks and pinholes."""
    inside = saliency > threshold
    if tidy:
        _tidy(inside.view(np.uint8), saliency, inside.astype(np.uint8))
    return inside


def silhouette(saliency: Map, threshold: float, tidy: bool = True) -> Map:
    """:func:`subject_of`, with a soft edge one pixel wide: doubt is not transparency."""
    slope = magnitude(*(cv2.Sobel(saliency, -1, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)))
    alpha = np.clip((saliency - threshold) / (slope + 1e-6) + 0.5, 0, 1, dtype=np.float32)
    if tidy:
        _tidy(alpha, saliency, (saliency > threshold).view(np.uint8))
    return alpha


def _tidy(alpha: Map | Bytes, saliency: Map, inside: Bytes) -> None:
    """Close pinholes, and clear crumbs and small doubtful islands, in place."""
    subject = cv2.countNonZero(inside)
    crumb = _CRUMB * min(inside.size, 20 * subject)
    for outline in cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area = cv2.contourArea(outline, oriented=True)  # Positive around a hole.
        left, top, width, height = cv2.boundingRect(outline)
        sure = saliency[top : top + height, left : left + width].max() > 0.999
        limit = crumb / 2 if area > 0 else crumb if sure else max(crumb, 0.02 * subject)
        if max(abs(area), width, height) < limit:
            for thickness in (cv2.FILLED, 2):
                cv2.drawContours(alpha, [outline], 0, float(area > 0), thickness)
