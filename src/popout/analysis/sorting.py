"""Sorting a subject's connected pieces into things.

Seen whole, things that touch pass for one. So cuts are proposed, a close look at each side moves
the cut to the real outline, and it stands only if both sides then hold up as things. In doubt
nothing is cut: half a thing is a worse answer than two together.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from popout._types import Bools, Floats
from popout.analysis.parts import SCRAP, Part, alignment, allowed_spill, are_two, stands_apart
from popout.analysis.picking import PhotoPicker
from popout.analysis.rows import boxes_in_row, stands_in_row
from popout.detectors.picking import SURE, Prompt
from popout.image.resample import size_of
from popout.image.shapes import depth, grown, joined_to, nearest, share, shrunk

_MOST = 12
"""The parts that are examined for a cut, and the things for loose pieces, largest first."""
_SMALL = 0.2
"""Against the largest piece: a smaller part is not cut, unless it shows several faces."""
_GAP = 0.25
"""How far from a thing a loose piece of it may lie, against the root of its area."""
_EVEN, _STACKED = 0.25, 0.85
"""Clicks alone cut off no smaller share than the first, nor a part that is so far over the rest."""
_BYSTANDING = 0.35
"""Among people, a thing with less than this of a person's area is a part of one."""


def sort_out(pieces: Sequence[Bools], picker: PhotoPicker) -> list[Bools]:
    """Share out all of ``pieces``, which are on the picker's pixels, among the things in them."""
    waiting, done = [Part(piece, picker) for piece in pieces], list[Part]()
    least = _SMALL * max(part.area for part in waiting)
    for _ in range(_MOST):
        if not waiting:
            break
        waiting.remove(whole := max(waiting, key=lambda part: part.area))
        parts = _cut(whole) if whole.area > least or len(whole.faces) > 1 else [whole]
        (waiting if len(parts) > 1 else done).extend(parts)
    return _mended(done + waiting)


def _cut(whole: Part) -> list[Part]:
    """The first cut that holds, or else ``whole`` alone."""
    by_shape = _at_neck(whole) if len(whole.faces) > 1 else _halves(whole)
    if len(whole.faces) < 2 and (row := _row(whole)):
        return row
    for side in by_shape:
        sides = (Part(whole.region & one, whole.picker) for one in (side, ~side))
        parts = _contested(whole, [part.logits for part in sides])
        if len(parts) == 2 and are_two(*parts):
            return parts
    return _people(whole) if len(whole.faces) > 1 else _by_clicks(whole)


def _by_clicks(whole: Part) -> list[Part]:
    """What a click in its middle finds and what that leaves, if both stand apart."""
    if (rest := _left_by(whole, whole.logits, SCRAP)) is None:
        return [whole]
    parts = _contested(whole, [whole.logits, rest.logits])
    if len(parts) < 2 or alignment(*parts)[0] > _STACKED:
        return [whole]
    firm = (
        part.area > _EVEN * whole.area and stands_apart(part, whole.region & ~part.region)
        for part in parts
    )
    return parts if all(firm) else [whole]


def _left_by(whole: Part, logits: Floats, least: float) -> Part | None:
    """The thickest piece of ``whole`` that an answer leaves out, if over the ``least`` share."""
    rest = grown(shrunk(whole.region & (logits <= 0), 2), 2)
    if not rest.any():
        return None
    inward = depth(rest)
    part = Part(joined_to(rest, inward == inward.max()), whole.picker)
    return part if part.area > least * whole.area else None


def _contested(whole: Part, logits: Sequence[Floats]) -> list[Part]:
    """Share out ``whole`` among some answers. What none of them claims goes to the nearest."""
    best = np.max(logits, axis=0)
    claims = (grown(shrunk(whole.region & (own > 0) & (own == best), 2), 2) for own in logits)
    if len(cores := [claim for claim in claims if claim.any()]) < 2:
        return [whole]
    owners = nearest(cores)
    regions = (whole.region & (owners == index) for index in range(len(cores)))
    return [Part(region, whole.picker) for region in regions if region.any()]


def _people(whole: Part) -> list[Part]:
    """A part for each face, and one for any other thing among them.

    A body is under its face, so distance downwards counts for less.
    """
    middles = np.reshape(whole.faces, (-1, 2, 2)).mean(axis=1)
    width, height = size_of(whole.region)
    rows, columns = np.arange(height)[:, None], np.arange(width)
    away = [np.hypot(columns - x, (rows - y) * np.where(rows > y, 0.4, 1.5)) for x, y in middles]
    owners, places, logits = np.argmin(away, axis=0), middles[:, None] / size_of(whole.region), []
    for index, face in enumerate(whole.faces):
        body = Part(whole.region & (owners == index), whole.picker)
        others = tuple(np.delete(places, index, axis=0))
        found = whole.picker.pick(Prompt((places[index], body.middle), others, near=body.region))
        found[face.window] = 2 * SURE
        logits.append(found)
    if rest := _left_by(whole, np.max(logits, axis=0), SCRAP / len(logits)):
        *people, other = parts = _contested(whole, [*logits, rest.logits])
        large = other.area > _BYSTANDING * (whole.area - other.area) / len(logits)
        if (
            large
            and not other.faces
            and all(stands_apart(other, person.region) for person in people)
        ):
            return parts
    return _contested(whole, logits)


def _row(whole: Part) -> list[Part]:
    """The things of a row of like ones, if that is what it is."""
    boxes = boxes_in_row(whole.picker.rgb, whole.region)
    logits = [whole.picker.pick(Prompt(box=box)) for box in boxes]
    height = int(np.ptp(whole.bulk[:, 1]))
    if not boxes or not all(stands_in_row(own > 0, height) for own in logits):
        return []
    parts = _contested(whole, logits)
    return parts if len(parts) == len(boxes) else []


def _halves(whole: Part) -> Iterator[Bools]:
    """One side of each cut to try: at a neck, and then upright ones, more for a wider part."""
    yield from _at_neck(whole)
    (width, height), totals = np.ptp(whole.bulk, axis=0), whole.region.sum(axis=0).cumsum()
    for portion in (0.5, 0.33, 0.67)[: int(width > 0.4 * height) + 2 * int(width > height)]:
        left = totals <= portion * whole.area
        if (whole.region & left).any():
            yield np.broadcast_to(left, whole.region.shape)


def _at_neck(whole: Part) -> Iterator[Bools]:
    """One side of the thinnest neck that has something like a thing at each end, if any."""
    inward = depth(whole.region)
    for level in np.multiply((0.15, 0.3, 0.45, 0.6), inward.max()):
        _, labels, stats, _ = cv2.connectedComponentsWithStats((inward > level).view(np.uint8))
        for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[1:3]:
            if 0.75 * inward[core := labels == label].max() < level:
                continue
            side = nearest([core, (labels > 0) & ~core]) == 0
            if allowed_spill(*(Part(whole.region & one, whole.picker) for one in (side, ~side))):
                yield side
                return


def _mended(parts: list[Part]) -> list[Bools]:
    """Join each loose piece to a larger thing that takes it in, as a leg below a dark belt."""
    things: dict[Part, Bools] = {}
    for part in sorted(parts, key=lambda part: -part.area):
        host = next((t for t in itertools.islice(things, _MOST) if _belongs(part, t)), part)
        things[host] = things.get(host, host.region) | part.region
    return list(things.values())


def _belongs(small: Part, large: Part) -> bool:
    def within(reach: int) -> bool:
        return bool((grown(large.region, reach) & small.region).any())

    if (small.faces and large.faces) or not within(round(_GAP * math.sqrt(large.area))):
        return False
    if within(1):  # An arm may have gone to the wrong side of one cut, and come off in the next.
        return small.area < _EVEN * large.area and not allowed_spill(small, large)
    if small.area < SCRAP * large.area:
        if share(small.region, large.logits > 0) > 0.4:
            return True
    elif min(small.spill(large), large.spill(small)) > 0.6:
        return True
    if alignment(small, large)[0] < 0.75:
        return False
    both = Prompt((large.middle,), near=large.region | small.region)
    return share(small.region, large.picker.pick(both) > 0) > 0.4
