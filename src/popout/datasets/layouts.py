"""Finding a data set's photos and ground truth on disk, by their names."""

from __future__ import annotations

import collections
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from popout._folders import is_visible, walk
from popout.datasets.pairing import stem
from popout.errors import DataError, cause
from popout.image.formats import SUFFIXES

Files = dict[str, Path]
"""Pictures by their path within a folder, such as ``sub/a.jpg``."""

KINDS = ("masks", "boxes", "fixations")

_ROLES = {
    "fixations": r"fix|gaze",
    "masks": r"mask|ground.?truth|(?<![a-z])gts?(?![a-z])|wisegt|annotation|label",
    "photos": r"image|img|photo|picture|stimul|jpe?g|rgb",
    "mattes": r"alpha|matte|cut.?out",
}
_MARKED = re.compile(r"[_.-](mask|gt|fix[a-z]*)$", re.IGNORECASE)
_MASK_FORMATS = (".png", ".bmp", ".pgm", ".pbm", ".gif", ".tif", ".tiff")


class Layout(NamedTuple):
    """What was found. Folders of fixations may hold both points and densities."""

    photos: Files
    masks: list[Files]
    fixations: list[Files]
    tables: list[Path]
    other_folders: Sequence[Path] = ()
    """Those that hold neither photos nor masks, and so may hold a published set's own files."""


def pictures(folder: Path) -> Files:
    """Every picture under ``folder``, in order of name, but for hidden ones."""
    if not folder.is_dir():
        raise DataError(f"{folder}: no such folder")
    try:
        names = sorted(walk(folder))
    except OSError as error:
        raise DataError(f"{error.filename or folder}: {cause(error)}") from error
    return {name: folder / name for name in names if Path(name).suffix.lower() in SUFFIXES}


def role(folder: Path) -> str:
    """What a folder's name says that it holds, such as ``"photos"``; else nothing."""
    return next((r for r, words in _ROLES.items() if re.search(words, folder.name.lower())), "")


def survey(root: Path, knows_photos: bool = False, truth: Path | None = None) -> Layout:
    """Tell photos from ground truth by their folders' names or, side by side, by their own.

    Several candidates are an error, except for a part that the caller knows already.
    """
    try:
        entries = sorted(path for path in root.iterdir() if is_visible(path.name))
    except OSError as error:
        raise DataError(f"{root}: {cause(error)}") from error
    folders = [path for path in entries if path.is_dir()]
    tables = [path for path in entries if _is_table(path)]
    if len(folders) == 1 and not tables and not any(p.suffix.lower() in SUFFIXES for p in entries):
        return survey(folders[0], knows_photos, truth)  # An archive's own top folder.
    if (root / "data" / "stimuli").is_dir() and not any(role(f) == "photos" for f in folders):
        return survey(root / "data", knows_photos, truth)  # OSIE's repository.

    named: dict[str, dict[str, Files]] = {part: {} for part in _ROLES}
    for folder in folders:
        part = "masks" if folder == truth else role(folder)
        if part and (files := pictures(folder)):
            named[part][folder.name] = files
    named["masks"] = named["masks"] or ({} if tables or named["fixations"] else named["mattes"])
    for part, option, known in (("photos", "photos", knows_photos), ("masks", "truth", truth)):
        if len(named[part]) > 1 and not known:
            raise DataError(
                f"{root}: {' and '.join(named[part])} may each hold the {part}; "
                f"name one with the option {option}"
            )
    masks, fixations = list(named["masks"].values()), list(named["fixations"].values())
    if masks or fixations:
        loose = {path.name: path for path in entries if path.suffix.lower() in SUFFIXES}
        found = Layout(next(iter(named["photos"].values()), loose), masks, fixations, tables)
    else:
        found = _side_by_side(next(iter(named["photos"].values()), {}) or pictures(root), tables)
    taken = named["photos"] | named["masks"]
    return found._replace(other_folders=[path for path in folders if path.name not in taken])


def by_ending(files: Files) -> list[Files]:
    """Split a folder that holds, say, ``a_fixMap.jpg`` and ``a_fixPts.jpg`` into its series."""
    series: dict[str, Files] = collections.defaultdict(dict)
    for name, path in files.items():
        marked = _MARKED.search(path.stem)
        series[marked[1].lower() if marked else ""][name] = path
    return list(series.values())


def _side_by_side(files: Files, tables: list[Path]) -> Layout:
    marked = {name: path for name, path in files.items() if _MARKED.search(path.stem)}
    if marked:
        gaze = {n: p for n, p in marked.items() if re.search(r"[_.-]fix[a-z]*$", p.stem.lower())}
        masks = {name: path for name, path in marked.items() if name not in gaze}
        photos = {name: path for name, path in files.items() if name not in marked}
    else:
        gaze, masks = {}, {n: p for n, p in files.items() if p.suffix.lower() in _MASK_FORMATS}
        photos = {name: path for name, path in files.items() if name not in masks}
        if (photos or tables) and not set(map(stem, photos)) & set(map(stem, masks)):
            photos, masks = files, {}
    return Layout(photos, [masks] if masks else [], [gaze] if gaze else [], tables)


def _is_table(path: Path) -> bool:
    return bool(re.search(r"\.[ct]sv$|fix.*\.mat$", path.name.lower()))
