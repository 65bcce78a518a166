"""Small pictures with known answers."""

import io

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
