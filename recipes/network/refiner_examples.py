"""Patches along outlines, with the kinds of rough alpha that the matting networks will be given."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

import cv2
import numpy as np
from scenes.stock import Stock, resized
from textures import fluffed, texture

from popout.image.resample import to_bytes
from popout.matting.surroundings import STEP, surroundings

Patch = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""RGB, the rough alpha, the surroundings and the true alpha, each (H, W, C)."""

Guess = Callable[[np.ndarray, int], np.ndarray]
"""A saliency network's logits for a picture, seen at some side."""

UNKNOWN = 2
"""Added to a true alpha that is only about right."""
_POOL, _TEXTURES = 300, 80
_REAL, _FLUFFY = 0.3, 0.14
"""The shares of real photos as they are, and of those given a soft outline."""


def _softness(scene: np.ndarray) -> float:
    """How many soft pixels a scene has for each crossing of its outline."""
    alpha = scene[::8, :, 4]
    return ((alpha > 15) & (alpha < 240)).sum() / (1 + np.count_nonzero(np.diff(alpha > 127)))


class Patches:
    """Draws from scenes, which have exact alpha, and from real photos, which have real edges."""

    def __init__(self, scenes: np.ndarray, photos: np.ndarray, rows: np.ndarray, seed: int) -> None:
        self.scenes, self.photos, self.rows = scenes, photos, rows
        self.stock = Stock(photos, rows)
        self.random = self.stock.random = np.random.default_rng(seed)

    def for_outline(self, guess: Guess) -> list[Patch]:
        """From a coarse map: the network's own where it is about right, else a spoilt truth."""
        random = self.random
        kind = random.random()
        real, fluffy = kind < _REAL, kind > 1 - _FLUFFY
        rgb, bold, alpha = self._photo() if real or fluffy else self._scene()
        if fluffy:
            rgb, alpha = fluffed(self.stock, rgb, alpha)
            bold = (alpha / np.float32(255)) ** np.float32(random.uniform(0.4, 1))
        rgb = self._textured(rgb, alpha, alike=real)
        logits = None
        if random.random() < (0.9 if real else 0.65):
            logits = guess(rgb, int(random.choice([160, 192, 224] if real else [192, 256, 320])))
            logits = cv2.resize(logits, alpha.shape) * random.uniform(0.6, 1.4)
            # Where it chose another thing, no edge can tell what was meant.
            wrong = np.where(bold > 0.5, logits < -4, logits > 4) & (np.abs(bold - 0.5) > 0.4)
            far = cv2.erode(wrong.view(np.uint8), np.ones((19, 19)))
            if wrong.sum() > 0.06 * bold.sum() or far.mean() > 0.001:
                logits = None
        if logits is None:
            logits = self._coarsened(bold)
            if not real and random.random() < 0.4:
                rgb = self._distracted(rgb, alpha)
        if random.random() < 0.45:
            logits = self._misled(logits, rgb)
        if random.random() < 0.25:  # Doubt is not transparency.
            doubt = self._noise(alpha.shape, int(random.integers(4, 12))) + 0.9
            logits *= np.where(logits > 0, doubt.clip(0.06, 1), (doubt[::-1] + 0.5).clip(0.15, 1))
        rough = 0.5 + 0.5 * np.tanh(logits / 2)
        if real:  # Their labels are hard even on fur, so the very edge is marked as unknown.
            edge = cv2.morphologyEx(alpha, cv2.MORPH_GRADIENT, np.ones((5, 5))) > 127
            alpha = alpha + np.float32(255 * UNKNOWN) * edge
        return self._patches(rgb, rough, surroundings(rgb, to_bytes(rough)), alpha, 192, 3)

    def _photo(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A real photo's subject with room around it: RGB, and its mask as 0..1 and as bytes."""
        picture = self._flipped(self.photos[self.random.choice(self.rows)])
        left, top, width, height = cv2.boundingRect(picture[..., 3].copy())
        side = int(np.clip(1.3 * max(width, height), 220, len(picture)))
        corner = np.array([2 * top + height - side, 2 * left + width - side]) // 2
        top, left = corner.clip(0, len(picture) - side)
        size = (16 * int(side * self.random.uniform(1, 1.7) / 16),) * 2
        picture = picture[top : top + side, left : left + side]
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC)
        alpha = (picture[..., 3] * np.float32(1.5) - 64).clip(0, 255).astype(np.uint8)
        return self._relit(picture[..., :3]), alpha / np.float32(255), alpha

    def _scene(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """RGB, the bold mask as 0..1, and the alpha."""
        picture = self._flipped(self._soft_scene())
        parts = picture[..., :3].copy(), picture[..., 3:].copy()
        if self.random.random() < 0.55:
            side = 16 * int(self.random.integers(24, 40))
            parts = tuple(resized(part, side, side) for part in parts)
        return self._relit(parts[0]), parts[1][..., 0] / np.float32(255), parts[1][..., 1].copy()

    @cached_property
    def _textures(self) -> list[np.ndarray]:
        return [texture(self.stock) for _ in range(_TEXTURES)]

    def _textured(self, rgb: np.ndarray, alpha: np.ndarray, alike: bool) -> np.ndarray:
        """Make the subject, the background or both crisp. ``alike`` keeps their border unmarked."""
        random, share = self.random, alpha[..., None] / np.float32(255)
        plain = rgb[0, ::8].std(0).max() < 3
        found = rgb.astype(np.float32)
        parts = [(1, 0.5)] if alike else [(share, 0.5), (1 - share, 0.1 if plain else 0.55)]
        for where, chance in parts:
            if random.random() < chance:
                grain = np.rot90(self.stock.pick(self._textures), random.integers(4))
                strength = (self._noise(alpha.shape, 4) * 0.4 + random.uniform(0.3, 1.1)).clip(0)
                found += grain[: len(rgb), : len(rgb)] * (where * strength[..., None])
        if random.random() < 0.3:
            soft = cv2.GaussianBlur(found, (0, 0), random.uniform(0.7, 1.5))
            found += (found - soft) * random.uniform(0.3, 2 if alike else 0.9)
        return (found + 0.5).clip(0, 255).astype(np.uint8)

    def _relit(self, rgb: np.ndarray) -> np.ndarray:
        if self.random.random() < 0.6:
            return np.ascontiguousarray(rgb)
        gain = self.random.uniform(0.55, 1.05) * self.random.uniform(0.85, 1.1, 3)
        levels = np.linspace(0, 1, 256)[:, None, None] ** self.random.uniform(0.75, 1.4)
        return cv2.LUT(np.ascontiguousarray(rgb), (255 * levels * gain).clip(0, 255).astype("u1"))

    def _misled(self, logits: np.ndarray, rgb: np.ndarray) -> np.ndarray:
        """Cast doubt on some patches of one colour beside the outline, inside it and outside."""
        random, size = self.random, (len(rgb) // STEP,) * 2
        small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        inside = (cv2.resize(logits, size) > 0).view(np.uint8)
        places = np.argwhere(cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((5, 5))))
        (down, across), doubt = np.indices(size, np.float32), np.zeros(size, np.float32)
        for y, x in random.permutation(places)[: random.integers(2, 9)].tolist():
            reach, tolerance = random.uniform(3, 12), random.uniform(20, 70)
            far = np.square(small - small[y, x]).sum(2) / tolerance**2
            far += ((down - y) ** 2 + (across - x) ** 2) / reach**2
            doubt = np.maximum(doubt, 1.6 * np.exp(-far))
        doubt = cv2.resize(cv2.blur(doubt.clip(max=1), (2, 2)), logits.shape)
        return logits + doubt * (1.3 * self._noise(logits.shape, 9) - logits)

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
        return max(self._some_scenes(self.random.choice([1, 1, 4])), key=_softness)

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
