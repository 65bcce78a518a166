"""Things with a body: cut-outs, moulded goods, printed packages and screens."""

from __future__ import annotations

import cv2
import numpy as np
from PIL import Image, ImageDraw

from scenes.stock import Sprite, Stock, fitted, lay, painted, resized, stroke, trimmed

SIZE = 600


def cut_out(stock: Stock) -> Sprite:
    """A photo's subject. Its rim is repainted from inside, since the label is a little off."""
    while True:
        photo = stock.photo()
        mask = photo[..., 3]
        cut = (mask[[0, -1]] > 127).sum() + (mask[:, [0, -1]] > 127).sum()
        if mask.mean() > 30 and (cut == 0 or stock.chance(0.25)):
            break
    core = cv2.erode(mask, np.ones((3, 3)))[..., None].astype(np.float32) / 255
    core = core**4 + 1e-4 * mask[..., None] / np.float32(255) + 1e-8
    near = cv2.GaussianBlur(np.dstack([photo[..., :3] * core, core]), (0, 0), 1.5)
    rgb = photo[..., :3] * core + near[..., :3] / near[..., 3:] * (1 - core)
    if stock.chance(0.15):  # A white thing.
        grey = rgb.mean(2, keepdims=True)
        rgb = 254 - (255 - grey - 0.2 * (rgb - grey)) * stock.between(0.12, 0.4)
    left, top, width, height = cv2.boundingRect(cv2.dilate(mask, np.ones((5, 5))))
    picture = np.dstack([rgb.clip(0, 255).astype(np.uint8), mask])
    picture = fitted(picture[top : top + height, left : left + width], SIZE)
    grain = stock.noise(picture.shape, int(stock.spread(100, 500)))[..., None] * stock.between(0, 5)
    return trimmed(painted(_sharpened(picture[..., 3], 2.5), picture[..., :3] + grain))


def _sharpened(mask: np.ndarray, sigma: float) -> np.ndarray:
    smooth = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), sigma)
    return ((smooth - 127.5) * sigma * 2 + 127.5).clip(0, 255).astype(np.uint8)


def _rounded(width: float, height: float, radius: float) -> np.ndarray:
    mask = Image.new("L", (2 * int(width) + 2, 2 * int(height) + 2))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *np.subtract(mask.size, 1)), 2 * radius, 255)
    return np.array(mask.reduce(2))


def _outline(stock: Stock) -> np.ndarray:
    kind = stock.random.random()
    if kind < 0.35:
        return _sharpened(np.pad(fitted(stock.drawing(), SIZE)[..., 3], 4), 1.5)
    if kind < 0.5:
        return np.pad(cut_out(stock)[..., 3], 4)
    mask = np.zeros((SIZE, SIZE), np.uint8)
    for part in range(stock.random.integers(1, 5)):
        centre = SIZE * (0.5 + stock.random.uniform(-0.22, 0.22, 2) * (part > 0))
        size = SIZE * stock.random.uniform(*((0.08, 0.4) if part else (0.3, 0.68)), 2)
        box = centre.tolist(), size.tolist(), stock.pick([0, 0, stock.between(0, 180)])
        if stock.chance(0.5):
            cv2.fillPoly(mask, [cv2.boxPoints(box).astype(np.int32)], 255)
        else:
            cv2.ellipse(mask, box, 255, -1 if stock.chance(0.6) else int(stock.between(10, 60)))
    if stock.chance(0.25):
        hole = (SIZE * stock.random.uniform(0.35, 0.65, 2)).astype(int).tolist()
        cv2.ellipse(mask, (hole, stock.random.uniform(15, 150, 2).tolist(), 0), 0, -1)
    return _sharpened(mask, stock.spread(1.5, 10)) if mask.mean() > 15 else _outline(stock)


def moulded(stock: Stock) -> Sprite:
    """A lit, rounded body in plastic, metal or cloth, with panels and lettering."""
    alpha, colour = _outline(stock), stock.colour(pale=0.45)
    depth = cv2.distanceTransform((alpha > 127).view(np.uint8), cv2.DIST_L2, 5)
    bevel = stock.spread(5, 90)
    height = np.sqrt(1 - (1 - (depth / bevel).clip(0, 1)) ** 2) * bevel
    height = cv2.GaussianBlur(height, (0, 0), 2) + stock.noise(alpha.shape, 6) * stock.between(
        0, 12
    )
    down, across = np.gradient(height)
    facing = 1 / np.sqrt(1 + down**2 + across**2)
    light = stock.random.normal((-0.4, 0), 0.5).astype(np.float32)
    lit = (1 - light[0] * down - light[1] * across) * facing
    rgb = colour.astype(np.float32) * (1 - stock.spread(0.06, 0.6) * (1 - lit))[..., None]
    if stock.chance(0.6):
        shine = np.exp(-(((lit - stock.between(0.3, 1.2)) / stock.spread(0.04, 0.3)) ** 2))
        rgb += (255 - rgb) * (shine * stock.between(0.1, 1))[..., None]
    if stock.chance(0.3):
        rgb *= 1 + 0.06 * stock.noise(alpha.shape, int(stock.spread(20, 400)))[..., None]
    rgb = rgb.clip(0, 255).astype(np.uint8)
    for _ in range(stock.random.integers(6)):
        _decorate(stock, rgb)
    return trimmed(painted(alpha, rgb))


def slitted(stock: Stock) -> Sprite:
    """A body with narrow gaps, as between an arm and a waist, or between fingers."""
    sprite = stock.pick([cut_out, cut_out, moulded])(stock)
    if stock.chance(0.4):  # Two that touch here and there.
        height, width = sprite.shape[:2]
        pair = np.pad(sprite, ((0, 0), (0, width), (0, 0)))
        lay(fitted(cut_out(stock), height), pair, width * stock.between(0.6, 1), 0)
        sprite = trimmed(pair)
    kept = np.full((2 * len(sprite), 2 * sprite.shape[1]), 255, np.uint8)
    rim = cv2.morphologyEx(sprite[..., 3], cv2.MORPH_GRADIENT, np.ones((91, 91)), borderValue=0)
    places = np.argwhere((rim > 250) & (sprite[..., 3] > 250))[:, ::-1]
    for start in stock.random.permutation(places[::50])[: stock.random.integers(2, 8)]:
        angle = stock.pick([stock.random.normal(0, 0.25), stock.between(0, np.pi)])
        along, length = np.array([np.sin(angle), np.cos(angle)]), stock.spread(15, 260)
        spine = start + np.outer([-0.5, -0.15, 0.15, 0.5], along) * length
        spine = stock.curve(spine + stock.random.normal(0, length / 30, (4, 2)), count=40)
        half = np.sin(np.pi * np.linspace(0, 1, 40) ** stock.spread(0.5, 2))
        half *= stock.spread(0.8, 3 + length / 16) * (1 + 0.25 * stock.noise((40, 1), 6)[:, 0])
        sideways = np.outer(half, (along[1], -along[0]))
        gap = np.vstack([spine + sideways, (spine - sideways)[::-1]])
        cv2.fillPoly(kept, [(2 * gap).astype(np.int32)], 0, cv2.LINE_AA)
    kept = resized(kept, *sprite.shape[1::-1]) / np.float32(255)
    shade = 1 - stock.between(0, 1) * (1 - cv2.GaussianBlur(kept, (0, 0), stock.spread(2, 8)))
    return (sprite * np.dstack([kept * shade] * 3 + [kept])).astype(np.uint8)


def _decorate(stock: Stock, face: np.ndarray) -> None:
    size, kind = min(face.shape[:2]), stock.random.random()
    if kind < 0.4:
        mark = stock.words(size * stock.spread(0.04, 0.2), stock.ink(0.3), 2)
    elif kind < 0.55:
        mark = fitted(stock.drawing(), size * stock.between(0.1, 0.4))
    elif kind < 0.85:
        sides = size * stock.spread(0.05, 0.5) * stock.random.uniform(0.5, 1.5, 2)
        mark = painted(_rounded(*sides, stock.spread(1, 200)), stock.colour(0.3))
    else:
        seam = stock.curve(stock.random.uniform(0, 1, (3, 2)) * face.shape[1::-1])
        return stroke(face, seam, stock.ink()[:3], stock.spread(1, 5))
    room = np.maximum(np.subtract(face.shape[1::-1], mark.shape[1::-1]), 0)
    lay(mark, face, *room * stock.random.uniform(0.05, 0.95, 2))


def _printed(stock: Stock, width: int, height: int) -> np.ndarray:
    """A cover: a photo, bands of colour or white, and lettering."""
    face = np.full((height, width, 3), stock.colour(0.35), np.uint8)
    if stock.chance(0.8):
        left, top, right, bottom = (
            int(side * stock.pick([0, 0.04, stock.between(0, 0.3)])) for side in (width, height) * 2
        )
        window = face[top : height - bottom, left : width - right]
        window[:] = resized(stock.photo()[..., :3], *window.shape[1::-1])
    for _ in range(stock.random.integers(3)):
        band = stock.pick([face, face, face[::-1], face.transpose(1, 0, 2)])
        start = int(len(band) * stock.pick([0, 0, stock.between(0, 0.9)]))
        band[start : start + int(len(band) * stock.between(0.05, 0.3))] = stock.pick(
            [stock.colour(0.4), stock.colour(), np.full(3, stock.between(250, 256))]
        )
    title = stock.words(height * stock.between(0.06, 0.16), stock.ink(0.3), 2)
    title = fitted(title, min(title.shape[1], 0.88 * width))
    lay(title, face, 0.06 * width, height * stock.pick([0.04, 0.08, 0.8]))
    for _ in range(stock.random.integers(5)):
        _decorate(stock, face)
    return face


def package(stock: Stock) -> Sprite:
    """A box, book, card, case or screen, from the front or with a side showing."""
    width, height = (SIZE * np.minimum(1, stock.spread(0.45, 2) ** np.array([1, -1]))).astype(int)
    screen, radius = stock.chance(0.25), stock.pick([0, stock.spread(2, 50)])
    face = (
        resized(stock.photo()[..., :3], width, height) if screen else _printed(stock, width, height)
    )
    if screen and stock.chance(0.4):
        face = cv2.convertScaleAbs(
            stock.background(SIZE)[:height, :width], alpha=stock.between(0.2, 1)
        )
    rim = int(stock.between(8, 30) if screen else stock.pick([1, 2, stock.spread(2, 14)]))
    colour = stock.colour(0.25) if screen or rim > 2 else np.full(3, stock.between(120, 235))
    case = painted(_rounded(width + 2 * rim, height + 2 * rim, radius + rim), colour)
    inner = _rounded(width - 1, height - 1, radius)
    lay(painted(inner, face), case, rim, rim)
    canvas, corner = np.zeros((SIZE + 320, SIZE + 320, 4), np.uint8), 130
    (left, top), (right, bottom) = (corner, corner), np.add(corner, case.shape[1::-1])
    if screen and stock.chance(0.6):  # A keyboard or a foot.
        flare, depth = stock.between(-0.3 * width, 90), stock.spread(12, 120)
        inset = max(0, -flare * 1.3)
        base = [(left + inset, bottom - 4), (right - inset, bottom - 4)]
        base += [(right + flare, bottom + depth), (left - flare, bottom + depth)]
        cv2.fillPoly(canvas, [np.array(base, np.int32)], stock.ink(0.4), cv2.LINE_AA)
    elif not screen and radius == 0 and stock.chance(0.6):
        back, shade = np.array([stock.between(15, 120), -stock.between(5, 90)]), stock.colour(0.4)
        for edge in ([(left, top), (right - 1, top)], [(right - 1, top), (right - 1, bottom - 1)]):
            side = np.vstack([edge, (edge + back)[::-1]]).astype(np.int32)
            cv2.fillPoly(canvas, [side], (*shade * stock.between(0.7, 1), 255), cv2.LINE_AA)
    lay(case, canvas, left, top)
    if stock.chance(0.3):
        square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * len(canvas)
        moved = square + stock.random.normal(0, 35, (4, 2)).astype(np.float32)
        canvas = cv2.warpPerspective(
            canvas, cv2.getPerspectiveTransform(square, moved), canvas.shape[:2]
        )
    return trimmed(canvas)
