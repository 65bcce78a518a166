"""Keeping to a decision from frame to frame.

A mean alone would flicker wherever the method says yes about as often as no.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from popout.image.resample import resize, size_of
from popout.video.averaging import Extra, Valued

_RESOLVE, _RESOLVE_IN_MOTION = 3.0, 1.0
"""The most that the last map adds to the log odds of the next. What moves does change its shape."""
_DECIDED = 0.1
"""How far from a half the last map has taken a side in full."""
_NEAR, _SOFT, _SHARP = np.ones((7, 7), np.uint8), 0.5, 0.9
"""Where the map spans that much so near, it has an outline, which is in no doubt and would lag."""


def resolute(items: Iterable[Valued[Extra]]) -> Iterator[Valued[Extra]]:
    """Lean each map, where it is in doubt, to the side of a half that the last one took."""
    last = None
    for look, given, extra in items:
        values = given.clip(0, 1)
        if last is not None and look.back is not None:
            side = ((look.back.fetch(last) - 0.5) / _DECIDED).clip(-1, 1)
            span = cv2.morphologyEx(values, cv2.MORPH_GRADIENT, _NEAR)
            side *= ((_SHARP - span) / (_SHARP - _SOFT)).clip(0, 1)
            side *= resize(look.back.trust(), size_of(values))
            yes = values * np.exp(side * (_RESOLVE_IN_MOTION if look.singled_out else _RESOLVE))
            values = yes / (yes + (1 - values))
        last = values
        yield Valued(look, values, extra)
