"""Colour declared without an ICC profile: by ITU-T H.273's code points, or PNG's gAMA and cHRM."""

from __future__ import annotations

import functools
import struct
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from popout._types import Array, Pixels
from popout.image import boxes, icc

_D65, _C = (0.3127, 0.3290), (0.310, 0.316)
_PRIMARIES = {
    4: (*_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    6: (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07),
    7: (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07),
    8: (*_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
    12: (*_D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
    22: (*_D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077),
}
Curve = Literal["srgb", "pq", "hlg"] | float
_CURVES: dict[int, Curve] = {4: 2.2, 5: 2.8, 8: 1.0, 16: "pq", 17: 2.6, 18: "hlg"}
"""Browsers show the rest, such as BT.709's, with the curve of sRGB."""

_WHITE = 203
"""Nits of paper white in HDR (ITU-R BT.2408), which is the unit of light here."""
USUAL_PEAK = 1000 / _WHITE
_KNEE = 0.5
_STRIP = 1 << 16


class Colours(NamedTuple):
    """What stored values mean. The default is sRGB.

    Attributes
    ----------
    primaries
        x and y of white, red, green and blue.
    curve
        A transfer function's name, or the power that turns values into light.
    narrow
        Whether black and white are 16 and 235.
    """

    primaries: tuple[float, ...] = icc.SRGB
    curve: Curve = "srgb"
    narrow: bool = False

    @classmethod
    def from_codes(cls, primaries: int, transfer: int, narrow: bool = False) -> Colours:
        """From H.273's code points. An unknown or unspecified one is taken as sRGB's."""
        return cls(_PRIMARIES.get(primaries, icc.SRGB), _CURVES.get(transfer, "srgb"), narrow)

    @property
    def is_hdr(self) -> bool:
        return self.curve in ("pq", "hlg")

    @property
    def changes_values(self) -> bool:
        """Whether stored values need :meth:`render`, or only :attr:`profile`."""
        return self.curve != "srgb" or self.narrow

    @property
    def profile(self) -> bytes | None:
        """The ICC profile of what :meth:`render` returns; None means sRGB."""
        return None if self.is_hdr or self.primaries == icc.SRGB else icc.profile(self.primaries)

    def render(self, values: Array, peak: float | None = None) -> Pixels:
        """Turn uint8 or uint16 RGB or RGBA into uint8 with sRGB's curve. Alpha passes through.

        HDR is tone-mapped to sRGB so that ``peak`` times paper white becomes white. By default
        that is the picture's own peak; frames need a fixed one, or they flicker.
        """
        table = _light_table(self.curve, self.narrow, 256**values.itemsize)
        flat = values.reshape(-1, values.shape[2])
        result = (flat >> 8 * (values.itemsize - 1)).astype(np.uint8, copy=False)
        if self.is_hdr and peak is None:
            sample = values[:: 1 + len(values) // 512, :: 1 + values.shape[1] // 512]
            sample = sample[sample[..., 3] > 0] if values.shape[2] == 4 else sample.reshape(-1, 3)
            brightest = self._display(table[sample[:, :3]]).max(axis=1)
            peak = float(np.percentile(brightest, 99.9)) if len(sample) else 1
        if not self.is_hdr:
            table = _encode(table)
        for start in range(0, len(flat), _STRIP):
            strip = table[flat[start : start + _STRIP, :3]]
            if self.is_hdr:
                strip = _encode(_roll_off(self._display(strip), max(1, peak or 1)))
            result[start : start + _STRIP, :3] = strip
        return result.reshape(values.shape)

    def _display(self, light: Array) -> Array:
        """The light that a screen gives for (N, 3), in sRGB's primaries."""
        if self.curve == "hlg":  # BT.2100's system gamma, for a screen of 1000 nits.
            luminance = light @ np.array([0.2627, 0.6780, 0.0593], np.float32)
            light = light * (USUAL_PEAK * luminance**0.2)[:, None]
        matrix = np.linalg.solve(icc.to_xyz(icc.SRGB), icc.to_xyz(self.primaries))
        return np.maximum(light @ matrix.T.astype(np.float32), 0)


def declared(image: Image.Image, data: bytes) -> Colours | None:
    """What ``image``, whose file is ``data``, declares; None leaves it to its profile, if any."""
    if image.format == "PNG":
        code = next((body for kind, body in boxes.png_header(data) if kind == b"cICP"), b"")
        if len(code) == 4:  # In PNG alone, this outranks a profile.
            return Colours.from_codes(code[0], code[1], narrow=not code[3])
    if image.info.get("icc_profile") or "srgb" in image.info:
        return None
    if nclx := image.info.get("nclx_profile"):
        return Colours.from_codes(nclx["color_primaries"], nclx["transfer_characteristics"])
    if image.format == "AVIF":
        for kind, body in boxes.primary_properties(data):
            if kind == b"colr" and body[:4] == b"nclx" and len(body) >= 8:
                return Colours.from_codes(*struct.unpack_from(">HH", body, 4))
    gamma, primaries = image.info.get("gamma"), tuple(image.info.get("chromaticity", ()))
    if not isinstance(gamma, float) or not 0.1 <= gamma <= 10 or abs(1 / gamma - 2.2) < 0.05:
        gamma = None  # Programs write 1/2.2 when they mean sRGB.
    if not icc.are_primaries(primaries) or np.allclose(primaries, icc.SRGB, atol=0.002):
        primaries = icc.SRGB
    return Colours(primaries, 1 / gamma if gamma else "srgb")


@functools.lru_cache(maxsize=8)
def _light_table(curve: Curve, narrow: bool, levels: int) -> Array:
    value = np.linspace(0, 1, levels)
    if narrow:
        value = np.clip((np.arange(levels) * 256 / levels - 16) / 219, 0, 1)
    if curve == "pq":
        root = value ** (32 / 2523)
        ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
        light = 10000 / _WHITE * ratio ** (8192 / 1305)
    elif curve == "hlg":
        bright = (np.exp((value - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(value <= 0.5, value**2 / 3, bright)
    else:
        light = icc.srgb_light(value) if curve == "srgb" else value**curve
    return light.astype(np.float32)


def _roll_off(light: Array, peak: float) -> Array:
    """Bend what is over the knee along Reinhard's curve, which is straight if ``peak`` is 1."""
    top = np.maximum(np.maximum(light[:, 0], light[:, 1]), np.maximum(light[:, 2], _KNEE))
    over, most = (top - _KNEE) / (1 - _KNEE), (peak - _KNEE) / (1 - _KNEE)
    bent = _KNEE + (1 - _KNEE) * over * (1 + over / most**2) / (1 + over)
    return light * (np.minimum(bent, 1) / top)[:, None]  # One gain for all channels keeps the hue.


def _encode(light: Array) -> Pixels:
    value = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return (np.minimum(value, 1) * 255 + 0.5).astype(np.uint8)
