"""``popout warm``."""

from __future__ import annotations

from typing import Annotated

from popout.cli import flags
from popout.warming import warm


def run(
    *,
    method: Annotated[
        list[str] | None,
        flags.described("METHOD", "only this method (default: all that need no download)"),
    ] = None,
) -> int:
    """Fill the compile cache."""
    warm(method)
    return 0


app = flags.command("warm", run, {})
