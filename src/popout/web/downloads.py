"""A result as a download: its format, its media type and its name."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import PureWindowsPath

import mimeparse
from fastapi import HTTPException

from popout._types import Size
from popout.detectors import DEFAULT
from popout.errors import OptionError
from popout.image import formats
from popout.web.etags import fields_digest
from popout.web.uploads import Fields

_UNNAMED = ("remember", "photo", "check", "format")
_NAMED_BY_VALUE = ("size", "aspect", "style", "method", "background")
_MAX_DETAILS = 60


def media_type(format: str) -> str:
    """The Content-Type for an extension."""
    image = formats.WRITABLE.get(format)
    return f"image/{image.lower()}" if image else f"application/{format}"


def negotiate(accept: str, usual: str, size: Size, animated: bool = False) -> str:
    """The format that ``accept`` likes best, of those that hold a picture of this ``size``.

    Among equals that is WebP, then the slower AVIF, but only if the header names them, as clients
    send ``*/*`` whatever they can read. Next is the ``usual`` format. If the result is
    ``animated``, any format that holds frames comes before all that do not.
    """
    if usual == "json":
        return usual
    accept = accept.lower().strip() or "*/*"
    named = [format for format in ("avif", "webp") if media_type(format) in accept]
    worst_first = [f for f in ("tiff", "jpg", "png", usual, *named) if _holds(f, size)]
    moving = [f for f in ("gif", *worst_first) if animated and formats.holds_frames(f)]
    try:
        offers = ([*map(media_type, group)] for group in (moving, worst_first) if group)
        best = next(filter(None, (mimeparse.best_match(offer, accept) for offer in offers)), "")
    except ValueError:
        raise OptionError("format: the Accept header cannot be read") from None
    if not best:
        raise HTTPException(406, "format: the Accept header allows no format that fits this result")
    return {media_type(format): format for format in (*moving, *worst_first)}[best]


def _holds(format: str, size: Size) -> bool:
    try:
        formats.check_size(format, size)
    except OptionError:
        return False
    return True


def file_name(photo: str, action: str, fields: Fields, format: str) -> str:
    """Such as ``shoe-crop-16-9-zoom.jpg``. What cannot be spelt out, as hints, becomes a hash."""
    words, unspelt = [], set()
    for name, value in sorted(
        fields, key=lambda field: (field[0] not in _NAMED_BY_VALUE, field[0])
    ):
        if name in _UNNAMED:
            continue
        if isinstance(value, bytes) or not re.fullmatch(r"[\w.:]+", value, re.ASCII):
            unspelt.add(name)
        elif name not in _NAMED_BY_VALUE:
            words.append(name if value == "true" else f"{name}-{value}")
        elif (name, value) != ("method", DEFAULT):
            words.append(value.replace("x", ":") if name == "aspect" else value)
    if len("-".join(words)) > _MAX_DETAILS:
        words, unspelt = [], {name for name, _ in fields}
    if unspelt:
        words.append(fields_digest([field for field in fields if field[0] in unspelt])[:6])
    details = "-".join([action, *words]).replace(":", "-")
    return f"{PureWindowsPath(photo).stem}-{details}.{format}"


def zipped(files: Mapping[str, bytes], format: str) -> bytes:
    """A ZIP file of results, each named by its label."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for label, data in files.items():
            archive.writestr(zipfile.ZipInfo(f"{label}.{format}"), data)
    return file.getvalue()
