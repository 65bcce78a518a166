"""Running the two matting networks: one on the whole subject, one on tiles along its outline."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from popout._cores import map_threads
from popout._types import Bytes, Floats, Ints, Map, Pixels, Size
from popout.image.resample import size_of, to_bytes
from popout.inference import Model, Session
from popout.matting.surroundings import STEP, sampled, surroundings

_OUTLINE, _DETAIL = (
    Model.at(Path(__file__).parent / "models" / f"{name}.onnx") for name in ("outline", "detail")
)
_MULTIPLE = 16
"""Of the sides that the first network takes."""
_TILE, _HALO = 40, 4
"""A tile's side, and how much more of the picture the network sees around it."""
_BATCH = 16
_SNAP = 0.025
"""Alpha this near to clear or opaque is the network's noise, and is taken all the way."""


def find_outline(rgb: Pixels, rough: Map, device: str) -> Bytes:
    """Return the alpha of ``rgb``, given a map of its size that is about right."""
    height, width = rough.shape
    below, right = -height % _MULTIPLE, -width % _MULTIPLE
    rgb, rough = (
        cv2.copyMakeBorder(plane, 0, below, 0, right, cv2.BORDER_REPLICATE)
        for plane in (rgb, rough)
    )
    near = surroundings(rgb, to_bytes(rough))
    found = _run(_OUTLINE.session(device), rgb[None], rough[None], near[None])
    return np.ascontiguousarray(found[0, :height, :width])


def add_detail(rgb: Pixels, smaller: Bytes, near: Floats, device: str) -> Bytes:
    """Return the alpha of ``rgb``, given that of a smaller copy and its ``surroundings``.

    Only tiles that an edge crosses cost anything more than the enlargement.
    """
    size = size_of(rgb)
    rough = cv2.resize(smaller, size)
    alpha, corners = rough.copy(), _unsettled_tiles(smaller, size)
    session = _DETAIL.session(device)

    def refine(start: int) -> None:
        batch = corners[start : start + _BATCH]
        seen = _tiles(rough, batch) / np.float32(255)
        found = _run(session, _tiles(rgb, batch), seen, _tiled_surroundings(near, batch, size))
        for (top, left), tile in zip(batch.tolist(), found, strict=True):
            window = alpha[top : top + _TILE, left : left + _TILE]
            window[:] = tile[_HALO:, _HALO:][: len(window), : window.shape[1]]

    map_threads(refine, range(0, len(corners), _BATCH))
    return alpha


def _run(session: Session, rgb: Pixels, rough: Floats, near: Floats) -> Bytes:
    inputs = {
        "image": np.moveaxis(rgb, 3, 1).astype(np.float32, order="C"),
        "rough": rough[:, None],
        "surroundings": np.moveaxis(near, 3, 1),
    }
    raw = session.run(inputs)["alpha"]
    snapped = ((raw - _SNAP) / (1 - 2 * _SNAP)).clip(0, 1)
    return to_bytes(snapped.reshape(-1, raw.shape[3])).reshape(rough.shape)


def _unsettled_tiles(alpha: Bytes, size: Size) -> Ints:
    """(N, 2): the top and left, at ``size``, of each tile that is not all clear or all opaque."""
    square = np.ones((3, 3), np.uint8)
    unsettled = (cv2.dilate(alpha, square) > 0) & (cv2.erode(alpha, square) < 255)
    for axis, side in enumerate(size[::-1]):
        starts = np.arange(0, side, _TILE) * alpha.shape[axis] // side
        unsettled = np.maximum.reduceat(unsettled, starts, axis=axis)
    return np.argwhere(unsettled) * _TILE


def _tiles(picture: Pixels, corners: Ints) -> Pixels:
    """The tiles at ``corners`` with their halos. The picture's border is repeated."""
    side = (_TILE + 2 * _HALO,) * 2
    middle = _TILE / 2 - 0.5
    return np.stack(
        [cv2.getRectSubPix(picture, side, (x + middle, y + middle)) for y, x in corners.tolist()]
    )


def _tiled_surroundings(near: Floats, corners: Ints, size: Size) -> Floats:
    """The ``surroundings`` of a picture of ``size``, on the cells of each tile with its halo."""
    centres = np.arange(-_HALO, _TILE + _HALO, STEP) + STEP / 2
    ys, xs = corners.T[..., None] + centres
    return sampled(near, xs[:, None, :], ys[:, :, None], size)
