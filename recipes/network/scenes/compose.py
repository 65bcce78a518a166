"""Things on a backdrop, with shadows and reflections, as a camera and a JPEG would show them."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from scenes import solids, threads
from scenes.stock import Sprite, Stock, lay, resized, trimmed

SIDE = 640

# What makes a thing, how often, and how often it stands before a real background.
_KINDS = (
    (solids.cut_out, 20, 0.25),
    (solids.moulded, 13, 0.2),
    (solids.package, 12, 0.1),
    (Stock.drawing, 5, 0.15),
    (threads.corded, 8, 0.2),
    (solids.slitted, 9, 0.15),
    (threads.mesh, 5, 0.2),
    (threads.plant, 8, 0.65),
    (threads.scribble, 3.5, 0),
    (threads.logo, 4.5, 0),
    (threads.furry, 22, 0.7),
)
_FLAT = threads.scribble, threads.logo


class Scene(NamedTuple):
    """uint8 planes, ``SIDE`` square."""

    rgb: np.ndarray
    alpha: np.ndarray
    bold: np.ndarray
    """The alpha with lines thickened, so that a coarse map can still say that they are there."""


def scene(stock: Stock, seed: int) -> Scene:
    """Return the scene that ``seed`` stands for."""
    stock.random = np.random.default_rng(seed)
    shares = np.array([share for _, share, _ in _KINDS])
    make, _, outdoors = _KINDS[stock.random.choice(len(_KINDS), p=shares / shares.sum())]
    real, flat = stock.chance(outdoors), make in _FLAT
    front = _arranged(stock, make, real)
    back = _real(stock) if real else _studio(stock, front, flat)
    alpha = np.ascontiguousarray(front[..., 3])
    if not flat and stock.chance(0.1):  # A sign on the wall, partly hidden.
        sign = stock.words(stock.spread(50, 220), stock.ink(), 3)
        sign = cv2.GaussianBlur(sign, (0, 0), stock.spread(0.4, 2))
        lay(sign, back, stock.between(-150, 100), stock.between(0, 0.5) * SIDE)
    if not flat and make is not solids.package and stock.chance(0.12):
        _ground(stock, back, front)
    elif not flat and stock.chance(0.3 if real else 0.55):
        _shade(stock, back, front)
    lay(front, back, 0, 0)
    if stock.chance(0.5):
        sigma = stock.spread(0.35, 1.0 if real else 0.7)
        back, alpha = (cv2.GaussianBlur(plane, (0, 0), sigma) for plane in (back, alpha))
    bold = alpha
    if make is not threads.furry:
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
        lines = cv2.morphologyEx(alpha, cv2.MORPH_TOPHAT, disc) > np.maximum(70, alpha * 0.7)
        bold = np.maximum(alpha, cv2.dilate(lines.view(np.uint8) * 255, disc))
    return Scene(_photographed(stock, back, real), alpha, bold)


def _arranged(stock: Stock, make, real: bool) -> Sprite:
    """One thing or a group, squashed as a photo is on its way into a square."""
    canvas = np.zeros((SIDE, SIDE, 4), np.uint8)
    count = 1 if make in _FLAT or real else stock.pick([1] * 8 + [2, 2, 3, 4])
    for index in range(count):
        sprite = (make if not index or stock.chance(0.6) else stock.pick(_KINDS[:5])[0])(stock)
        if stock.chance(0.2):
            sprite = _turned(sprite, stock.random.normal(0, 20))
        shape = np.array(sprite.shape[1::-1]) * (stock.spread(0.7, 1.4), 1)
        span = stock.between(0.45, 0.98) if count == 1 else stock.between(0.3, 0.65)
        if count == 1 and make not in _FLAT and stock.chance(0.4 if real else 0.2):
            span = stock.between(0.95, 1.3)  # A close-up, which the frame cuts.
        shape *= span * SIDE / shape.max()
        if count == 1 and make is solids.package and (span > 1 or stock.chance(0.2)):
            shape = SIDE * stock.random.uniform(0.84, 0.985, 2)
        place = stock.random.beta(4, 4, 2) if count == 1 else stock.random.uniform(-0.05, 1.05, 2)
        left, top = (SIDE - shape) * place
        if span > 1 and make is not solids.package:
            top = stock.between(-0.05, 0.15) * SIDE
        if (sprite[-3, :, 3] > 127).mean() > 0.15 and make in (solids.cut_out, threads.furry):
            top = max(top, SIDE - shape[1] + 4)
        lay(resized(sprite, *shape), canvas, left, top)
    return canvas


def _turned(sprite: Sprite, degrees: float) -> Sprite:
    side = int(np.hypot(*sprite.shape[:2])) + 2
    centre = np.divide(sprite.shape[1::-1], 2)
    matrix = cv2.getRotationMatrix2D(centre.tolist(), degrees, 1)
    matrix[:, 2] += side / 2 - centre
    return trimmed(cv2.warpAffine(sprite, matrix, (side, side)))


def _real(stock: Stock) -> np.ndarray:
    back = stock.background(SIDE)
    return cv2.GaussianBlur(back, (0, 0), stock.spread(1, 6)) if stock.chance(0.3) else back


def _studio(stock: Stock, front: Sprite, flat: bool) -> np.ndarray:
    """White, a plain colour, or a graded sweep with perhaps a floor and a sign on the wall."""
    own = front[..., :3].sum((0, 1)) / max(1, front[..., 3].sum()) * 255
    while True:
        colour = stock.pick([np.full(3, 255.0)] * 3 + [stock.colour(1), stock.colour(0.2)])
        if np.abs(colour - own).max() > (50 if flat else 7):
            break
    back = np.full((SIDE, SIDE, 3), colour, np.float32)
    if stock.chance(0.15 if colour.min() == 255 else 0.6):
        back *= 0.95 + stock.noise(back.shape, stock.pick([2, 3, 4]))[..., None] * stock.spread(
            0.01, 0.09
        )
        if stock.chance(0.3):
            grain = stock.noise(back.shape, int(stock.spread(40, 500)))
            back += grain[..., None] * stock.spread(1, 5)
        if not flat and stock.chance(0.5):
            horizon = SIDE * stock.between(0.35, 0.8)
            floor = ((np.arange(SIDE) - horizon) / stock.spread(1, 60)).clip(0, 1)[:, None, None]
            back *= 1 + floor * (stock.between(-0.3, 0.08) + stock.random.normal(0, 0.015, 3))
            back = back.clip(0, 255).astype(np.uint8)
            if stock.chance(0.4):
                sign = stock.words(stock.spread(30, 150), stock.ink(), 3)
                lay(
                    sign,
                    back,
                    stock.between(-60, 100),
                    stock.between(0.2, 0.9) * (horizon - len(sign)),
                )
    return back.clip(0, 255).astype(np.uint8)


def _shade(stock: Stock, back: np.ndarray, front: Sprite) -> None:
    """Add a drop shadow, a shadow on the floor or a reflection. None is part of the subject."""
    alpha = front[..., 3].astype(np.float32) / 255
    rows = np.flatnonzero(alpha.max(1) > 0.5)
    foot, kind = rows[-1] if len(rows) else SIDE, stock.random.random()
    if kind < 0.2:
        fade = np.exp(-np.arange(foot + 1) / stock.spread(10, 90)) * stock.between(0.1, 0.5)
        mirrored = cv2.GaussianBlur(front[foot::-1].copy(), (0, 0), stock.spread(0.5, 4))
        lay((mirrored * fade[: len(mirrored), None, None]).astype(np.uint8), back, 0, foot)
    for _ in range(stock.pick([1, 1, 2])):
        if kind > 0.6:
            matrix = [[1, 0, stock.random.normal(3, 7)], [0, 1, stock.between(0, 16)]]
        else:
            squash, lean = stock.spread(0.04, 0.35), stock.random.normal(0, 0.2)
            matrix = [
                [1, lean, -lean * foot],
                [0, squash, foot * (1 - squash) + stock.between(0, 9)],
            ]
        shadow = cv2.warpAffine(alpha, np.array(matrix), (SIDE, SIDE))
        shadow = cv2.stackBlur(shadow, (2 * int(stock.spread(4, 35)) + 1,) * 2)
        back[:] = (
            back * (1 - stock.spread(0.06, 0.4 if kind > 0.6 else 0.8) * shadow)[..., None] + 0.5
        )


def _ground(stock: Stock, back: np.ndarray, front: Sprite) -> None:
    """Light from above: the thing's underside and the floor beneath it are both dark."""
    alpha = front[..., 3].astype(np.float32) / 255
    rows = np.flatnonzero(alpha.max(1) > 0.5)
    foot = rows[-1] if len(rows) else SIDE
    low = ((np.arange(SIDE) - foot) / stock.spread(40, 160) + 1).clip(0, 1)[:, None]
    front[..., :3] = front[..., :3] * (1 - stock.between(0.4, 0.92) * low)[..., None]
    shadow = cv2.dilate(alpha * low.astype(np.float32) ** 2, np.ones((int(stock.spread(5, 45)), 9)))
    shadow = cv2.stackBlur(shadow, (2 * int(stock.spread(8, 45)) + 1,) * 2)
    back[:] = back * (1 - (stock.between(0.7, 1.6) * shadow).clip(max=0.9))[..., None]


def _photographed(stock: Stock, rgb: np.ndarray, real: bool) -> np.ndarray:
    if real and stock.chance(0.4):  # One light on everything.
        gain = stock.between(0.5, 1.1) * stock.random.uniform(0.8, 1.1, 3)
        rgb = cv2.transform(rgb, np.diag(gain))
    if stock.chance(0.6 if real else 0.35):
        grain = stock.random.standard_normal((SIDE, SIDE, stock.pick([1, 3])), np.float32)
        rgb = (rgb + grain * stock.spread(0.5, 3.5) + 0.5).clip(0, 255).astype(np.uint8)
    if stock.chance(0.75):
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(stock.between(70, 99))]
        rgb = cv2.imdecode(cv2.imencode(".jpg", rgb[..., ::-1], quality)[1], cv2.IMREAD_COLOR_RGB)
    return rgb
