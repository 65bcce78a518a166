"""What scenes are made from: training photos, clip art, fonts, colours and curves."""

from __future__ import annotations

import collections
import functools
import string
import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import splev, splprep

CLIP_ART = Path("/usr/share/openclipart/png")
FONTS = Path("/usr/share/fonts")

Sprite = np.ndarray
"""uint8 (H, W, 4), with the colours multiplied by alpha."""


@functools.cache
def _fonts() -> list[Path]:
    return sorted(FONTS.rglob("*.[ot]tf")) or sys.exit(f"scenes need some fonts in {FONTS}")


@functools.cache
def _drawings() -> list[Path]:
    folders = collections.defaultdict(list)
    for path in sorted(CLIP_ART.rglob("*.png")):
        if not path.is_symlink() and 3e3 < path.stat().st_size < 3e5:
            folders[path.parent].append(path)
    # Some folders hold hundreds of variants of one icon.
    kept = [path for paths in folders.values() for path in paths[:: 1 + len(paths) // 120]]
    return kept or sys.exit("scenes need Debian's openclipart-png")


class Stock:
    """Draws materials at random. ``photos`` is uint8 (N, S, S, 4), of which ``rows`` are used."""

    def __init__(self, photos: np.ndarray, rows: np.ndarray) -> None:
        self.photos, self.rows = photos, rows
        self.random = np.random.default_rng(0)

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def spread(self, low: float, high: float) -> float:
        """A number whose logarithm is uniform."""
        return float(np.exp(self.between(np.log(low), np.log(high))))

    def chance(self, odds: float) -> bool:
        return bool(self.random.random() < odds)

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def colour(self, pale: float = 0.15) -> np.ndarray:
        """Any colour, with near white, near black and grey as common as they are in goods."""
        if self.chance(pale):
            return (self.between(222, 252) + self.random.normal(0, 2, 3)).clip(0, 255)
        grey, vivid = self.between(5, 215), self.random.uniform(0, 255, 3)
        if self.chance(0.2):
            return self.between(0, 45) + vivid * 0.04
        return grey + (vivid - grey) * self.pick([0.05, 0.3, 0.6, 1, 1])

    def ink(self, pale: float = 0.05) -> tuple[int, ...]:
        return (*self.colour(pale).astype(int).tolist(), 255)

    def noise(self, shape: tuple[int, ...], cells: int) -> np.ndarray:
        """A smooth field with about unit variance."""
        field = self.random.standard_normal((cells, cells), np.float32)
        return cv2.resize(field, shape[1::-1], interpolation=cv2.INTER_CUBIC)

    def curve(self, points: np.ndarray, closed: bool = False, count: int = 300) -> np.ndarray:
        points = np.vstack([points, points[:1]]) if closed else points
        spline = splprep(points.T, s=0, per=closed, k=min(3, len(points) - 1))[0]
        return np.column_stack(splev(np.linspace(0, 1, count), spline))

    def photo(self) -> np.ndarray:
        return np.array(self.photos[self.pick(self.rows)])

    def background(self, side: int) -> np.ndarray:
        """A piece of some photo that holds none of its subject, mirrored to fill ``side``."""
        for _ in range(500):
            photo = self.photos[self.pick(self.rows)]
            height, width = (len(photo) * self.random.uniform(0.25, 0.8, 2)).astype(int)
            top, left = self.random.integers(len(photo) - np.array([height, width]))
            piece = photo[top : top + height, left : left + width]
            if not piece[..., 3].any() and piece[::4, ::4, 1].std() > self.between(-5, 45):
                piece = resized(piece[..., :3], *np.multiply((width, height), self.spread(0.9, 4)))
                short = np.maximum(side - np.array(piece.shape[:2]), 0)
                piece = np.pad(piece, ((0, short[0]), (0, short[1]), (0, 0)), "symmetric")
                return np.ascontiguousarray(piece[:side, :side])
        return np.full((side, side, 3), self.colour(), np.uint8)

    def drawing(self) -> Sprite:
        """A piece of clip art that is mostly opaque, without its own soft shadow."""
        while True:
            try:
                picture = Image.open(self.pick(_drawings()))
            except Image.DecompressionBombError:
                continue
            if not 200 <= max(picture.size) <= 1600:
                continue
            sprite = np.array(picture.convert("RGBA").convert("RGBa"))
            alpha = sprite[..., 3]
            if (alpha > 240).sum() > 0.8 * (alpha > 20).sum() > 500:
                return trimmed(sprite)

    def words(self, height: int, ink: tuple[int, ...], most: int = 3) -> Sprite:
        letters = self.pick([string.ascii_lowercase, string.ascii_uppercase, string.hexdigits])
        text = " ".join(
            "".join(self.random.choice(list(letters), self.random.integers(2, 8)))
            for _ in range(self.random.integers(1, most + 1))
        )
        font = ImageFont.truetype(self.pick(_fonts()), max(6, int(height)))
        mask = Image.new("L", (int(font.getlength(text) + 2 * height + 8), int(2 * height + 8)))
        ImageDraw.Draw(mask).text((height / 2, 0), text[0].upper() + text[1:], 255, font)
        return trimmed(painted(np.array(mask), np.array(ink[:3], np.float32)))


def painted(alpha: np.ndarray, colours: np.ndarray) -> Sprite:
    """A sprite with this uint8 alpha, in one colour or a picture."""
    rgb = np.broadcast_to(np.clip(colours, 0, 255).astype(np.uint8), (*alpha.shape, 3))
    return cv2.cvtColor(np.dstack([rgb, alpha]), cv2.COLOR_RGBA2mRGBA)


def trimmed(sprite: Sprite) -> Sprite:
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(sprite[..., 3]))
    return np.ascontiguousarray(
        sprite[top : top + height, left : left + width] if width else sprite
    )


def resized(picture: np.ndarray, width: float, height: float) -> np.ndarray:
    method = cv2.INTER_AREA if width < picture.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(picture, (max(1, int(width)), max(1, int(height))), interpolation=method)


def fitted(sprite: Sprite, longest: float) -> Sprite:
    return resized(sprite, *np.multiply(sprite.shape[1::-1], longest / max(sprite.shape[:2])))


def lay(sprite: Sprite, canvas: np.ndarray, left: float, top: float) -> None:
    """Put ``sprite`` over a uint8 canvas of 3 or 4 channels, as far as it lies on it."""
    left, top = int(left), int(top)
    part = sprite[max(0, -top) : max(0, len(canvas) - top)]
    part = part[:, max(0, -left) : max(0, canvas.shape[1] - left)]
    if part.size:
        window = canvas[max(0, top) :, max(0, left) :][: len(part), : part.shape[1]]
        clear = cv2.merge([255 - part[..., 3]] * canvas.shape[2])
        kept = cv2.multiply(window, clear, scale=1 / 255)
        window[:] = cv2.add(kept, np.ascontiguousarray(part[..., : canvas.shape[2]]))


def stroke(canvas: Sprite, points: np.ndarray, ink: tuple[float, ...], width: float) -> None:
    line = np.rint(np.asarray(points) * 16).astype(np.int32)
    cv2.polylines(canvas, [line], False, ink, max(1, round(width)), cv2.LINE_AA, 4)
