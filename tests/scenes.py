"""Small pictures with known answers."""

import io
from pathlib import Path

import numpy as np
from PIL import Image


def disc(size=(160, 120), centre=None, radius=None):
    width, height = size
    x, y = centre or (width / 2, height / 2)
    rows, columns = np.mgrid[:height, :width]
    return np.hypot(columns - x, rows - y) < (radius or min(size) / 4)


def scene(mask, subject=(220, 40, 30), background=(70, 120, 80), noise=4, seed=0):
    """An RGB picture of ``mask`` in one colour on another."""
    clean = np.where(mask[..., None], subject, background)
    noisy = clean + np.random.default_rng(seed).normal(0, noise, clean.shape)
    return noisy.clip(0, 255).astype(np.uint8)


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def encoded(picture, format="PNG", **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def portrait(size, *faces):
    """A dull picture with the astronaut's head at each (x, y, face's height), and their boxes."""
    head = Image.open(Path(__file__).parent.parent / "samples" / "astronaut.jpg")
    head = head.resize((512, 512)).crop((135, 10, 315, 220))
    photo, boxes = Image.fromarray(scene(np.zeros(size[::-1], bool))), []
    for x, y, height in faces:
        scale = height / 112
        resized = head.resize((round(180 * scale), round(210 * scale)))
        photo.paste(resized, (round(x - 89 * scale), round(y - 110 * scale)))
        boxes.append((x - 0.41 * height, y - height / 2, x + 0.41 * height, y + height / 2))
    return np.array(photo), boxes
