"""Training examples: real photos moved and recoloured, and a few scenes that data sets lack."""

from __future__ import annotations

import cv2
import numpy as np

Example = tuple[np.ndarray, np.ndarray]
"""uint8 (side, side, 4), a photo with its mask, and float32 teacher features at a 16th the size."""


class Examples:
    """Draws augmented examples from the cached photos numbered in ``rows``."""

    def __init__(
        self, photos: np.ndarray, teacher: np.ndarray, rows: np.ndarray, seed: int
    ) -> None:
        self.photos, self.teacher, self.rows = photos, teacher, rows
        self.random = np.random.default_rng(seed)
        self.queue: list[int] = []

    def batch(self, count: int, side: int) -> Example:
        """Return ``count`` examples, stacked. Teacher features are 0 where they do not apply."""
        pictures, features = zip(*(self._example(side) for _ in range(count)), strict=True)
        return np.stack(pictures), np.stack(features)

    def _example(self, side: int) -> Example:
        if not self.queue:
            self.queue = self.random.permutation(self.rows).tolist()
        row, kind = self.queue.pop(), self.random.random()
        picture, features = self._move(self.photos[row], self.teacher[row], side)
        if kind < 0.09:
            subject, features = picture, np.zeros_like(features)
            picture = self._plain(side) if kind < 0.04 else self._backdrop(side)
            if 0.01 < kind < 0.07:  # A product shot or a small subject; the rest stay empty.
                subject = self._shape(side) if kind < 0.017 else subject
                self._paste(subject, picture, self.random.uniform(0.3, 1.0))
        picture[..., :3] = self._recolour(picture[..., :3])
        return picture, features

    def _move(self, picture: np.ndarray, features: np.ndarray, side: int) -> Example:
        random = self.random
        zoom = random.uniform(0.55, 1.0) if random.random() < 0.2 else random.uniform(1.0, 1.3)
        span = np.exp(random.uniform(-0.12, 0.12) * np.array([1, -1])) / zoom
        angle = random.normal(0, 0.12) * (random.random() < 0.3)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = turn * span * [random.choice([-1, 1]), 1]
        centre = 0.5 + random.uniform(-0.5, 0.5, 2) * np.abs(1 - span)
        border = cv2.BORDER_CONSTANT if random.random() < 0.15 else cv2.BORDER_REFLECT
        bars = (*self._colour().tolist(), 0)

        def warp(source: np.ndarray, size: int, fill: tuple[float, ...]) -> np.ndarray:
            scale = linear * len(source) / size
            shift = centre * len(source) - 0.5 - scale.sum(1) * (size - 1) / 2
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(
                source, np.c_[scale, shift], (size, size), None, flags, border, fill
            )

        if (fitted := round(side * zoom)) < 0.7 * len(picture):
            picture = cv2.resize(picture, (fitted, fitted), interpolation=cv2.INTER_AREA)
        groups = np.split(features.astype(np.float32), features.shape[2] // 4, axis=2)
        moved = [warp(np.ascontiguousarray(group), side // 16, (0,) * 4) for group in groups]
        return warp(picture, side, bars), np.concatenate(moved, axis=2)

    def _colour(self) -> np.ndarray:
        choices = [np.full(3, 255), np.full(3, 255), np.zeros(3), self.random.uniform(0, 255, 3)]
        return choices[self.random.integers(4)]

    def _plain(self, side: int) -> np.ndarray:
        """A flat colour, a smooth gradient or noise."""
        random, picture = self.random, np.zeros((side, side, 4), np.uint8)
        cells = random.choice([2, 2, 2, 3, side // 4, side])
        spread = random.choice([0, 15, 60])
        field = self._colour() + spread * random.normal(size=(cells, cells, random.choice([1, 3])))
        picture[..., :3] = cv2.resize(field.clip(0, 255).astype(np.uint8), (side, side))
        return picture

    def _shape(self, side: int) -> np.ndarray:
        """A plain rectangle or ellipse, as in a logo or a carton seen from the front."""
        picture, alpha = self._plain(side), np.zeros((side, side), np.uint8)
        picture[..., :3] = picture[..., :3] // 4 + self.random.integers(192, size=3)
        middle, half = side // 2, self.random.integers(side // 6, side * 0.42, size=2)
        if self.random.random() < 0.5:
            cv2.ellipse(alpha, (middle, middle), half.tolist(), 0, 0, 360, 255, cv2.FILLED)
        else:
            cv2.rectangle(
                alpha, (middle - half).tolist(), (middle + half).tolist(), 255, cv2.FILLED
            )
        picture[..., 3] = alpha
        return picture

    def _backdrop(self, side: int) -> np.ndarray:
        """A piece of some photo that holds none of its subject."""
        for _ in range(50):
            photo = self.photos[self.random.choice(self.rows)]
            size = int(len(photo) * self.random.uniform(0.25, 0.5))
            top, left = self.random.integers(len(photo) - size, size=2)
            piece = photo[top : top + size, left : left + size]
            if not piece[..., 3].any():
                tiled = cv2.copyMakeBorder(piece, 0, size, 0, size, cv2.BORDER_REFLECT)
                return cv2.resize(tiled if self.random.random() < 0.5 else piece, (side, side))
        return self._plain(side)

    def _paste(self, subject: np.ndarray, scene: np.ndarray, scale: float) -> None:
        size = round(len(scene) * scale)
        subject = cv2.resize(subject, (size, size), interpolation=cv2.INTER_AREA)
        top, left = self.random.integers(len(scene) - size + 1, size=2)
        window, alpha = scene[top : top + size, left : left + size], subject[..., 3:] / 255
        window[..., :3] = alpha * subject[..., :3] + (1 - alpha) * window[..., :3]
        window[..., 3] = subject[..., 3]

    def _recolour(self, rgb: np.ndarray) -> np.ndarray:
        random = self.random
        if random.random() < 0.3:
            return rgb
        grey = random.random() < 0.12
        saturation = 0.0 if grey else random.uniform(0.7, 1.3)
        mix = saturation * np.eye(3) + (1 - saturation) * np.array([[0.299, 0.587, 0.114]])
        gain = random.uniform(0.75, 1.25) * (1 if grey else random.uniform(0.93, 1.07, (3, 1)))
        offset = np.full(3, random.uniform(-20, 20))
        return cv2.transform(np.ascontiguousarray(rgb), np.c_[gain * mix, offset])
