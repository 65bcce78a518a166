"""Boxes and fixations in the files of OSIE, DUT-OMRON and MSRA, as their authors publish them."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from popout._folders import walk
from popout._types import Box, Floats
from popout.datasets.annotations import Annotations
from popout.errors import DataError, cause

Reader = Callable[[Path], Annotations]

_MSRA_START = re.compile(rb"(\xef\xbb\xbf)?\s*\d+\s+\S+\.\w+\s+\d+ +\d+\s+(-?\d+ *){4};")
_MSRA_PHOTO = re.compile(r"\s*(\S+)\s+\d+\s+\d+((?:(?:\s*-?\d+\b){4}\s*;)+)")


def read(path: Path) -> Annotations | None:
    """Read a file, or a folder of files, in one of these forms. None if it is in no such form."""
    readers = find(path)
    if not readers:
        return None
    every = Annotations({}, {}, tuple(readers))
    for file, reader in readers.items():
        try:
            boxes, points, _ = reader(file)
        except Exception as error:  # SciPy raises many kinds.
            raise DataError(f"{file}: not {_FORMS[reader]}: {cause(error)}") from error
        for name in (boxes.keys() & every.boxes.keys()) | (points.keys() & every.points.keys()):
            raise DataError(f"{file}: {name} is in another file of {path} too")
        every.boxes.update(boxes)
        every.points.update(points)
    return every


def find(path: Path) -> dict[Path, Reader]:
    """The files at ``path`` that are in one of these forms, each with its reader."""
    if not path.is_dir():
        if path.suffix.lower() == ".mat":
            return {path: _matlab_reader(path) or _osie}
        return {path: _msra} if _is_msra(path) else {}
    names = sorted(walk(path, on_error=lambda *_: None))
    files = [path / name for name in names if name.lower().endswith((".mat", ".txt"))]
    matlab = [f for f in files if f.suffix.lower() == ".mat" and _about_gaze(f, path)]
    if matlab and (reader := _matlab_reader(matlab[0])):
        return dict.fromkeys(matlab if reader is _dut_omron else matlab[:1], reader)
    return {file: _msra for file in files if _is_msra(file)}


def _about_gaze(file: Path, folder: Path) -> bool:
    """DUT-OMRON's boxes are MATLAB files too."""
    return "fix" in file.relative_to(folder.parent).as_posix().lower() or folder.name == "mat"


def _matlab_reader(path: Path) -> Reader | None:
    from scipy.io import whosmat

    try:
        variables = {name: (shape, kind) for name, shape, kind in whosmat(path)}
    except Exception:  # SciPy raises many kinds.
        return None
    if "s" in variables and variables["s"][0][1:] == (3,):
        return _dut_omron
    return (
        _osie
        if "fixations" in variables and variables["fixations"][1] in ("cell", "struct")
        else None
    )


def _is_msra(path: Path) -> bool:
    if path.suffix.lower() != ".txt" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_MSRA_START.match(file.read(1024)))


def _osie(path: Path) -> Annotations:
    """One file: each photo's name, and each person's x and y."""
    from scipy.io import loadmat

    def several(value: Any) -> list[dict[str, Any]]:
        return [value] if isinstance(value, dict) else list(value)

    def points(photo: dict[str, Any]) -> Floats:
        each = [np.column_stack([p["fix_x"], p["fix_y"]]) for p in several(photo["subjects"])]
        return np.vstack(each) - 1.0  # MATLAB counts from 1.

    photos = several(loadmat(path, simplify_cells=True)["fixations"])
    return Annotations({}, {str(photo["img"]): points(photo) for photo in photos})


def _dut_omron(path: Path) -> Annotations:
    """A file for each photo: rows of x, y and person, from 0. Person 0 is the photo's size."""
    from scipy.io import loadmat

    rows = loadmat(path)["s"]
    return Annotations({}, {path.stem: rows[rows[:, 2] > 0, :2].astype(float)})


def _msra(path: Path) -> Annotations:
    """A count; then each photo's path, its size, and ``left top right bottom;`` for each person."""
    count, text = path.read_text("utf-8-sig").split(maxsplit=1)
    photos, end = [], 0
    while match := _MSRA_PHOTO.match(text, end):
        people = enumerate(match[2].split(";")[:-1])
        photos.append((match[1], {str(k): _box(*map(int, sides.split())) for k, sides in people}))
        end = match.end()
    if text[end:].strip() or len(photos) != int(count):
        raise ValueError(f"it lists {count} photos, and goes wrong after {len(photos)}")
    return Annotations(dict(photos), {})


def _box(x1: int, y1: int, x2: int, y2: int) -> list[Box]:
    """A person who drew a box without area marked nothing, and still has a vote."""
    box = Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
    return [box] if min(box.size) else []


_FORMS: dict[Reader, str] = {
    _osie: "fixations in OSIE's form",
    _dut_omron: "fixations in DUT-OMRON's form",
    _msra: "boxes in MSRA's form",
}
