"""Finding a data set's photos and ground truth on disk, and pairing files by name."""

from __future__ import annotations

import collections
import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from popout.errors import DataError, cause
from popout.image.formats import SUFFIXES

Files = dict[str, Path]
"""Pictures by their path within a folder, such as ``sub/a.jpg``."""

KINDS = ("masks", "boxes", "fixations")

_ROLES = {
    "fixations": r"fix|gaze",
    "masks": r"mask|ground.?truth|(?<![a-z])gts?(?![a-z])|wisegt|annotation|label",
    "photos": r"image|img|photo|picture|stimul|jpe?g|rgb",
}
_MARKED = re.compile(r"[_.-](mask|gt|fix[a-z]*)$", re.IGNORECASE)
_ENDING = re.compile(r"[_.-][^\W\d_][^\W_]*$")
_MASK_FORMATS = (".png", ".bmp", ".pgm", ".pbm", ".gif", ".tif", ".tiff")


class Layout(NamedTuple):
    """What was found. Folders of fixations may hold both points and densities."""

    photos: Files
    masks: list[Files]
    fixations: list[Files]
    tables: list[Path]


def pictures(folder: Path) -> Files:
    """Every picture under ``folder``, in order of name, but for hidden ones."""
    if not folder.is_dir():
        raise DataError(f"{folder}: no such folder")
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(_visible, folders)
        for path in (Path(parent, name) for name in filter(_visible, names)):
            if path.suffix.lower() in SUFFIXES:
                found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))


def role(folder: Path) -> str:
    """``"photos"``, ``"masks"`` or ``"fixations"``, as a folder's name suggests; else nothing."""
    return next((r for r, words in _ROLES.items() if re.search(words, folder.name.lower())), "")


def survey(root: Path, knows_photos: bool = False, truth: Path | None = None) -> Layout:
    """Tell photos from ground truth by their folders' names or, side by side, by their own.

    Several candidates are an error, except for a part that the caller knows already.
    """
    try:
        entries = sorted(path for path in root.iterdir() if _visible(path.name))
    except OSError as error:
        raise DataError(f"{root}: {cause(error)}") from error
    folders = [path for path in entries if path.is_dir()]
    tables = [path for path in entries if _is_table(path)]
    if len(folders) == 1 and not tables and not any(p.suffix.lower() in SUFFIXES for p in entries):
        return survey(folders[0], knows_photos, truth)  # An archive's own top folder.

    named: dict[str, dict[str, Files]] = {part: {} for part in _ROLES}
    for folder in folders:
        part = "masks" if folder == truth else role(folder)
        if part and (files := pictures(folder)):
            named[part][folder.name] = files
    for part, option, known in (("photos", "photos", knows_photos), ("masks", "truth", truth)):
        if len(named[part]) > 1 and not known:
            raise DataError(
                f"{root}: {' and '.join(named[part])} may each hold the {part}; "
                f"name one with the option {option}"
            )
    masks, fixations = list(named["masks"].values()), list(named["fixations"].values())
    if masks or fixations:
        loose = {path.name: path for path in entries if path.suffix.lower() in SUFFIXES}
        return Layout(next(iter(named["photos"].values()), loose), masks, fixations, tables)
    return _side_by_side(next(iter(named["photos"].values()), {}) or pictures(root), tables)


def by_ending(files: Files) -> list[Files]:
    """Split a folder that holds, say, ``a_fixMap.jpg`` and ``a_fixPts.jpg`` into its series."""
    series: dict[str, Files] = collections.defaultdict(dict)
    for name, path in files.items():
        marked = _MARKED.search(path.stem)
        series[marked[1].lower() if marked else ""][name] = path
    return list(series.values())


def short_names(photos: Iterable[str]) -> dict[str, str]:
    """Each photo's name without its extension, unless another photo would share that."""
    stems = {name: _stem(name) for name in photos}
    uses = collections.Counter(stems.values())
    return {name: stem if uses[stem] == 1 else name for name, stem in stems.items()}


def pair(
    photos: Collection[str], others: Iterable[str], files: bool = True
) -> dict[str, list[str]]:
    """For each photo, the names among ``others`` that refer to it.

    A name may differ in its extension, its case and its folders, as long as it fits only one
    photo. Names of ``files`` may also add a word, as in ``a_mask`` or ``a_RC``, and only the
    closest of them count.
    """
    index: dict[str, set[str]] = collections.defaultdict(set)
    for photo in photos:
        for form in (photo, _stem(photo), _base(photo), _stem(_base(photo))):
            index[_plain(form)].add(photo)
    fits: dict[str, dict[tuple[int, int], list[str]]] = collections.defaultdict(dict)
    for other in others:
        parts = _plain(other).split("/")
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        forms = [((0, n), form) for n, tail in enumerate(tails) for form in (tail, _stem(tail))]
        if files:
            forms += [((1, n), _ENDING.sub("", _stem(tail))) for n, tail in enumerate(tails)]
        for distance, form in forms:
            if form in index:
                if len(index[form]) == 1:
                    fits[min(index[form])].setdefault(distance if files else (0, 0), []).append(
                        other
                    )
                break
    return {photo: found[min(found)] for photo, found in fits.items()}


def pair_files(photos: Collection[str], files: Mapping[str, Path]) -> Files:
    """Each photo's one file among ``files``, where it has one."""
    found = pair(photos, files)
    for photo, names in found.items():
        if len(names) > 1:
            raise DataError(f"{files[names[0]]} and {files[names[1]]} both belong to {photo}")
    return {photo: files[names[0]] for photo, names in found.items()}


def _side_by_side(files: Files, tables: list[Path]) -> Layout:
    marked = {name: path for name, path in files.items() if _MARKED.search(path.stem)}
    if marked:
        gaze = {n: p for n, p in marked.items() if re.search(r"[_.-]fix[a-z]*$", p.stem.lower())}
        masks = {name: path for name, path in marked.items() if name not in gaze}
        photos = {name: path for name, path in files.items() if name not in marked}
    else:
        gaze, masks = {}, {n: p for n, p in files.items() if p.suffix.lower() in _MASK_FORMATS}
        photos = {name: path for name, path in files.items() if name not in masks}
        if (photos or tables) and not set(map(_stem, photos)) & set(map(_stem, masks)):
            photos, masks = files, {}
    return Layout(photos, [masks] if masks else [], [gaze] if gaze else [], tables)


def _is_table(path: Path) -> bool:
    return bool(re.search(r"\.[ct]sv$|fix.*\.mat$", path.name.lower()))


def _visible(name: str) -> bool:
    return not name.startswith((".", "__MACOSX", "~$"))


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).replace("\\", "/").casefold()


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def _stem(name: str) -> str:
    suffix = PurePosixPath(name).suffix
    return name.removesuffix(suffix) if suffix.lower() in SUFFIXES else name
