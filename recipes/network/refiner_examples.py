"""Patches along outlines, with the kinds of rough alpha that the matting networks will be given."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from scenes.stock import resized

from popout.image.resample import to_bytes
from popout.matting.surroundings import STEP, surroundings

Patch = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""RGB, the rough alpha, the surroundings and the true alpha, each (H, W, C)."""

Guess = Callable[[np.ndarray, int], np.ndarray]
"""A saliency network's logits for a picture, seen at some side."""

UNKNOWN = 2
"""Added to a true alpha that is only about right."""
_POOL = 400


def _softness(scene: np.ndarray) -> float:
    """How many soft pixels a scene has for each crossing of its outline."""
    alpha = scene[::8, :, 4]
    return ((alpha > 15) & (alpha < 240)).sum() / (1 + np.count_nonzero(np.diff(alpha > 127)))


class Patches:
    """Draws from scenes, which have exact alpha, and from real photos, which have real edges."""

    def __init__(self, scenes: np.ndarray, photos: np.ndarray, rows: np.ndarray, seed: int) -> None:
        self.scenes, self.photos, self.rows = scenes, photos, rows
        self.random = np.random.default_rng(seed)

    def for_outline(self, guess: Guess) -> list[Patch]:
        """From a coarse map: the network's own where it is about right, else a spoilt truth."""
        random = self.random
        if real := random.random() < 0.25:
            picture = self._flipped(self.photos[random.choice(self.rows)])
            picture = np.dstack([picture, picture[..., 3]])
        else:
            picture = self._flipped(self._soft_scene())
            if random.random() < 0.3:
                side = 16 * int(random.integers(22, 40))
                parts = picture[..., :3], picture[..., 3:]
                picture = np.dstack([resized(part, side, side) for part in parts])
        rgb, bold, alpha = (
            picture[..., :3].copy(),
            picture[..., 3] / np.float32(255),
            picture[..., 4],
        )
        logits = None
        if random.random() < (0.85 if real else 0.55):
            logits = guess(rgb, int(random.choice([192, 224, 256] if real else [256, 320, 384])))
            logits = cv2.resize(logits, alpha.shape) * random.uniform(0.7, 1.6)
            # Where it chose another thing, no edge can tell what was meant.
            wrong = np.where(bold > 0.5, logits < -4, logits > 4) & (np.abs(bold - 0.5) > 0.4)
            far = cv2.erode(wrong.view(np.uint8), np.ones((15, 15)))
            if wrong.sum() > 0.06 * bold.sum() or far.mean() > 0.001:
                logits = None
        if logits is None:
            logits = self._coarsened(bold)
            if not real and random.random() < 0.3:
                rgb = self._distracted(rgb, alpha)
        if random.random() < 0.35:  # Doubt is not transparency.
            doubt = self._noise(alpha.shape, int(random.integers(4, 12))) + 0.9
            logits *= np.where(logits > 0, doubt.clip(0.06, 1), (doubt[::-1] + 0.5).clip(0.15, 1))
        rough = 0.5 + 0.5 * np.tanh(logits / 2)
        if real:  # Their labels are hard even on fur, so the very edge is marked as unknown.
            edge = cv2.morphologyEx(alpha.copy(), cv2.MORPH_GRADIENT, np.ones((4, 4))) > 127
            alpha = alpha + np.float32(255 * UNKNOWN) * edge
        return self._patches(
            rgb, rough, surroundings(rgb, to_bytes(rough)), alpha, 128, 3 if real else 6
        )

    def for_detail(self) -> list[Patch]:
        """From a nearly right alpha of a smaller copy."""
        random = self.random
        picture = self._flipped(self.scenes[random.integers(len(self.scenes))])
        rgb, alpha = picture[..., :3].copy(), picture[..., 4].copy()
        if random.random() < 0.3:  # Large photos are seldom sharp to the pixel.
            side = int(random.integers(300, 560))
            top, left = random.integers(len(rgb) - side, size=2)
            rgb, alpha = (
                cv2.resize(a[top : top + side, left : left + side], alpha.shape, None, 0, 0, 2)
                for a in (rgb, alpha)
            )
            grain = random.standard_normal(rgb.shape, np.float32) * random.uniform(0, 3)
            rgb = (rgb + grain + 0.5).clip(0, 255).astype(np.uint8)
        size = (int(len(rgb) / random.uniform(1.2, 3.6)),) * 2
        small = cv2.resize(alpha / np.float32(255), size, interpolation=cv2.INTER_AREA)
        small = self._warped(small, random.uniform(0, 0.45), int(random.integers(8, 60)))
        small = cv2.GaussianBlur(small, (0, 0), random.uniform(0.2, 0.8))
        lean = self._noise(size, 12) * random.uniform(0, 0.25)
        small = ((small - 0.5) * random.uniform(1, 1.25) + 0.5).clip(0, 1) ** np.exp(lean)
        near = surroundings(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), to_bytes(small))
        near = cv2.resize(near, (len(rgb) // STEP,) * 2)
        return self._patches(rgb, cv2.resize(small, alpha.shape), near, alpha, 64, 16)

    def _some_scenes(self, count: int) -> list[np.ndarray]:
        return [self.scenes[n] for n in self.random.integers(len(self.scenes), size=count)]

    def _soft_scene(self) -> np.ndarray:
        return max(self._some_scenes(self.random.choice([1, 4])), key=_softness)

    def _flipped(self, picture: np.ndarray) -> np.ndarray:
        return cv2.flip(np.asarray(picture), 1) if self.random.random() < 0.5 else np.array(picture)

    def _noise(self, size: tuple[int, ...], cells: int) -> np.ndarray:
        field = self.random.standard_normal((cells, cells), np.float32)
        return cv2.resize(field, size, interpolation=cv2.INTER_CUBIC)

    def _warped(self, values: np.ndarray, reach: float, cells: int) -> np.ndarray:
        down, across = np.indices(values.shape, np.float32)
        moved = [axis + reach * self._noise(values.shape, cells) for axis in (across, down)]
        return cv2.remap(values, *moved, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def _coarsened(self, bold: np.ndarray) -> np.ndarray:
        """Logits that are off as a saliency network's are."""
        random = self.random
        size = (int(len(bold) / np.exp(random.uniform(np.log(2.5), np.log(9)))),) * 2
        small = cv2.resize(bold, size, interpolation=cv2.INTER_AREA)
        small = self._warped(small, random.uniform(0.1, 0.6), int(random.integers(6, 30)))
        wide = cv2.GaussianBlur(small, (0, 0), random.uniform(1, 4))
        small = cv2.GaussianBlur(small, (0, 0), random.uniform(0.3, 1))
        logits = (small - 0.5) * random.uniform(4, 9) + (wide - 0.5) * random.uniform(4, 12)
        logits += self._noise(size, int(random.integers(5, 25))) * random.uniform(0, 1.3)
        logits += random.normal(0.5, 0.7)
        return cv2.resize(logits, bold.shape)

    def _distracted(self, rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
        """Put another scene's thing behind the subject. What the map leaves out stays out."""
        other = np.asarray(min(self._some_scenes(2), key=_softness))
        other = resized(other[..., [0, 1, 2, 4]].copy(), *alpha.shape)
        other = np.roll(other, self.random.integers(-200, 200, 2), (0, 1))
        shown = other[..., 3] / np.float32(255) * (1 - alpha / np.float32(255))
        return cv2.blendLinear(other[..., :3].copy(), rgb, shown, 1 - shown)

    def _patches(self, rgb, rough, near, alpha, side: int, count: int) -> list[Patch]:
        truth = alpha / np.float32(255)
        wrong = cv2.resize(
            np.abs(truth % UNKNOWN - rough), near.shape[:2], interpolation=cv2.INTER_AREA
        )
        odds = np.sqrt(wrong.ravel().clip(min=0.02) - 0.0199, dtype=float)
        found = []
        for cell in self.random.choice(len(odds), count, p=odds / odds.sum()):
            centre = np.add(divmod(cell, len(near)), self.random.normal(0, side / 24, 2))
            top, left = (centre - side / STEP / 2).clip(0, len(near) - side // STEP).astype(int)
            cells = np.s_[top : top + side // STEP, left : left + side // STEP]
            pixels = np.s_[STEP * top : STEP * top + side, STEP * left : STEP * left + side]
            patch = rgb[pixels], rough[pixels][..., None], near[cells], truth[pixels][..., None]
            found.append(tuple(np.array(part, np.float32) for part in patch))
        return found

    def batches(self, draw: Callable[[], list[Patch]], count: int) -> Iterator[list[np.ndarray]]:
        """Mix the patches of many pictures."""
        pool: list[Patch] = []
        while True:
            while len(pool) < _POOL:
                pool += draw()
            chosen = [pool.pop(self.random.integers(len(pool))) for _ in range(count)]
            yield [np.stack(parts) for parts in zip(*chosen, strict=True)]
