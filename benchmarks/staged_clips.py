"""Harder clips with known subjects, staged from DAVIS's clips and DUTS-TR's photos."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import av
import cv2
import numpy as np
from PIL import Image

from workbench.data import DATA, labelled_faces

NAMES = sorted(path.stem for path in (DATA / "DAVIS").glob("*.mp4"))
SIZE = WIDTH, HEIGHT = 640, 360
FRAMES = 40

Shot = Iterator[tuple[np.ndarray, np.ndarray]]
"""Each frame, with its subject's mask."""
Kind = Callable[[str, np.random.Generator], Shot]
"""Stages a shot from the clip of this name."""


class Photo(NamedTuple):
    name: str
    faces: int
    tallest: float


def davis(name: str) -> Shot:
    masks = sorted((DATA / "DAVIS" / "masks" / name).glob("*.png"))
    with av.open(str(DATA / "DAVIS" / f"{name}.mp4")) as container:
        for frame, mask in zip(container.decode(video=0), masks, strict=True):
            yield frame.to_ndarray(format="rgb24"), np.asarray(Image.open(mask).convert("L")) > 128


def _layers(name: str) -> Iterator[np.ndarray]:
    """The start of a clip as RGBA, with its subject's mask as alpha."""
    for rgb, mask in itertools.islice(davis(name), FRAMES):
        yield cv2.resize(np.dstack([rgb, mask * np.uint8(255)]), SIZE, interpolation=cv2.INTER_AREA)


@functools.cache
def _photos() -> list[Photo]:
    found = labelled_faces(DATA / "DUTS-TR").items()
    return [Photo(name, len(f), max(f[:, 3] - f[:, 1])) for name, f in found if len(f)]


def _pick(random: np.random.Generator, fits: Callable[[Photo, np.ndarray], bool]) -> np.ndarray:
    """A photo with faces, as RGBA, that ``fits`` with its mask."""
    while True:
        photo = _photos()[random.integers(len(_photos()))]
        path = DATA / "DUTS-TR" / "images" / photo.name
        mask = np.asarray(Image.open(path.parents[1] / "masks" / f"{path.stem}.png").convert("L"))
        if fits(photo, mask):
            return np.dstack([Image.open(path).convert("RGB"), mask])


def _figure(random: np.random.Generator) -> np.ndarray:
    """Someone upright, with a face, whom the photo's edges do not cut."""

    def fits(photo: Photo, mask: np.ndarray) -> bool:
        _, _, width, height = cv2.boundingRect(mask)
        whole = not (mask[[0, -1]].any() or mask[:, [0, -1]].any())
        return whole and height > 1.3 * width and photo.tallest > 0.15 * height

    return _trimmed(_pick(random, fits))


def _trimmed(layer: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(layer[..., 3].copy())
    return layer[top : top + height, left : left + width]


def _placing(layer: np.ndarray, x: float, foot: float, height: float) -> np.ndarray:
    """The matrix that stands a layer at a place. All three are shares of the frame."""
    scale = height * HEIGHT / len(layer)
    left, top = x * WIDTH - scale * layer.shape[1] / 2, (foot - height) * HEIGHT
    return np.array([[scale, 0, left], [0, scale, top], [0, 0, 1]])


def _paste(
    frame: np.ndarray, layer: np.ndarray, matrix: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    moved = cv2.warpPerspective(layer, matrix, SIZE)
    alpha = moved[..., 3] / np.float32(255)
    return cv2.blendLinear(
        moved[..., :3].copy(), frame[..., :3].copy(), alpha, 1 - alpha
    ), alpha > 0.5


def _camera(layers: list[np.ndarray]) -> list[np.ndarray]:
    """The matrices from the middle frame's background to each frame's."""
    steps = [np.eye(3)]
    for before, after in itertools.pairwise(layers):
        greys = [cv2.cvtColor(each, cv2.COLOR_RGBA2GRAY) for each in (before, after)]
        points = cv2.goodFeaturesToTrack(greys[0], 300, 0.003, 10, mask=255 - before[..., 3])
        moved = cv2.calcOpticalFlowPyrLK(*greys, points, None)[0]
        step = cv2.estimateAffinePartial2D(points, moved, method=cv2.LMEDS)[0]
        steps.append(np.vstack([step, (0, 0, 1)]) @ steps[-1])
    return [step @ np.linalg.inv(steps[len(steps) // 2]) for step in steps]


def onlookers(name: str, random: np.random.Generator) -> Shot:
    """Two large figures with faces stand still in the scene, behind the subject."""
    layers, figures = list(_layers(name)), [_figure(random), _figure(random)]
    places = [
        _placing(figure, x + random.uniform(-0.07, 0.07), 0.85, random.uniform(0.5, 0.75))
        for figure, x in zip(figures, (0.2, 0.8), strict=True)
    ]
    for layer, camera in zip(layers, _camera(layers), strict=True):
        frame = layer
        for figure, place in zip(figures, places, strict=True):
            frame, _ = _paste(frame, figure, camera @ place)
        yield _paste(frame, layer, np.eye(3))


def passer_by(name: str, random: np.random.Generator) -> Shot:
    """A figure comes in from one side, behind the subject."""
    figure, side = _figure(random), random.choice([-1, 1])
    for number, layer in enumerate(_layers(name)):
        x, foot = 0.5 + side * (0.45 - 0.005 * number), 0.6 + 0.005 * np.sin(number)
        yield _paste(_paste(layer, figure, _placing(figure, x, foot, 0.35))[0], layer, np.eye(3))


def _group(random: np.random.Generator) -> np.ndarray:
    wide = _pick(random, lambda p, m: p.faces >= 3 and p.tallest < 35 and m.shape[1] > len(m))
    return wide[..., :3]


def _before(scene: np.ndarray, name: str, size: float, pan: float, speed: float) -> Shot:
    """A clip's subject before ``scene``. It and the hand-held camera move by pixels a frame."""
    layers = list(_layers(name))
    scale = size * HEIGHT / np.sqrt(np.mean([_trimmed(layer)[..., 0].size for layer in layers]))
    centres = [np.argwhere(layer[..., 3]).mean(axis=0)[::-1] for layer in layers]
    drift = np.polyval(np.polyfit(range(FRAMES), centres, 2), np.arange(FRAMES)[:, None])
    for number, layer in enumerate(layers):
        along = number - FRAMES / 2
        middle = np.divide(scene.shape[1::-1], 2) + 2 * np.sin(number / np.array([3, 4]))
        frame = cv2.getRectSubPix(scene, SIZE, (middle[0] + pan * along, middle[1]))
        matrix = np.diag([scale, scale, 1])
        matrix[:2, 2] = (WIDTH / 2 + speed * along, 0.58 * HEIGHT) - scale * drift[number]
        yield _paste(frame, layer, matrix)


def crowd(name: str, random: np.random.Generator) -> Shot:
    """The subject crosses right before a group of people."""
    scene = cv2.resize(_group(random), (WIDTH + 40, HEIGHT + 80))
    return _before(scene, name, 0.5, 0, random.choice([-4, 4]))


def small(name: str, random: np.random.Generator) -> Shot:
    """The subject is small, and the camera pans with it along a wall of group photos."""
    rows = [[cv2.resize(_group(random), (256, 192)) for _ in range(4)] for _ in range(2)]
    scene, side = np.vstack([np.hstack(row) for row in rows]), random.choice([-1, 1])
    return _before(scene, name, 0.22, 8 * side, 3 * side)


def gesture(name: str, random: np.random.Generator) -> Shot:
    """Only one part of the subject stirs, as a hand or a tail does. ``name`` is not used."""
    layer = _pick(random, lambda _, mask: mask.shape[1] > 1.3 * len(mask) and 40 < mask.mean() < 90)
    layer = cv2.resize(layer, SIZE)
    inside = np.argwhere(cv2.erode(layer[..., 3], np.ones((25, 25))) > 128)[:, ::-1]
    places = np.dstack(np.meshgrid(range(WIDTH), range(HEIGHT)))
    away = np.linalg.norm(places - inside[random.integers(len(inside))], axis=2, keepdims=True)
    part = np.exp(-((away / 50) ** 4))
    for number in range(FRAMES):
        shift = 10 * np.array([np.sin(number / 3), np.cos(number / 3)])
        frame = cv2.remap(layer, np.float32(places + part * shift), None, cv2.INTER_LINEAR)
        yield frame[..., :3].copy(), frame[..., 3] > 128


def speaker(name: str, random: np.random.Generator) -> Shot:
    """Someone close sways a little, while a whole clip goes on behind."""

    def fits(photo: Photo, mask: np.ndarray) -> bool:
        _, _, width, height = cv2.boundingRect(mask)
        bust = mask[-1].mean() > 60 and not (mask[0].any() or mask[:, [0, -1]].any())
        return bust and photo.faces == 1 and photo.tallest > 0.25 * height > 0.22 * width

    bust, x = _trimmed(_pick(random, fits)), random.choice([0.33, 0.5, 0.67])
    # Half of the cameras stand still.
    layers = list(_layers(name))
    cameras = _camera(layers) if NAMES.index(name) % 2 else [np.eye(3)] * FRAMES
    for number, (layer, camera) in enumerate(zip(layers, cameras, strict=True)):
        frame = cv2.warpPerspective(
            layer, np.linalg.inv(camera), SIZE, borderMode=cv2.BORDER_REFLECT
        )
        yield _paste(frame, bust, _placing(bust, x + 0.003 * np.sin(number / 5), 1.01, 0.8))


KINDS = onlookers, passer_by, crowd, small, speaker, gesture


def staged(kind: Kind, name: str, seed: int) -> Shot:
    return kind(name, np.random.default_rng([seed, KINDS.index(kind), NAMES.index(name)]))
