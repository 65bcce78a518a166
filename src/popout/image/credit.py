"""A photo's author and copyright: the only metadata that is copied to results."""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple
from xml.etree import ElementTree

from PIL import ExifTags, Image, IptcImagePlugin, PngImagePlugin

_DC = "http://purl.org/dc/elements/1.1/"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_MAX_LENGTH = 4000  # Both fields then fit in one JPEG segment.


class Credit(NamedTuple):
    """Who made a photo, and its copyright notice. Either may be empty."""

    author: str = ""
    copyright: str = ""

    @classmethod
    def read(cls, image: Image.Image, exif: Image.Exif) -> Credit:
        """Take each field from the first of XMP, PNG text, EXIF and IPTC that has it."""
        xmp: Any = ElementTree.Element("none")
        iptc: Any = {}
        with contextlib.suppress(ElementTree.ParseError, KeyError, TypeError, ValueError):
            xmp = ElementTree.fromstring(image.info["xmp"].rstrip(b"\0"))
        with contextlib.suppress(Exception):  # Damaged metadata does not spoil the pixels.
            iptc = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]

        def field(dublin: str, png: str, tag: int, record: int) -> str:
            items = [
                item.text or "" for item in xmp.iterfind(f".//{{{_DC}}}{dublin}//{{{_RDF}}}li")
            ]
            found = map(_text, (items, image.info.get(png), exif.get(tag), iptc.get((2, record))))
            return next(filter(None, found), "")[:_MAX_LENGTH]

        return cls(
            field("creator", "Author", ExifTags.Base.Artist, 80),
            field("rights", "Copyright", ExifTags.Base.Copyright, 116),
        )

    def save_options(self, format: str) -> dict[str, Any]:
        """The arguments that make Pillow write this credit."""
        exif, text = Image.Exif(), PngImagePlugin.PngInfo()
        places = ((ExifTags.Base.Artist, "Author"), (ExifTags.Base.Copyright, "Copyright"))
        for value, (tag, key) in zip(self, places, strict=True):
            if value:
                exif[tag] = value.encode()
                text.add_text(key, value)
        if not exif:
            return {}
        if format == "TIFF":
            return {"tiffinfo": dict(exif)}
        return {"exif": exif.tobytes(), "pnginfo": text}


def _text(value: object) -> str:
    """Pillow reads these fields as Latin-1, though cameras and editors mostly write UTF-8."""
    if isinstance(value, list | tuple):
        return "; ".join(filter(None, map(_text, value)))
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value or "")
    with contextlib.suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return text.replace("\0", " ").strip()
