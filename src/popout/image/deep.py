"""Decoding at full depth, for HDR and linear pictures, which show bands in Pillow's 8 bits."""

from __future__ import annotations

import io

import numpy as np

from popout._types import Array
from popout.image import boxes


def samples(data: bytes, format: str | None) -> Array | None:
    """uint16 RGB or RGBA as stored, if this still PNG, AVIF or HEIC has over 8 bits a channel."""
    if format == "HEIF":
        import pi_heif

        file = pi_heif.open_heif(io.BytesIO(data), convert_hdr_to_8bit=False)
        return _as_colour(np.array(file)) if file.info["bit_depth"] > 8 else None
    if format == "PNG" and data[24] == 16:
        import cv2

        values = _as_colour(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED))
        return values[..., [2, 1, 0, 3][: values.shape[2]]]
    if format == "AVIF":
        sizes = (body for kind, body in boxes.primary_properties(data) if kind == b"pixi")
        if (bits := next((body[5] for body in sizes), 8)) > 8:
            import imagecodecs

            values = imagecodecs.avif_decode(data, numthreads=1)
            return _as_colour(values << 16 - bits | values >> 2 * bits - 16)
    return None


def _as_colour(values: Array) -> Array:
    values = np.atleast_3d(values)
    return values if values.shape[2] > 2 else values[..., [0, 0, 0, 1][: values.shape[2] + 2]]
