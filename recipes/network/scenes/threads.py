"""Thin and holed things: chains, cables, meshes, plants, lettering, hair and fur."""

from __future__ import annotations

import cv2
import numpy as np

from scenes import solids
from scenes.stock import Sprite, Stock, fitted, lay, painted, resized, stroke, trimmed

SIZE = 1000
"""Larger than a scene, so that a line can end up narrower than a pixel."""


def _canvas() -> Sprite:
    return np.zeros((SIZE, SIZE, 4), np.uint8)


def _cord(stock: Stock, canvas: Sprite, path: np.ndarray) -> None:
    """A cable, strap, string of beads or chain of links."""
    ink, kind = stock.ink(0.1), stock.random.random()
    glint = (*(np.array(ink[:3]) * 0.5 + stock.between(0, 127)).tolist(), 255)
    if kind < 0.55:
        width = stock.spread(2, 30)
        stroke(canvas, path, ink, width)
        if width > 5:
            stroke(canvas, path - width / 8, glint, width / 4)
        return
    radius = stock.spread(3, 16)
    along = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
    steps = np.arange(0, along[-1], radius * stock.between(1.2, 1.9))
    for x, y in zip(*(np.interp(steps, along, axis) for axis in path.T), strict=True):
        link = (x, y), (2 * radius, 2 * radius * stock.between(0.8, 1)), stock.between(0, 180)
        cv2.ellipse(canvas, link, ink, -1 if kind < 0.8 else max(1, int(radius / 2)), cv2.LINE_AA)
        if kind < 0.8:
            cv2.ellipse(canvas, ((x - 1, y - 1), (radius * 0.8,) * 2, 0), glint, -1, cv2.LINE_AA)


def _body(stock: Stock, longest: float) -> Sprite:
    return fitted(stock.pick([solids.cut_out, solids.moulded, solids.moulded])(stock), longest)


def corded(stock: Stock) -> Sprite:
    """A loop or a tangle, with a pendant, a bag or a gadget on it."""
    canvas = _canvas()
    for _ in range(stock.pick([1, 1, 1, 2, 3])):
        if stock.chance(0.6):
            angles = np.linspace(0, 2 * np.pi, 7)[:-1]
            ring = np.c_[np.sin(angles), np.cos(angles)] * stock.random.uniform(0.2, 0.38, 2)
            path = stock.curve(SIZE * (0.45 + ring + stock.random.normal(0, 0.025, (6, 2))), True)
        else:
            path = stock.curve(SIZE * stock.random.uniform(0.2, 0.8, (stock.pick([3, 5, 9]), 2)))
        _cord(stock, canvas, path)
    if stock.chance(0.85):
        body = _body(stock, stock.spread(70, 600))
        lay(body, canvas, *path[0] - np.divide(body.shape[1::-1], 2))
    return trimmed(canvas)


def mesh(stock: Stock) -> Sprite:
    """A basket, cage, rack, racket or wheel."""
    canvas, ink, width = _canvas(), stock.ink(), stock.spread(1.5, 16)
    half = stock.random.uniform(0.22, 0.42, 2) * SIZE
    if stock.chance(0.35):
        angles = np.linspace(0, 2 * np.pi, 90)
        rim = SIZE / 2 + np.c_[np.cos(angles), np.sin(angles)] * half
    else:
        taper = stock.pick([1, stock.between(0.6, 1)])
        rim = SIZE / 2 + np.array([[-1, -1], [1, -1], [taper, 1], [-taper, 1], [-1, -1]]) * half
    gap, turn = width + stock.spread(9, 90), stock.pick([0, 0, np.pi / 4, stock.between(0, 3)])
    if stock.chance(0.2):
        for angle in np.arange(0, 2 * np.pi, gap / 200):
            spoke = SIZE * (0.5 + np.outer([0, 1], [np.cos(angle), np.sin(angle)]))
            stroke(canvas, spoke, ink, width / 2)
    else:
        for angle in (
            turn + np.array([0, stock.pick([np.pi / 2, 1.05])])[: stock.pick([1, 2, 2, 2])]
        ):
            along, across = np.array(
                [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
            )
            for offset in np.arange(-0.7 * SIZE, 0.7 * SIZE, gap):
                stroke(
                    canvas, SIZE / 2 + offset * across + np.outer([-SIZE, SIZE], along), ink, width
                )
    canvas *= cv2.fillPoly(np.zeros((SIZE, SIZE), np.uint8), [rim.astype(np.int32)], 1)[..., None]
    stroke(canvas, rim, ink, width * stock.between(1, 3) + 2)
    if stock.chance(0.5):
        top, reach = SIZE / 2 - half[1], half[0] * stock.between(0.3, 0.9)
        arch = [(-reach, top + 20), (0, top * stock.between(0.1, 0.6)), (reach, top + 20)]
        _cord(stock, canvas, stock.curve(np.add(arch, (SIZE / 2, 0))))
    if stock.chance(0.25):
        behind = _canvas()
        lay(_body(stock, stock.between(250, 500)), behind, *stock.random.uniform(250, 400, 2))
        lay(canvas, behind, 0, 0)
        canvas = behind
    return trimmed(canvas)


def plant(stock: Stock) -> Sprite:
    """Leaves on stems, out of a pot."""
    canvas, root = _canvas(), np.array([0.5, 0.75]) * SIZE
    green = stock.pick([stock.random.uniform((20, 60, 5), (130, 170, 80))] * 2 + [stock.colour(0)])
    size, slim = stock.spread(40, 220), stock.spread(0.06, 0.6)
    lush = stock.chance(0.6)
    for _ in range(int(stock.spread(25, 120) if lush else stock.spread(4, 50))):
        tip = SIZE * stock.random.uniform((0.12, 0.12), (0.88, 0.65))
        stem = stock.curve(
            np.array([root, (root + tip) / 2 + stock.random.normal(-20, 30, 2), tip])
        )
        stroke(canvas, stem, (*green * 0.7, 255), stock.spread(2, 8))
        for at in stem[stock.random.integers(100, 300, stock.random.integers(1, 7))]:
            angle, along = stock.between(0, 2 * np.pi), np.linspace(0, 1, 12)
            edge = np.c_[along, slim / 2 * np.sin(np.pi * along)]
            turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
            for side in (1, -1):
                leaf = at + (edge * (1, side)) @ turn * size
                shade = (green * stock.between(0.45, 1.35)).clip(0, 255)
                cv2.fillPoly(canvas, [leaf.astype(np.int32)], (*shade, 255), cv2.LINE_AA)
    if lush:
        share = stock.between(0.2, 0.9)
        canvas = cv2.addWeighted(
            canvas, 1 - share, painted(canvas[..., 3], _greenery(stock)), share, 0
        )
    pot = _body(stock, stock.between(200, 400))
    lay(pot, canvas, root[0] - pot.shape[1] / 2, root[1] - len(pot) / 3)
    return trimmed(canvas)


def _greenery(stock: Stock) -> np.ndarray:
    """The leafiest of some photos' backgrounds."""

    def leafiness(rgb: np.ndarray) -> float:
        red, green, blue = rgb[::4, ::4].reshape(-1, 3).T.astype(float)
        return np.mean(green > np.maximum(red, blue) + 5) * np.abs(np.diff(green)).mean()

    return resized(max((stock.background(400) for _ in range(12)), key=leafiness), SIZE, SIZE)


def scribble(stock: Stock) -> Sprite:
    """Handwriting, or a drawing in lines."""
    canvas, ink, width = _canvas(), stock.ink(0), stock.spread(2, 10)
    if stock.chance(0.3):
        edges = cv2.Canny(fitted(stock.drawing(), 900), 150, 400)
        lines = cv2.GaussianBlur(cv2.dilate(edges, np.ones((int(width) // 2 + 2,) * 2)), (3, 3), 0)
        return trimmed(painted(lines, np.array(ink[:3]))) if lines.any() else scribble(stock)
    ends = np.linspace(80, 920, stock.pick([2, 2, 3, 4]))
    for start, stop in zip(ends, ends[1:] - 30, strict=False):
        count = int(4 + (stop - start) / stock.between(15, 60))
        points = np.c_[np.linspace(start, stop, count), np.full(count, 500)]
        points += stock.random.normal(0, (stock.between(8, 40), stock.between(20, 110)), (count, 2))
        stroke(canvas, stock.curve(points, count=900), ink, width)
    return trimmed(canvas)


def logo(stock: Stock) -> Sprite:
    """Lettering, mostly with an emblem beside or above it."""
    canvas, height = np.zeros((1100, 1700, 4), np.uint8), stock.between(70, 200)
    left, top = 400, 450
    name = stock.words(height, stock.ink(0), 2)
    lay(name, canvas, left, top)
    if stock.chance(0.6):
        motto = stock.words(height * stock.between(0.25, 0.6), stock.ink(0), 4)
        lay(motto, canvas, left, top + len(name) + height * stock.between(0.1, 0.4))
    if stock.chance(0.8):
        if stock.chance(0.5):
            emblem = stock.drawing()
        else:
            angles = np.linspace(0, 2 * np.pi, stock.pick([4, 5, 6, 7, 9, 11, 60]))[:-1]
            reach = 190 * (1 - stock.pick([0, 0, 0.5]) * (np.arange(len(angles)) % 2))
            corners = 200 + reach[:, None] * np.c_[np.sin(angles), -np.cos(angles)]
            emblem = np.zeros((400, 400, 4), np.uint8)
            cv2.fillPoly(emblem, [corners.astype(np.int32)], stock.ink(0), cv2.LINE_AA)
        emblem = fitted(trimmed(emblem), stock.between(130, 350))
        gap = stock.between(15, 50)
        if stock.chance(0.6):
            lay(emblem, canvas, left - emblem.shape[1] - gap, top + (height - len(emblem)) / 2)
        else:
            middle = left + (name.shape[1] - emblem.shape[1]) / 2
            lay(emblem, canvas, middle, top - len(emblem) - gap)
    return trimmed(canvas)


def furry(stock: Stock) -> Sprite:
    """A body with fur, fluff, flying hair or whiskers along its outline."""
    body = fitted(stock.pick([solids.cut_out] * 3 + [solids.moulded])(stock), 820)
    canvas = np.pad(body, ((130, 130), (130, 130), (0, 0)))
    smooth = cv2.GaussianBlur(resized(canvas, canvas.shape[1] / 4, len(canvas) / 4), (0, 0), 2.5)
    smooth = smooth.astype(np.float32)
    down, across = np.gradient(smooth[..., 3])
    patches = stock.noise(smooth.shape, 4) > stock.between(-2, 0.3)
    roots = np.argwhere((smooth[..., 3] > 120) & (smooth[..., 3] < 235) & patches)
    colour = stock.colour() if stock.chance(0.25) else None
    coat = stock.spread(6, 80)
    layers = [(coat, stock.spread(0.4, 3) * len(roots), colour)]
    if stock.chance(0.5):
        layers.append(
            (stock.between(70, 200), stock.spread(5, 60), stock.pick([colour, stock.colour(0.5)]))
        )
    for length, count, shade in layers if len(roots) else ():
        y, x = roots[stock.random.integers(len(roots), size=min(int(count) + 1, 4000))].T
        flow = stock.noise(smooth.shape, int(stock.spread(3, 30)))[y, x] * stock.between(0.2, 1)
        angle = np.arctan2(-down[y, x], -across[y, x]) + flow
        angle += stock.random.normal(0, stock.spread(0.1, 0.7), len(y))
        bend = stock.random.normal(0, stock.spread(0.03, 0.35), (len(y), 1))
        angles = angle[:, None] + bend * np.arange(8)
        steps = np.stack([np.cos(angles), np.sin(angles)], 2)
        steps *= (length / 8 * stock.random.gamma(4, 0.25, len(y)))[:, None, None]
        paths = 4 * (np.c_[x, y] + stock.random.random((len(y), 2)))[:, None] + steps.cumsum(1)
        inks = smooth[y, x, :3] / smooth[y, x, 3:] * 255 if shade is None else shade
        inks = (inks * stock.random.normal(1, stock.between(0.03, 0.2), (len(y), 1))).clip(0, 255)
        width, opacity = stock.pick([1, 1, 1, 1, 2]), stock.between(0.3, 1)
        for share in np.array_split(
            np.arange(len(paths)), 3
        ):  # Fine hairs add up where they cross.
            hairs = np.zeros_like(canvas)
            for hair in share:
                stroke(hairs, paths[hair], (*inks[hair].tolist(), 255), width)
            lay(cv2.convertScaleAbs(hairs, alpha=opacity), canvas, 0, 0)
    if stock.chance(0.4):  # Fluff, or an edge that is out of focus.
        blurred = cv2.GaussianBlur(canvas, (0, 0), stock.spread(0.8, 4))
        share = (stock.noise(canvas.shape, 3) + 0.6).clip(0, 1)
        canvas = cv2.blendLinear(blurred, canvas, share, 1 - share)
    return trimmed(canvas)
