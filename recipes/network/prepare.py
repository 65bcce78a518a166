"""Decode a data set once into arrays on disk, with the teacher's features for every photo."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import timm
import torch
from hardware import pick_device, prefers_bfloat16
from model import TEACHER_CHANNELS, normalise
from PIL import Image
from torch.nn import functional as F

from popout import DataError
from popout.analysis.working import working_copy
from popout.evaluation import Dataset
from popout.image.read import read

SIDE = 352
TEACHER = "vit_small_patch14_dinov2.lvd142m"
TEACHER_GRID = 16


def cached_photos(dataset: Dataset, work: Path) -> np.ndarray:
    """Return uint8 (N, SIDE, SIDE, 4): every photo squashed to a square, its mask as channel 3."""
    path, size = work / "photos.npy", (SIDE, SIDE)
    if not path.exists():
        partial = work / ".photos.npy"
        photos = np.lib.format.open_memmap(partial, "w+", np.uint8, (len(dataset), *size, 4))
        for row, sample in zip(photos, dataset, strict=True):
            source, mask = read(sample.photo), sample.mask()
            if mask.shape[::-1] != source.size:
                raise DataError(f"{sample.mask_file}: its size is not that of its photo")
            row[..., :3] = Image.fromarray(working_copy(source).rgb).resize(size)
            row[..., 3] = Image.fromarray(mask).convert("L").resize(size, Image.Resampling.BILINEAR)
        photos.flush()
        partial.replace(path)
    return np.load(path, mmap_mode="r")


@torch.inference_mode()
def cached_teacher(photos: np.ndarray, work: Path) -> np.ndarray:
    """Return float16 (N, grid, grid, channels): DINOv2's patch features, reduced by PCA."""
    path = work / "teacher.npy"
    if not path.exists():
        device, side = pick_device(), 14 * TEACHER_GRID
        teacher = timm.create_model(TEACHER, pretrained=True, img_size=side).eval()
        dtype = torch.bfloat16 if prefers_bfloat16() else torch.float32
        teacher = teacher.to(device, dtype)
        batches = []
        for start in range(0, len(photos), 8):
            rgb = torch.tensor(photos[start : start + 8, ..., :3]).permute(0, 3, 1, 2).float()
            rgb = F.interpolate(rgb.to(device), (side, side), mode="bilinear", antialias=True)
            tokens = teacher.forward_features(normalise(rgb).to(dtype))
            batches.append(tokens[:, teacher.num_prefix_tokens :].bfloat16().cpu())
        sample = torch.cat([batch[:, ::17].flatten(0, 1) for batch in batches]).float()
        axes = torch.linalg.eigh(sample.T.cov()).eigenvectors[:, -TEACHER_CHANNELS:]
        mean = sample.mean(0)
        reduced = torch.cat([((batch.float() - mean) @ axes).half() for batch in batches])
        np.save(work / ".teacher.npy", reduced.unflatten(1, (TEACHER_GRID, TEACHER_GRID)).numpy())
        (work / ".teacher.npy").replace(path)
    return np.load(path, mmap_mode="r")


def held_out(count: int) -> np.ndarray:
    """The rows set aside for validation: a fixed twentieth of the data set, at most 500."""
    return np.sort(np.random.default_rng(0).permutation(count)[: min(500, max(1, count // 20))])
