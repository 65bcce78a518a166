"""What small, compressed photos lack and real ones are full of: crisp texture, and soft fur."""

from __future__ import annotations

import cv2
import numpy as np
from scenes import SIDE, Stock
from scenes.stock import resized


def texture(stock: Stock) -> np.ndarray:
    """float32 (SIDE, SIDE, 3) around 0: the fine detail of reduced photos, or a streaky grain.

    Without it, every crisp line in training is a hair, and wood grain passes for one.
    """
    if stock.chance(0.55):
        count = stock.pick([2, 3, 4])
        side = -(-SIDE // count)
        rows = [
            [resized(stock.photo()[..., :3], side, side) for _ in range(count)]
            for _ in range(count)
        ]
        mosaic = np.vstack([np.hstack(row) for row in rows])[:SIDE, :SIDE].astype(np.float32)
        return 1.2 * (mosaic - cv2.GaussianBlur(mosaic, (0, 0), stock.spread(1, 3))).clip(-70, 70)
    cells = int(SIDE / stock.spread(1, 2.5)), int(SIDE / stock.spread(2, 60))
    grain = cv2.resize(stock.random.standard_normal(cells, np.float32), (SIDE, SIDE))
    grain = grain * np.abs(grain) ** stock.between(0, 1.2) * stock.spread(6, 20)
    y, x = np.indices(grain.shape, np.float32)
    angle, bend = stock.between(0, np.pi), stock.spread(2, 50)
    places = [x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)]
    places = [(p + bend * stock.noise(grain.shape, 6)).astype(np.float32) for p in places]
    grain = cv2.remap(grain, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return grain[..., None] * stock.random.uniform(0.8, 1.2, 3).astype(np.float32)


def fluffed(stock: Stock, rgb: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fray a square photo's subject from its outline inwards, before a new background.

    Returns RGB and alpha. The hairs have the subject's own colours, as real ones do.
    """
    depth = cv2.distanceTransform((mask > 127).view(np.uint8), cv2.DIST_L2, 5)
    smooth = cv2.GaussianBlur(depth, (0, 0), 4)
    down, across = np.gradient(smooth)
    reach = smooth / np.hypot(down, across).clip(min=0.3)
    y, x = np.indices(mask.shape, np.float32)
    # Where each pixel's hair ends, on the outline.
    tips = [
        (axis - reach * slope + 0.5 * smooth * stock.noise(mask.shape, 8)).astype(np.float32)
        for axis, slope in ((x, across), (y, down))
    ]
    strands, tufts = (
        cv2.remap(stock.noise(mask.shape, int(len(mask) / width)), *tips, cv2.INTER_LINEAR)
        for width in (stock.spread(1, 2.5), stock.spread(5, 14))
    )
    length = stock.spread(5, 26) * (stock.noise(mask.shape, 4) * 0.5 + 0.75).clip(0.05, 1.3) + 0.5
    along = (depth - 2) / length
    ragged = stock.between(0.08, 0.35) * strands + stock.between(0.05, 0.25) * tufts
    alpha = (along + ragged * (2 * along).clip(0, 1)).clip(0, 1)
    alpha = cv2.GaussianBlur(alpha ** stock.between(0.9, 1.8), (0, 0), stock.spread(0.4, 0.9))
    alpha = alpha.astype(np.float32)
    sheen = 1 + stock.between(0.01, 0.07) * strands * (2.5 - along).clip(0, 1)
    front = (rgb * sheen[..., None]).clip(0, 255).astype(np.uint8)
    back = stock.background(len(mask))
    if stock.chance(0.5):
        back = cv2.GaussianBlur(back, (0, 0), stock.spread(0.7, 5))
    if stock.chance(0.3):  # Of nearly the subject's own colour.
        lean = np.subtract(cv2.mean(rgb, mask)[:3], cv2.mean(back)[:3]) * stock.between(0.4, 0.8)
        back = (back + lean).clip(0, 255).astype(np.uint8)
    return cv2.blendLinear(front, back, alpha, 1 - alpha), (255 * alpha + 0.5).astype(np.uint8)
