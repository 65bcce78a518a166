"""Applying hints to a map one by one. Each changes only the thing that it touches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from popout._types import Bools, Floats, Map, Pixels
from popout.analysis.hints import HintKind
from popout.detectors.picking import SURE, Picker, Prompt, corners_around, corners_of, dotted
from popout.detectors.ranked_prior import logit, sigmoid
from popout.errors import OptionError
from popout.image.resample import size_of
from popout.image.shapes import depth, distance_from, grown, joined_to, overlap, share, shrunk

_FAINT = 1e-6
"""Not the subject, but not ruled out as 0 is: the matte may still find hair there."""
_SAME = 0.8
"""The overlap from which two outlines are taken to be of one thing."""
_NEAR = 0.7
"""How far from a thing an ``include`` still corrects it, against the root of its area."""
_SLIP = 0.1
"""How far a thing may stick out of the box that was drawn for it, against the root of its area."""
_MOST_THINGS = 6
"""That one scribble can stand for."""
_PLAIN = 6
"""A step of this many levels in the picture is still no edge."""
_REMEMBERED = 3


class Query(NamedTuple):
    """One hint on the detection's pixels."""

    kind: HintKind
    drawn: Bools
    places: Floats
    """(N, 2), x and y in 0..1: a box's corners, or else the points that it covers."""
    boxed: bool
    option: str
    text: str
    """What a message calls the mark."""


class Thing(NamedTuple):
    """Something that a hint picked, which later ones can correct."""

    prompt: Prompt
    logits: Floats

    @property
    def inside(self) -> Bools:
        return self.logits > 0


class Steered(NamedTuple):
    """The state after some hints. Once ``selected``, the map holds nothing but ``things``."""

    map: Map
    things: tuple[Thing, ...] = ()
    selected: bool = False


class Steering:
    """Steers one map. The latest states are kept, so a further hint repeats no earlier one."""

    def __init__(self, rgb: Pixels, saliency: Map, threshold: float, picker: Picker) -> None:
        self._rgb = rgb
        self._start, self._threshold, self._picker = saliency, threshold, picker
        self._size = size_of(saliency)
        self._known: dict[tuple[object, ...], Steered] = {}

    def steer(self, queries: Sequence[Query]) -> Steered:
        """The state after ``queries``, whatever was asked before."""
        keys = tuple((q.kind, q.boxed, q.places.tobytes()) for q in queries)
        known = self._known  # Replaced and never changed, so threads need no lock.
        done = next((n for n in range(len(keys), 0, -1) if keys[:n] in known), 0)
        state = known[keys[:done]] if done else Steered(self._start)
        for query in queries[done:]:
            state = (
                self._exclude(state, query) if query.kind == "exclude" else self._add(state, query)
            )
        self._known = dict([*known.items(), (keys, state)][-_REMEMBERED:])
        return state

    def chosen(self, query: Query) -> list[Thing]:
        """The things that a mark stands for. It is an error if there are none."""
        _check_drawn(query)
        found = [t for t in self._things_at(query) if _has_outline(t.inside, self._rgb)]
        if not found:
            raise OptionError(f"{query.option}: {query.text} picks nothing; no object is there")
        return found

    def _things_at(self, query: Query) -> Iterator[Thing]:
        """What a mark stands for by itself: one thing, or for a scribble each that it runs over."""
        if query.boxed:
            prompt = Prompt(box=query.places)
            logits = self._picker.pick(prompt)
            slip = 2 + int(_SLIP * np.sqrt(np.count_nonzero(query.drawn)))
            yield Thing(prompt, np.where(grown(query.drawn, slip), logits, np.float32(-SURE)))
            return
        left = query.drawn
        for _ in range(_MOST_THINGS if len(query.places) > 1 else 1):
            places = query.places if len(query.places) == 1 else _longest_run(left)
            prompt = Prompt((places,))
            logits = _holding(self._picker.pick(prompt), places)
            yield Thing(prompt, logits)
            left = left & ~grown(logits > 0, 2)
            if share(query.drawn, left) < 0.15:
                break

    def _add(self, state: Steered, query: Query) -> Steered:
        _check_drawn(query)
        if query.kind == "select" and not state.selected:
            ruled_out = grown(self._start > self._threshold, 2)
            state = Steered(np.where(ruled_out, np.float32(0), np.float32(_FAINT)), (), True)
        if (index := self._corrected_by(state, query)) is not None:
            state = self._correct(state, index, query)
        else:
            found = self.chosen(query) if query.kind == "select" else self._things_at(query)
            for thing in map(self._snapped, found):
                raised = self._raised(state.map, thing.logits, query.drawn)
                state = state._replace(map=raised, things=(*state.things, thing))
        if query.boxed:
            return state
        painted = grown(shrunk(query.drawn, 1), 1)  # A thin line only points at things.
        return state._replace(map=np.maximum(state.map, painted))

    def _corrected_by(self, state: Steered, query: Query) -> int | None:
        """Which thing a mark adds to, if it is no new one."""
        if query.boxed or not state.selected:
            return None
        away = distance_from(query.drawn)
        gaps = [
            away[inside].min() / np.sqrt(np.count_nonzero(inside)) if inside.any() else np.inf
            for inside in (thing.inside for thing in state.things)
        ]
        if query.kind == "select" or min(gaps, default=np.inf) > _NEAR:
            return None
        return int(np.argmin(gaps))

    def _snapped(self, thing: Thing) -> Thing:
        """Where the method found the same thing by itself, its outline has a say."""
        found = joined_to(self._start > self._threshold, shrunk(thing.inside, 2))
        if overlap(found, thing.inside) < _SAME:
            return thing
        chances = np.interp(self._start, (0, self._threshold, 1), (1e-4, 0.5, 1 - 1e-4))
        own = logit(chances.astype(np.float32))
        own = np.where(grown(found, 3), own, np.float32(-SURE))  # Other things have no say.
        return thing._replace(logits=(thing.logits + own) / 2)

    def _correct(self, state: Steered, index: int, query: Query) -> Steered:
        """Ask again about a thing, with one more mark. It changes only in the mark's direction."""
        (include, exclude, box, *_), old = state.things[index]
        wanted, near = query.kind != "exclude", _around(query, state.things[index])

        def standing(marks: tuple[Floats, ...]) -> tuple[Floats, ...]:
            return tuple(m for m in marks if not (dotted((m,), self._size) & near).any())

        if wanted:
            box = None if box is None else corners_around(box, query.places)
            prompt = Prompt((*include, query.places), standing(exclude), box)
        else:
            prompt = Prompt(standing(include), (*exclude, query.places), box, adds=False)
        sign = 1 if wanted else -1
        new = sign * _holding(sign * self._picker.pick(prompt, old), query.places)
        moved = (sign * new > 0) & (sign * old <= 0)
        zone = grown(moved, 2)
        logits = np.where(zone, (np.maximum if wanted else np.minimum)(old, new), old)
        values = self._values(logits)
        if wanted:
            changed = np.maximum(state.map, values * zone)
        else:
            changed = np.where(zone, np.minimum(state.map, values * (logits > -2)), state.map)
        things = (*state.things[:index], Thing(prompt, logits), *state.things[index + 1 :])
        return state._replace(map=changed, things=things)

    def _exclude(self, state: Steered, query: Query) -> Steered:
        if query.boxed:
            return _cleared(state, query.drawn)
        for index in reversed(range(len(state.things))):
            if (state.things[index].inside & query.drawn).any() and state.selected:
                state = self._take_from_thing(state, index, query)
        inside = state.map > self._threshold
        if not (query.drawn & inside).any():  # The matte may have reached there.
            state = _cleared(state, grown(query.drawn, 6) & ~grown(inside, 1))
        elif not state.selected:
            state = self._take_from_subject(state, query)
        return _cleared(state, grown(shrunk(query.drawn, 1), 1))

    def _take_from_thing(self, state: Steered, index: int, query: Query) -> Steered:
        """A mark on a selected thing corrects it, unless it takes back the choice of it."""
        thing = state.things[index]
        first = dotted(thing.prompt.include[:1], self._size)
        whole = thing.prompt.box is None and share(first, _around(query, thing)) > 0
        if not whole and len(state.things) > 1 and _is_central(query.drawn, thing.inside):
            whole = overlap(next(self._things_at(query)).inside, thing.inside) > _SAME
        if not whole:
            return self._correct(state, index, _within(query, thing.inside))
        rest = state._replace(things=state.things[:index] + state.things[index + 1 :])
        return _cleared(rest, grown(thing.inside, 4) & ~_covered(rest.things, thing.inside))

    def _take_from_subject(self, state: Steered, query: Query) -> Steered:
        """Take whole things out of what the method found, and spare those that were included."""
        inside = state.map > self._threshold
        query = _within(query, inside)
        taken = _covered([*map(self._snapped, self._things_at(query))], inside)
        piece = joined_to(inside, query.drawn)
        takes_all = len(query.places) == 1 and share(inside, taken) > _SAME
        if takes_all and not _is_central(query.drawn, piece):  # It means something stuck to it.
            whole = Thing(Prompt(box=corners_of(piece)), SURE * (piece - np.float32(0.5)))
            taken = piece & ~self._correct(Steered(state.map, (whole,)), 0, query).things[0].inside
        spared = _covered([t for t in state.things if not (t.inside & query.drawn).any()], inside)
        taken = joined_to(taken & ~spared, grown(query.drawn, 1) | shrunk(taken & inside, 3))
        kept = without_scraps(inside & ~taken, taken & inside) | (spared & inside)
        gone = (taken & grown(inside, 8)) | (inside & ~kept)
        haze = grown(gone, 12) & ~grown(kept, 4)  # The matte would find an outline in it.
        return _cleared(state, (grown(gone, 4) & ~kept) | haze)

    def _values(self, logits: Floats) -> Map:
        """Logits on the map's own scale."""
        chances, level = sigmoid(logits), self._threshold
        return 2 * (level * np.minimum(chances, 0.5) + (1 - level) * np.maximum(chances - 0.5, 0))

    def _raised(self, saliency: Map, logits: Floats, drawn: Bools) -> Map:
        """``saliency`` with a thing added, but no slivers along an outline that it has already."""
        inside = saliency > self._threshold
        gain = (logits > 0) & ~inside
        gain = joined_to(gain, (gain & ~grown(inside, 3)) | (drawn & ~grown(inside, 0)))
        return np.maximum(saliency, self._values(logits) * grown(gain, 4))


def _check_drawn(query: Query) -> None:
    if not query.drawn.any():
        raise OptionError(f"{query.option}: {query.text} marks nothing in the picture")


def _around(query: Query, thing: Thing) -> Bools:
    """Where an earlier mark is at the same place as this one. On a small thing that is closer."""
    return grown(query.drawn, min(2, int(np.sqrt(np.count_nonzero(thing.inside)) / 25)))


def _has_outline(inside: Bools, rgb: Pixels) -> bool:
    """Whether the picture shows an edge along at least a part of a region's own."""
    outline = inside & ~shrunk(inside, 1)
    if not outline.any():
        return False
    steps = cv2.morphologyEx(cv2.blur(rgb, (5, 5)), cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return bool(np.quantile(steps[outline].max(axis=1), 0.9) > _PLAIN)


def _covered(things: Sequence[Thing], like: Bools) -> Bools:
    return np.any([np.zeros_like(like), *(thing.inside for thing in things)], axis=0)


def _cleared(state: Steered, region: Bools) -> Steered:
    """``state`` with exactly 0 in ``region``."""
    things = (t._replace(logits=np.where(region, -SURE, t.logits)) for t in state.things)
    return state._replace(
        map=state.map * ~region, things=tuple(t for t in things if t.inside.any())
    )


def without_scraps(rest: Bools, taken: Bools) -> Bools:
    """What is left of a subject, less the slivers and loose ends of what was ``taken``."""
    beside = grown(taken, 3)
    rest = rest & ~(beside & ~grown(shrunk(rest, 2), 3))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(rest.view(np.uint8))
    loose = np.zeros(len(stats), bool)
    loose[labels[grown(beside, 1)]] = True
    loose &= stats[:, cv2.CC_STAT_AREA] < 0.1 * np.count_nonzero(taken)
    return rest & ~loose.take(labels)


def _holding(logits: Floats, places: Floats) -> Floats:
    """``logits``, raised around a mark that they leave out wholly, so that it has some effect."""
    marked = dotted((places,), size_of(logits))
    if (best := logits[marked].max(initial=-SURE)) > 0:
        return logits
    away = distance_from(marked)
    reach = 0.015 * np.sqrt(logits.size, dtype=np.float32) + 1
    return logits + (2 - best) * np.exp(-np.square(np.minimum(away / reach, 8)) / 2)


def _is_central(drawn: Bools, region: Bools) -> bool:
    inward = depth(region)
    return bool(inward[drawn].max() > 0.4 * inward.max())


def _within(query: Query, region: Bools) -> Query:
    """The part of a scribble that lies on ``region``, and off its very edge if it can."""
    if len(query.places) == 1:
        return query
    drawn = query.drawn & shrunk(region, 2)
    drawn = drawn if drawn.any() else query.drawn & region
    return query._replace(drawn=drawn, places=places_of(drawn))


def _longest_run(drawn: Bools) -> Floats:
    """The points of a mark's largest connected part; of a broad one, only the inner ones."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(drawn.view(np.uint8))
    inward = depth(labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())
    return places_of(inward >= inward.max() / 2)


def places_of(drawn: Bools) -> Floats:
    """(N, 2): x and y of each pixel's centre, in 0..1."""
    return (np.argwhere(drawn)[:, ::-1] + 0.5) / size_of(drawn)
