"""Training examples: real photos moved and recoloured, studio scenes, and empty pictures."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np
from foundation import Features
from model import TEACHER_CHANNELS
from scenes import Stock

Example = tuple[np.ndarray, np.ndarray]
"""uint8 (side, side, 4), a photo with its mask, and float32 teacher features at a 16th the size."""

_SCENES, _EMPTY, _FRAMED = 0.25, 0.045, 0.03


class Examples:
    """Draws augmented examples from ``scenes`` and from the photos that ``stock`` may use."""

    def __init__(self, stock: Stock, teacher: Features, scenes: np.ndarray, seed: int) -> None:
        self.stock, self.teacher, self.scenes = stock, teacher, scenes
        self.random = stock.random = np.random.default_rng(seed)
        self.queue: list[int] = []

    def batches(self, count: int, side: int) -> Iterator[list[np.ndarray]]:
        """Yield ``count`` examples, stacked. Teacher features are 0 where they do not apply."""
        while True:
            examples = [self._example(side) for _ in range(count)]
            yield [np.stack(parts) for parts in zip(*examples, strict=True)]

    def _example(self, side: int) -> Example:
        stock, kind = self.stock, self.random.random()
        untaught = np.zeros((side // 16, side // 16, TEACHER_CHANNELS), np.float32)
        if kind < _SCENES and len(self.scenes):
            matrix = view(stock, stock.pick([1, stock.between(1, 1.15)]), 0, 0)
            picture = warped(stock.pick(self.scenes), matrix, side)
            if stock.chance(0.3):
                picture[..., :3] = picture[..., self.random.permutation(3)]
            return picture, untaught
        if kind > 1 - _EMPTY:
            return np.dstack([self._nothing(side), np.zeros((side, side), np.uint8)]), untaught

        if not self.queue:
            self.queue = self.random.permutation(stock.rows).tolist()
        row = self.queue.pop()
        zoom = stock.between(*stock.pick([(0.6, 1)] * 2 + [(1, 1.3)] * 6 + [(1.3, 1.9)] * 2))
        matrix = view(stock, zoom, 0.12, self.random.normal(0, 0.12) * stock.chance(0.3))
        picture = warped(stock.photos[row], matrix, side)
        picture[..., :3] = recoloured(stock, picture[..., :3])
        if stock.chance(_FRAMED):
            return self._framed(picture), untaught
        if not (grid := int(self.teacher.grids[row])):
            return picture, untaught
        features = self.teacher[row][1:, :TEACHER_CHANNELS].reshape(grid, grid, -1, 4)
        groups = np.moveaxis(features, 2, 0).astype(np.float32, order="C")
        return picture, np.concatenate([warped(g, matrix, side // 16) for g in groups], axis=2)

    def _nothing(self, side: int) -> np.ndarray:
        """A flat colour, a gradient, noise, or a background."""
        stock = self.stock
        if stock.chance(0.8):
            rgb = stock.background(int(side * stock.spread(1, 2.5)))
            rgb = _tiled(stock, rgb) if stock.chance(0.5) else rgb
            rgb = recoloured(stock, cv2.resize(rgb, (side, side), interpolation=cv2.INTER_AREA))
            return cv2.transform(rgb, np.full((3, 3), 1 / 3)) if stock.chance(0.35) else rgb
        field = stock.noise((side, side), stock.pick([2, 2, 3, side // 4, side]))[..., None]
        return (stock.colour(0.4) + stock.pick([1, 15, 50]) * field).clip(0, 255).astype(np.uint8)

    def _framed(self, picture: np.ndarray) -> np.ndarray:
        """Bars or a mat around a photo, which do not make it a package."""
        stock, side = self.stock, len(picture)
        depth = int(side * stock.between(0.015, 0.16))
        across, down = stock.pick([(depth, 0), (0, depth), (depth, depth), (depth, depth * 4 // 3)])
        inner = cv2.resize(
            picture, (side - 2 * across, side - 2 * down), None, 0, 0, cv2.INTER_AREA
        )
        colour = stock.pick([(255,) * 3, (0,) * 3, stock.ink()[:3]])
        return cv2.copyMakeBorder(inner, down, down, across, across, 0, value=(*colour, 0))


def _tiled(stock: Stock, rgb: np.ndarray) -> np.ndarray:
    """Bricks, tiles or boards from edge to edge, seen at an angle: a ground, and no mesh."""
    side, width = len(rgb), stock.spread(0.04, 0.2)
    y, x = np.indices(rgb.shape[:2], np.float32) / side - 0.5
    depth = 1 + stock.between(-0.7, 0.7) * y
    angle = stock.pick([0, np.pi / 2, stock.between(0, np.pi)])
    rows = (x * np.sin(angle) + y * np.cos(angle)) / depth / width
    columns = (x * np.cos(angle) - y * np.sin(angle)) / depth / width / stock.spread(1, 6)
    columns += np.floor(rows) * stock.pick([0, 0.5])
    joint = stock.between(0.04, 0.2)
    lines = ((rows % 1 < joint) | (columns % 1 < joint / 2))[..., None]
    ground = rgb * stock.between(0.1, 0.8) + stock.colour(0) * 0.4
    return (ground + lines * stock.between(-90, 110)).clip(0, 255).astype(np.uint8)


def view(stock: Stock, zoom: float, squash: float, angle: float) -> np.ndarray:
    """A random affine map from an example's unit square, about its centre, to a picture's."""
    span = np.exp(stock.between(-squash, squash) * np.array([1, -1])) / zoom
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    centre = 0.5 + stock.random.uniform(-0.5, 0.5, 2) * np.abs(1 - span)
    return np.c_[turn * span * [stock.pick([-1, 1]), 1], centre]


def warped(source: np.ndarray, matrix: np.ndarray, side: int) -> np.ndarray:
    """The square ``source`` as :func:`view` shows it, mirrored beyond its edges."""
    if (fitted := round(side / np.abs(matrix[:, :2]).max())) < 0.7 * len(source):
        source = cv2.resize(source, (fitted, fitted), interpolation=cv2.INTER_AREA)
    scale = matrix[:, :2] * len(source) / side
    shift = matrix[:, 2] * len(source) - 0.5 - scale.sum(1) * (side - 1) / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        source, np.c_[scale, shift], (side, side), None, flags, cv2.BORDER_REFLECT
    )


def recoloured(stock: Stock, rgb: np.ndarray) -> np.ndarray:
    """Another exposure, saturation and white balance."""
    if stock.chance(0.3):
        return rgb
    grey = stock.chance(0.1)
    saturation = 0.0 if grey else stock.between(0.7, 1.4)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([[0.299, 0.587, 0.114]])
    gain = stock.between(0.6, 1.25) * (1 if grey else stock.random.uniform(0.88, 1.12, (3, 1)))
    offset = np.full(3, stock.between(-20, 20))
    return cv2.transform(np.ascontiguousarray(rgb), np.c_[gain * mix, offset])
