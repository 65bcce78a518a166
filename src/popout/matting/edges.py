"""Alpha that follows the edges of the full-size photo.

Near the map's outline, each coarse cell learns from its surroundings the colour of the subject
and of the background, and the direction in colour that best tells them apart (Fisher's linear
discriminant). Each full-size pixel is placed along that direction. Where the two colours are too
alike to tell, the map's own smooth outline decides.
"""

from __future__ import annotations

import cv2
import numpy as np

from popout._jit import kernel
from popout._types import Bools, Bytes, Floats, Ints, Map, Pixels
from popout.matting.colours import LocalColours, frozen, grid_positions

_RADIUS = 6
"""A cell learns from every other cell within this distance."""
_NOISE = 80.0
"""Added to each colour's variance, so that grain and JPEG blocks do not become alpha."""
_GAIN = 1.35
"""Pushes nearly clear and nearly solid alpha all the way."""
_f32 = np.float32

# A cell's model: a pixel's alpha is _OFFSET plus its colour times _SLOPE, and its colour is drawn
# from _FRONT and _BACK.
_SLOPE, _OFFSET, _FRONT, _BACK, _FIELDS = 0, 3, 4, 7, 10


def refine(guide: Pixels, alpha: Map, photo: Pixels) -> tuple[Bytes, LocalColours]:
    """The alpha of ``photo``, given that of ``guide``: the same picture, perhaps smaller."""
    spread = cv2.GaussianBlur(alpha, (7, 7), 1.3)
    freedom = spread * (1 - spread)  # How far colour may overrule the outline.
    enlargement = photo.shape[1] / alpha.shape[1]
    outline = alpha if enlargement < 1.5 else cv2.GaussianBlur(alpha, (5, 5), 0.6)
    band = freedom > 0.005
    near = cv2.dilate(band.view(np.uint8), np.ones((3, 3), np.uint8))
    rows, columns = np.divmod(np.flatnonzero(near.view(bool)), near.shape[1])
    cells = np.full(alpha.shape, -1, np.int32)
    cells[rows, columns] = np.arange(len(rows))
    models = np.empty((len(rows), _FIELDS), np.float32)
    sure = (
        np.square(np.square(side)) + 1e-7 for side in (alpha * spread, (1 - alpha) * (1 - spread))
    )
    samples = cv2.merge([*cv2.split(guide.astype(np.float32))[:3], *sure])
    _learn(samples, rows, columns, outline[rows, columns], freedom[rows, columns], models)

    result = np.empty(photo.shape[:2], np.uint8)
    _apply(frozen(photo), band, alpha, cells, models, *grid_positions(photo, cells), result)
    return result, LocalColours(cells, np.ascontiguousarray(models[:, _FRONT:]))


@kernel
def _learn(
    samples: Floats,
    rows: Ints,
    columns: Ints,
    prior: Floats,
    freedom: Floats,
    models: Floats,
) -> None:
    height, width = samples.shape[:2]
    means, scatter = np.empty((2, 3)), np.empty(6)
    for cell in range(len(models)):
        row, column, support = rows[cell], columns[cell], 0.0
        scatter[:] = 0
        for side in range(2):
            total = r = g = b = rr = rg = rb = gg = gb = bb = _f32(0)
            for y in range(max(row & 1, row - _RADIUS), min(height, row + _RADIUS + 1), 2):
                line = samples[y]
                for x in range(
                    max(column & 1, column - _RADIUS), min(width, column + _RADIUS + 1), 2
                ):
                    nearness = _f32(2 * _RADIUS**2 + 1 - (y - row) ** 2 - (x - column) ** 2)
                    weight = line[x, 3 + side] * nearness * nearness
                    red, green, blue = line[x, 0], line[x, 1], line[x, 2]
                    wr, wg, wb = weight * red, weight * green, weight * blue
                    total, r, g, b = total + weight, r + wr, g + wg, b + wb
                    rr, rg, rb = rr + wr * red, rg + wr * green, rb + wr * blue
                    gg, gb, bb = gg + wg * green, gb + wg * blue, bb + wb * blue
            r, g, b = r / total, g / total, b / total
            means[side, 0], means[side, 1], means[side, 2] = r, g, b
            scatter[0] += (rr / total - r * r) / 2
            scatter[1] += (rg / total - r * g) / 2
            scatter[2] += (rb / total - r * b) / 2
            scatter[3] += (gg / total - g * g) / 2
            scatter[4] += (gb / total - g * b) / 2
            scatter[5] += (bb / total - b * b) / 2
            support += 0.015 * _RADIUS**4 / float(total)

        # Solve scatter · direction = front − back, by cofactors.
        xx, xy, xz = scatter[0] + _NOISE, scatter[1], scatter[2]
        yy, yz, zz = scatter[3] + _NOISE, scatter[4], scatter[5] + _NOISE
        dr, dg, db = means[0, 0] - means[1, 0], means[0, 1] - means[1, 1], means[0, 2] - means[1, 2]
        cx, cy, cz = yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy
        scale = freedom[cell] / (xx * cx + xy * cy + xz * cz) / (1 + support)
        direction = (
            scale * (cx * dr + cy * dg + cz * db),
            scale * (cy * dr + (xx * zz - xz * xz) * dg + (xy * xz - xx * yz) * db),
            scale * (cz * dr + (xy * xz - xx * yz) * dg + (xx * yy - xy * xy) * db),
        )
        # Colour and the outline each count by their precision.
        precision = 1 + direction[0] * dr + direction[1] * dg + direction[2] * db
        model, offset = models[cell], prior[cell]
        for c in range(3):
            model[_SLOPE + c] = direction[c] / precision
            model[_FRONT + c], model[_BACK + c] = means[0, c], means[1, c]
            offset -= direction[c] * means[1, c]
        model[_OFFSET] = offset / precision


@kernel
def _apply(
    photo: Pixels,
    band: Bools,
    coarse: Map,
    cells: Ints,
    models: Floats,
    ys: Floats,
    xs: Floats,
    result: Bytes,
) -> None:
    for y in range(len(ys)):
        top, row, out = int(ys[y]), photo[y], result[y]
        bottom, down = min(top + 1, len(band) - 1), ys[y] - _f32(top)
        for x in range(len(xs)):
            left = np.uint32(xs[x])
            if not band[top, left]:
                out[x] = 255 if coarse[top, left] > 0.5 else 0
                continue
            right, across = min(left + 1, band.shape[1] - 1), xs[x] - _f32(left)
            a, b = cells[top, left], cells[top, right]
            c, d = cells[bottom, left], cells[bottom, right]
            alpha = _f32(0)
            for k in range(_FRONT):
                upper = models[a, k] + across * (models[b, k] - models[a, k])
                lower = models[c, k] + across * (models[d, k] - models[c, k])
                field = upper + down * (lower - upper)
                alpha += field if k == _OFFSET else field * row[x, k]
            alpha = min(max((alpha - _f32(0.5)) * _f32(_GAIN) + _f32(0.5), _f32(0)), _f32(1))
            out[x] = np.uint8(alpha * 255 + 0.5)
