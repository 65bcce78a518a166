"""The fixed scales at which the fixation models work."""

from __future__ import annotations

from popout._types import Size


def fit_side(size: Size, longest: int) -> Size:
    """The size of about this shape whose longer side is ``longest``."""
    width, height = (max(1, round(side * longest / max(size))) for side in size)
    return width, height
