"""Crops and carving, beside libvips, smartcrop.py and the seam-carving package."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pyvips
import seam_carving
import smartcrop
from PIL import Image

import popout
from benchmarks.common import large_photo, pairs, run_parts, table
from workbench.carving import share_removed
from workbench.data import DATA
from workbench.timing import race

pyvips.cache_set_max(0)  # Or it would answer repeated calls from memory.


def thumbnail(path: Path) -> np.ndarray:
    return pyvips.Image.thumbnail(str(path), 256, height=256, crop="attention").numpy()


def crop_quality(_: Path) -> None:
    """A 9:16 crop of ECSSD's landscape photos: the subject lost, beyond the best possible box"""

    def ours(photo: np.ndarray, width: int, method: str | None) -> int:
        return popout.crop_box(photo, size=(width, len(photo)), method=method).left

    def vips(photo: np.ndarray, width: int) -> int:
        return -pyvips.Image.new_from_array(photo).smartcrop(width, len(photo)).xoffset

    def smart(photo: np.ndarray, width: int) -> int:
        found = smartcrop.SmartCrop().crop(Image.fromarray(photo), width, len(photo), min_scale=1)
        return min(found["top_crop"]["x"], photo.shape[1] - width)

    lefts = {
        "Popout": lambda photo, width: ours(photo, width, None),
        "Popout, quick": lambda photo, width: ours(photo, width, "quick"),
        "libvips, attention": vips,
        "smartcrop.py": smart,
        "the centre": lambda photo, width: (photo.shape[1] - width) // 2,
    }
    losses = []
    for photo, truth in pairs():
        if photo.shape[1] > len(photo) and truth.any():
            width = round(len(photo) * 9 / 16)
            held = np.convolve(truth.sum(axis=0), np.ones(width), "valid")
            losses.append([1 - held[left(photo, width)] / held.max() for left in lefts.values()])
    means = (f"{loss:.1%}" for loss in np.mean(losses, axis=0))
    table([f"{len(losses)} photos", "lost"], zip(lefts, means, strict=True))


def crop_speed(folder: Path) -> None:
    """From a baseline JPEG to a 256×256 thumbnail"""
    runners = {
        "the default": lambda path: popout.crop(path, size=(256, 256)),
        "guided": lambda path: popout.crop(path, size=(256, 256), method="guided"),
        "libvips": thumbnail,
    }
    names = [path.name[:12] for path in sorted((DATA / "photos" / "large").iterdir())]
    rows = []
    for size in (10, 16, 24):
        times = race(runners, [large_photo(folder, size, name) for name in names], 5)
        rows.append([size, *(round(seconds * 1e3) for seconds in times.values())])
    table(["megapixels", *(f"{name}, ms" for name in runners)], rows)


def narrower(photo: np.ndarray) -> tuple[int, int]:
    return round(0.75 * photo.shape[1]), len(photo)


def carve_speed(_: Path) -> None:
    """Carving the twelve RetargetMe photos to 75% width, detection included"""
    photos = [
        np.array(Image.open(p).convert("RGB"))
        for p in sorted((DATA / "photos" / "retarget").iterdir())
    ]
    runners = {
        "Popout": lambda photo: popout.carve(photo, size=narrower(photo)),
        "seam-carving": lambda photo: seam_carving.resize(photo, narrower(photo)),
    }
    ours, theirs = race(runners, photos, 1).values()
    table(
        ["Popout, ms", "seam-carving, ms", "times faster"],
        [[round(ours * 1e3), round(theirs * 1e3), f"{theirs / ours:.1f}"]],
    )


def carve_quality(_: Path) -> None:
    """Carving every fifth ECSSD photo to 75% width: the share of the subject removed"""
    shares = []
    for photo, truth in pairs(count=200):
        grey = photo @ np.float32([0.2125, 0.7154, 0.0721])  # As the package makes it.
        taken = seam_carving.carve._get_seams(
            grey, photo.shape[1] - narrower(photo)[0], "backward", None
        )
        shares.append([share_removed(photo, truth), taken[truth].mean()])
    table(["Popout", "seam-carving"], [[f"{share:.1%}" for share in np.mean(shares, axis=0)]])


if __name__ == "__main__":
    run_parts(__doc__, crop_quality, crop_speed, carve_speed, carve_quality)
