"""Pairing photos with their masks, maps and table rows, by name."""

from __future__ import annotations

import collections
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from popout.errors import DataError
from popout.image.formats import SUFFIXES

_ENDING = re.compile(r"[_.-][^\W\d_][^\W_]*$")


def short_names(photos: Iterable[str]) -> dict[str, str]:
    """Each photo's name without its extension, unless another photo would share that."""
    stems = {name: stem(name) for name in photos}
    uses = collections.Counter(stems.values())
    return {name: short if uses[short] == 1 else name for name, short in stems.items()}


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
        for form in (photo, stem(photo), _base(photo), stem(_base(photo))):
            index[_plain(form)].add(photo)
    fits: dict[str, dict[tuple[int, int], list[str]]] = collections.defaultdict(dict)
    for other in others:
        parts = _plain(other).split("/")
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        forms = [((0, n), form) for n, tail in enumerate(tails) for form in (tail, stem(tail))]
        if files:
            forms += [((1, n), _ENDING.sub("", stem(tail))) for n, tail in enumerate(tails)]
        for distance, form in forms:
            if form in index:
                if len(index[form]) == 1:
                    fits[min(index[form])].setdefault(distance if files else (0, 0), []).append(
                        other
                    )
                break
    return {photo: found[min(found)] for photo, found in fits.items()}


def pair_files(photos: Collection[str], files: Mapping[str, Path]) -> dict[str, Path]:
    """Each photo's one file among ``files``, where it has one."""
    found = pair(photos, files)
    for photo, names in found.items():
        if len(names) > 1:
            raise DataError(f"{files[names[0]]} and {files[names[1]]} both belong to {photo}")
    return {photo: files[names[0]] for photo, names in found.items()}


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).replace("\\", "/").casefold()


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def stem(name: str) -> str:
    """The name without its extension, if that is a picture's."""
    suffix = PurePosixPath(name).suffix
    return name.removesuffix(suffix) if suffix.lower() in SUFFIXES else name
