"""An action's results as the bytes of files: in which format, and whether they will fit it."""

from __future__ import annotations

import json

from popout._types import Size
from popout.actions import Action, Data
from popout.errors import OptionError
from popout.image import formats
from popout.image.write import Picture


def output_format(action: Action, chosen: str | None, suffix: str) -> str:
    """The extension to write: as chosen, else PNG for a graphic, else nearest to the photo's."""
    if action.gives == "data":
        if chosen and chosen not in ("json", "jsonl"):
            raise OptionError(f"format: these results are JSON, not {chosen}")
        return "json"
    if chosen:
        check_format(action, chosen, None)
        return chosen
    return "png" if action.gives == "graphic" else formats.nearest_writable(suffix)


def check_format(action: Action, format: str, photo: Size | None) -> None:
    """Refuse, before any work, a result that ``format`` is sure not to hold."""
    if action.gives != "data":
        formats.writable(format)
    for size, exact in action.result_sizes(photo):
        if exact:
            formats.check_size(format, size)


def encode(result: Picture | Data, format: str, quality: int | None = None) -> bytes:
    """A picture's file, or data as one line of JSON in ASCII."""
    if isinstance(result, Data):
        return json.dumps(result.as_dict()).encode() + b"\n"
    return result.encode(format, quality)
