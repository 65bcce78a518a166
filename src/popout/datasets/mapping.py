"""Running a function over a data set's photos in worker processes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import Protocol, TypeVar

from popout import runner
from popout.errors import DataError

Progress = Callable[[int, int], None]
"""Takes the photos done, and the photos in all."""


class _Named(Protocol):
    @property
    def name(self) -> str: ...


_Photo = TypeVar("_Photo", bound=_Named)
_Value = TypeVar("_Value")


def map_photos(
    function: Callable[[_Photo], _Value],
    photos: Sequence[_Photo],
    *,
    keep_going: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    needs: runner.Needs | None = None,
    progress: Progress = lambda done, total: None,
) -> tuple[dict[str, _Value], dict[str, str]]:
    """Return each photo's value by its name, in order, and why any others have none.

    The first failure raises :class:`DataError`, unless ``keep_going``. So does having no value.
    """
    failures: dict[str, str] = {}

    def leave_out(photo: _Photo, error: Exception) -> None:
        failures[photo.name] = _reason(photo.name, error)
        if not keep_going:
            raise DataError(failures[photo.name]) from error

    done = runner.each(
        function,
        photos,
        jobs=jobs,
        scheduler=scheduler,
        needs=needs,
        progress=progress,
        on_error=leave_out,
    )
    values = {photo.name: value for photo, value in done}
    if not values:
        raise DataError(f"no photo could be used: {next(iter(failures.values()), 'none is left')}")
    return values, failures


def _reason(name: str, error: Exception) -> str:
    """The error's line, which names the photo if it did not already."""
    named = PurePosixPath(name).name in str(error).partition(": ")[0]
    return str(error) if named else f"{name}: {error}"
