"""Names for the arrays and shapes that pass between layers."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""(H, W, 3) or (H, W, 4) with straight alpha; (H, W) for a grey picture."""

Map: TypeAlias = NDArray[np.float32]
"""(H, W) in 0..1."""

Bytes: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = NDArray[np.integer[Any] | np.floating[Any]]

Array: TypeAlias = NDArray[Any]
"""What a caller may hand over, before its dtype is checked."""

Size: TypeAlias = tuple[int, int]
"""(width, height) in pixels."""

Sides: TypeAlias = tuple[int | None, int | None]
"""A size, of which one side may be left open."""


class Box(NamedTuple):
    """Whole pixels of the upright photo. ``right`` and ``bottom`` are just outside the box."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> Size:
        """(width, height)."""
        return self.right - self.left, self.bottom - self.top

    @property
    def window(self) -> tuple[slice, slice]:
        """The index that cuts this box out of an array."""
        return slice(self.top, self.bottom), slice(self.left, self.right)
