"""Finding the photos that a job's inputs stand for."""

from __future__ import annotations

import itertools
import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from popout._folders import is_visible, walk
from popout.delivery.failures import OutageError
from popout.delivery.places import bare, is_pattern, is_url, is_web, locate, public
from popout.delivery.records import hidden_file
from popout.delivery.stores import store
from popout.errors import StorageError
from popout.image import formats
from popout.video.formats import names_clip

_TYPOS = 3
"""More remote inputs in a row than this that cannot be found are no slip of the keyboard."""


class Found(NamedTuple):
    """One photo."""

    place: str
    refusal: str = ""
    """Why it fails, if it must."""
    suspect_under: str = ""
    """The folder whose search found it, if it may be an earlier result and no photo."""


class Search:
    """Expands inputs, passing over what lies in the ``output`` folder.

    Folders give their clips only with ``clips``; globs, also if they end in a clip's extension.

    Attributes
    ----------
    root
        The :func:`parts` of the deepest folder that holds all inputs so far, of those that exist.
    others
        How many files were not named as pictures.
    """

    def __init__(self, output: str | None, clips: bool = False) -> None:
        self._clips = clips
        self._output = store(output).real(output) if output else None
        self._misses = 0
        self.root: list[str] | None = None
        self.others = 0

    def expand(self, given: str) -> Iterator[Found]:
        """Yield the photos of a file, a folder or a glob."""
        place, pattern = locate(given), is_pattern(given)
        if is_url(place) and not pattern and (is_web(place) or _is_wanted(place, True)):
            yield self._remote_file(place)
            return
        try:
            info = None if is_web(place) else store(place).info(place)
        except OutageError:
            raise
        except StorageError as error:
            yield Found(place, str(error))
            return
        if info is None and pattern:
            yield from self._glob(given)
        elif info is None:
            yield _missing(place)
        elif info.is_folder:
            self.root = self._widened(parts(place))
            yield from self._folder(place)
        else:
            self.root = self._widened(parts(place)[:-1])
            yield Found(place)

    def _remote_file(self, place: str) -> Found:
        """Asking about a million files would take hours, so ask only if one would move the root."""
        root, files = self._widened(parts(place)[:-1]), store(place)
        if root != self.root and self._misses < _TYPOS:
            self._misses += 1
            try:
                if files.info(place) is None:
                    return _missing(place)
            except StorageError as error:
                return Found(place, str(error))
        self.root, self._misses = root, 0
        return Found(place)

    def _folder(self, top: str) -> Iterator[Found]:
        files, unlisted = store(top), []
        real, recorded = files.real(top), set[str]()

        def children(folder: str) -> list[tuple[str, bool]]:
            listing = list(files.children(folder))
            recorded.clear()
            recorded.update(f"{folder}/{name}" for name, _ in listing if name.endswith(".popout"))
            return listing

        def note(name: str, error: OSError) -> None:
            if isinstance(error, OutageError):
                raise error
            unlisted.append(Found(f"{top}/{name}", str(error)))

        for name in walk(
            top,
            children=children if is_url(top) else files.children,
            enter=lambda name: f"{real}/{name}" != self._output,
            on_error=note,
        ):
            yield from self._sift(f"{top}/{name}", top, recorded, self._clips)
        yield from unlisted

    def _glob(self, given: str) -> Iterator[Found]:
        files, matched, recorded = store(given), False, set[str]()
        top = locate(os.path.dirname(re.split(r"[*?[]", given)[0]))  # noqa: PTH120
        if is_url(given) and not is_web(given):
            folders = given if given.endswith("**") else posixpath.dirname(given)
            recorded.update(files.matches(f"{folders}/.*.popout"))
        clips = self._clips or names_clip(posixpath.splitext(given)[1])
        holds_output = f"{self._output}".startswith(f"{files.real(top)}/")
        for place in map(locate, files.matches(given)):
            matched = True
            in_output = holds_output and files.real(place).startswith(f"{self._output}/")
            if is_visible(place.rpartition("/")[2]) and not in_output:
                yield from self._sift(place, top, recorded, clips)
        if matched:
            self.root = self._widened(parts(top))
        else:
            yield Found(locate(given), f"{public(given)}: no file matches")

    def _sift(self, place: str, top: str, recorded: set[str], clips: bool) -> Iterator[Found]:
        """A remote file's record shows in its folder's listing; a local one's may not."""
        if not _is_wanted(place, clips):
            self.others += 1
        elif is_url(place) and hidden_file(place) not in recorded:
            yield Found(place)
        else:
            yield Found(place, suspect_under=top)

    def _widened(self, folder: list[str]) -> list[str]:
        pairs = zip(folder if self.root is None else self.root, folder, strict=False)
        return [part for part, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)]


def parts(place: str) -> list[str]:
    """The names along a place. A store may list ``..`` as a name, which must not lead upwards."""
    names = re.sub(r"^(\w+):", r"\1", bare(place)).split("/")
    return [name if name.strip(".") else "_" * len(name) for name in names if name]


def _missing(place: str) -> Found:
    return Found(place, f"{public(place)}: cannot be read: No such file")


def _is_wanted(place: str, clips: bool) -> bool:
    suffix = posixpath.splitext(bare(place))[1].lower()
    return suffix in formats.SUFFIXES or (clips and names_clip(suffix))
