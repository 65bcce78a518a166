"""From a coarse map to alpha that follows the full-size photo, and colours free of background.

Near the map's outline, each coarse cell learns from its surroundings the colour of the subject
and of the background, and the direction in colour that best tells them apart (Fisher's linear
discriminant). Each full-size pixel is placed along that direction. Where the two colours are too
alike to tell, the map's own smooth outline decides.
"""

from __future__ import annotations

import cv2
import numpy as np

from popout._jit import kernel
from popout._types import Array, Map, Pixels
from popout.analysis import Analysis
from popout.image.resample import fit_area, resize, size_of

_FINEST = 1_500_000
"""The most cells in the finest grid."""
_STEP = 3
"""How much finer each grid is than the one before."""
_RADIUS = 5
_f32 = np.float32

# A cell's model: a pixel's alpha is _OFFSET plus its colour times _SLOPE, and its colour is drawn
# from _FRONT and _BACK.
_SLOPE, _OFFSET, _FRONT, _BACK, _FIELDS = 0, 3, 4, 7, 10
P = dict(blur=1.3, stiff=3.0, gain=1.35, noise=12.0, hard=2.5)


def matte(analysis: Analysis) -> Pixels:
    """Return the photo at full size as RGBA in its own colour space, with straight alpha."""
    photo = analysis.source.pixels()
    finest = fit_area(analysis.size, _FINEST)
    saliency = resize(analysis.finest_map, min(size_of(analysis.finest_map), finest))
    steepness = 1.25 / min(analysis.threshold, 1 - analysis.threshold)
    alpha = np.clip((saliency - analysis.threshold) * steepness + 0.5, 0, 1)
    finer = resize(photo, finest)
    guide = resize(finer, size_of(alpha))
    if finest[0] > 2 * alpha.shape[1]:
        alpha = _refine(guide, alpha, finer)[..., 3] / _f32(255)
        guide = finer
    return _refine(guide, alpha, photo)


def _refine(guide: Pixels, alpha: Map, photo: Pixels) -> Pixels:
    """Cut out ``photo``, given the alpha of ``guide``, which is the same picture or a smaller one."""
    spread = cv2.GaussianBlur(alpha, (7, 7), P["blur"])
    freedom = 4 * spread * (1 - spread)
    enlargement = photo.shape[1] / alpha.shape[1]
    outline = alpha if enlargement < 1.5 else cv2.GaussianBlur(alpha, (5, 5), 0.6)
    band = freedom > 0.02
    near = cv2.dilate(band.view(np.uint8), np.ones((3, 3), np.uint8))
    rows, columns = np.nonzero(near)
    cells = np.full(alpha.shape, -1, np.int32)
    cells[rows, columns] = np.arange(len(rows))
    models = np.empty((len(rows), _FIELDS), np.float32)
    weights = np.stack([(alpha * spread) ** 4, ((1 - alpha) * (1 - spread)) ** 4], axis=-1)
    samples = np.concatenate([guide[..., :3], weights + _f32(1e-7)], axis=-1, dtype=np.float32)
    _learn(
        samples,
        rows.copy(),
        columns.copy(),
        outline[rows, columns],
        freedom[rows, columns] / _f32(P["stiff"]),
        _f32(P["noise"]),
        models,
    )

    result = np.empty((*photo.shape[:2], 4), np.uint8)
    photo = np.ascontiguousarray(photo).view()
    photo.flags.writeable = False
    ys, xs = (
        ((np.arange(full) + 0.5) * (side / full) - 0.5).clip(0, side - 1).astype(np.float32)
        for full, side in zip(photo.shape, alpha.shape, strict=False)
    )
    _apply(photo, band, alpha, cells, models, ys, xs, _f32(P["gain"]), result)
    return result


@kernel
def _learn(
    samples: Array,
    rows: Array,
    columns: Array,
    prior: Array,
    freedom: Array,
    noise: float,
    models: Array,
) -> None:
    height, width = samples.shape[:2]
    means, scatter = np.empty((2, 3)), np.empty(6)
    for cell in range(len(models)):
        row, column, support = rows[cell], columns[cell], 0.0
        scatter[:] = 0
        for side in range(2):
            total = r = g = b = rr = rg = rb = gg = gb = bb = _f32(0)
            for y in range(max(0, row - _RADIUS), min(height, row + _RADIUS + 1)):
                line = samples[y]
                for x in range(max(0, column - _RADIUS), min(width, column + _RADIUS + 1)):
                    nearness = _f32(2 * _RADIUS**2 + 1 - (y - row) ** 2 - (x - column) ** 2)
                    weight = line[x, 3 + side] * nearness * nearness
                    red, green, blue = line[x, 0], line[x, 1], line[x, 2]
                    wr, wg, wb = weight * red, weight * green, weight * blue
                    total, r, g, b = total + weight, r + wr, g + wg, b + wb
                    rr, rg, rb = rr + wr * red, rg + wr * green, rb + wr * blue
                    gg, gb, bb = gg + wg * green, gb + wg * blue, bb + wb * blue
            r, g, b = r / total, g / total, b / total
            means[side, 0], means[side, 1], means[side, 2] = r, g, b
            for at, moment in enumerate(
                (rr / total - r * r, rg / total - r * g, rb / total - r * b)
                + (gg / total - g * g, gb / total - g * b, bb / total - b * b)
            ):
                scatter[at] += moment / 2
            support += 0.05 * _RADIUS**4 / total

        # Solve scatter · direction = front − back, by cofactors.
        xx, xy, xz = scatter[0] + noise, scatter[1], scatter[2]
        yy, yz, zz = scatter[3] + noise, scatter[4], scatter[5] + noise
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
    photo: Array,
    band: Array,
    coarse: Array,
    cells: Array,
    models: Array,
    ys: Array,
    xs: Array,
    gain: float,
    result: Array,
) -> None:
    model = np.empty(_FIELDS, np.float32)
    for y in range(len(ys)):
        top, row, out = int(ys[y]), photo[y], result[y]
        bottom, down = min(top + 1, len(band) - 1), ys[y] - _f32(top)
        for x in range(len(xs)):
            left = np.uint32(xs[x])
            if not band[top, left]:
                solid = np.uint8(255 if coarse[top, left] > 0.5 else 0)
                for c in range(3):
                    out[x, c] = row[x, c] & solid
                out[x, 3] = solid
                continue
            right, across = min(left + 1, band.shape[1] - 1), xs[x] - _f32(left)
            a, b = cells[top, left], cells[top, right]
            c, d = cells[bottom, left], cells[bottom, right]
            for k in range(_FIELDS):
                upper = models[a, k] + across * (models[b, k] - models[a, k])
                lower = models[c, k] + across * (models[d, k] - models[c, k])
                model[k] = upper + down * (lower - upper)
            alpha = model[_OFFSET]
            for c in range(3):
                alpha += model[_SLOPE + c] * row[x, c]
            alpha = min(max((alpha - _f32(0.5)) * gain + _f32(0.5), _f32(0)), _f32(1))
            out[x, 3] = np.uint8(alpha * 255 + 0.5)
            for c in range(3):
                # Forte and Pitié (2021): the subject takes its share of what the blend misses.
                front, back = model[_FRONT + c], model[_BACK + c]
                colour = front + alpha * (row[x, c] - alpha * front - (1 - alpha) * back)
                out[x, c] = np.uint8(min(max(colour + 0.5, 0), 255)) if out[x, 3] else 0
        for x in range(len(xs) if photo.shape[2] == 4 else 0):
            out[x, 3] = (np.int32(out[x, 3]) * row[x, 3] + 127) // 255
