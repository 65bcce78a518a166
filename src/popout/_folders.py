"""The one search through folders, for batches and data sets alike."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path


def is_visible(name: str) -> bool:
    """Whether a name is neither hidden nor what an archiver or an office program leaves behind."""
    return not name.startswith((".", "__MACOSX", "~$"))


def local_children(folder: str) -> Iterator[tuple[str, bool]]:
    """Each name in a folder, and whether it is a folder.

    Links to folders are left out, and so are pipes and devices, which could block a reader for
    ever. A broken link is kept, so that whoever reads it reports it.
    """
    with os.scandir(folder) as found:
        for item in found:
            if item.is_dir(follow_symlinks=False):
                yield item.name, True
            elif (item.is_symlink() and not os.path.exists(item)) or item.is_file():  # noqa: PTH110
                yield item.name, False


def walk(
    top: str | os.PathLike[str],
    *,
    children: Callable[[str], Iterable[tuple[str, bool]]] = local_children,
    enter: Callable[[str], bool] = lambda name: True,
    on_error: Callable[[str, OSError], None] | None = None,
) -> Iterator[str]:
    """Yield every visible file under ``top``, by a name such as ``sub/a.jpg``, in no set order.

    Parameters
    ----------
    children
        Lists one folder.
    enter
        Whether to search the subfolder of this name.
    on_error
        Takes the name of a folder that cannot be listed, and the error. By default it is raised.
    """
    top = top if isinstance(top, str) else Path(top).as_posix()
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        try:
            for name, is_folder in children(f"{top}/{prefix[:-1]}" if prefix else top):
                if not all(map(is_visible, name.split("/"))):
                    continue
                if not is_folder:
                    yield prefix + name
                elif enter(prefix + name):
                    waiting.append(f"{prefix}{name}/")
        except OSError as error:
            if on_error is None:
                raise
            on_error(prefix, error)
