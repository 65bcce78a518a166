"""CIE Lab, in the planar layout that the kernels loop over."""

from __future__ import annotations

import numpy as np

from popout._jit import kernel
from popout._types import Array, Pixels
from popout.image.icc import srgb_light

_LINEAR = srgb_light(np.arange(256) / 255).astype(np.float32)
_f32 = np.float32


def lab_planes(rgb: Pixels) -> Array:
    """Convert uint8 sRGB (H, W, 3) to float32 (3, H, W), with L in 0..100, to within 0.05."""
    flat = np.ascontiguousarray(rgb).reshape(-1, rgb.shape[1] * 3)
    flat.flags.writeable = False  # One array type, so one compilation.
    planes = np.empty((3, *rgb.shape[:2]), np.float32)
    _lab(flat, _LINEAR, planes)
    return planes


@kernel
def _compand(t: np.float32) -> np.float32:
    # The cube root as a polynomial in the fourth root, because square roots vectorise.
    s = np.sqrt(np.sqrt(t))
    root = _f32(-0.0197270) + s * (
        _f32(0.5515063) + s * (_f32(0.6949532) + s * (_f32(-0.3001048) + s * _f32(0.0734062)))
    )
    return root if t > _f32(0.008856) else _f32(7.787) * t + _f32(16 / 116)


@kernel
def _lab(rows: Array, linear: Array, planes: Array) -> None:
    for y in range(planes.shape[1]):
        row, first, second, third = rows[y], planes[0, y], planes[1, y], planes[2, y]
        for x in range(len(first)):
            first[x], second[x] = linear[row[3 * x]], linear[row[3 * x + 1]]
            third[x] = linear[row[3 * x + 2]]
        for x in range(len(first)):
            r, g, b = first[x], second[x], third[x]
            fx = _compand(_f32(0.433953) * r + _f32(0.376219) * g + _f32(0.189828) * b)
            fy = _compand(_f32(0.212671) * r + _f32(0.715160) * g + _f32(0.072169) * b)
            fz = _compand(_f32(0.017758) * r + _f32(0.109477) * g + _f32(0.872765) * b)
            first[x] = _f32(116) * fy - _f32(16)
            second[x], third[x] = _f32(500) * (fx - fy), _f32(200) * (fy - fz)
