"""Names for the arrays and shapes that pass between layers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[Any]"

Pixels: TypeAlias = "NDArray[Any]"
"""uint8 (H, W, 3) or (H, W, 4) with straight alpha; (H, W) for a grey result."""

Map: TypeAlias = "NDArray[Any]"
"""float32 (H, W) in 0..1."""

Size: TypeAlias = tuple[int, int]
"""(width, height) in pixels."""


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
