"""``popout models``."""

from __future__ import annotations

from typing import Annotated

from popout import inference
from popout.cli import flags
from popout.cli.flags import described
from popout.detectors import detector, methods
from popout.errors import OptionError, printable


def run(
    *,
    fetch: Annotated[
        bool, described("", "download what is missing, as for an offline machine or a container")
    ] = False,
    method: Annotated[
        list[str] | None, described("METHOD", "only what this method needs (default: all)")
    ] = None,
    folder: Annotated[
        str | None,
        described(
            "FOLDER",
            "keep them here, to be copied anywhere; the variable POPOUT_MODELS names it for every"
            " command (default: in Hugging Face's cache)",
        ),
    ] = None,
) -> int:
    """List the backbones, after fetching them if asked to."""
    if folder == "":
        raise OptionError("folder: expected a folder's name")
    users = {name: detector(name).backbones for name in method or methods()}
    rows = [("model", "size", "licence", "needed by", "here")]
    for backbone in inference.BACKBONES:
        names = [name for name, needed in users.items() if backbone in needed]
        if names or not method:
            found = (inference.fetch if fetch else inference.locate)(backbone, folder)
            facts = backbone.repository, backbone.megabytes, backbone.licence
            rows.append((*facts, ", ".join(names), str(found or "no")))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
    return 0


app = flags.command("models", run, {})
