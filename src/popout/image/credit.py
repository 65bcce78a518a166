"""A photo's author, copyright and print resolution: the only metadata that results get."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree

from PIL import ExifTags, Image, IptcImagePlugin

_DC = "{http://purl.org/dc/elements/1.1/}"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_MAX_LENGTH = 4000  # Both fields then fit in one JPEG segment.
_TAG = ExifTags.Base
_INCH, _CENTIMETRE = 2, 3


class Credit(NamedTuple):
    """Who made a photo, its copyright notice, and its dots per inch across and down, if known."""

    author: str = ""
    copyright: str = ""
    dpi: tuple[float, float] | None = None

    @classmethod
    def read(cls, image: Image.Image, exif: Mapping[int, Any]) -> Credit:
        """Take each text from the first of XMP, PNG text, EXIF and IPTC that has it."""
        xmp: Any = ElementTree.Element("none")
        iptc: Any = {}
        with contextlib.suppress(ElementTree.ParseError, TypeError, ValueError):
            packet = image.info.get("xmp") or b""
            packet = packet.encode() if isinstance(packet, str) else packet
            xmp = ElementTree.fromstring(packet.rstrip(b"\0"))
        with contextlib.suppress(Exception):  # Damaged metadata does not spoil the pixels.
            iptc = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]

        def field(dublin: str, png: str, tag: int, record: int) -> str:
            places = _items(xmp, dublin), image.info.get(png), exif.get(tag), iptc.get((2, record))
            return next(filter(None, map(_text, places)), "")[:_MAX_LENGTH]

        return cls(
            field("creator", "Author", _TAG.Artist, 80),
            field("rights", "Copyright", _TAG.Copyright, 116),
            _resolution(image, exif),
        )

    def exif(self) -> Image.Exif:
        """The tags that say all this."""
        exif = Image.Exif()
        for tag, text in ((_TAG.Artist, self.author), (_TAG.Copyright, self.copyright)):
            if text:
                exif[tag] = text.encode()
        if self.dpi:
            exif[_TAG.XResolution], exif[_TAG.YResolution] = self.dpi
            exif[_TAG.ResolutionUnit] = _INCH
        return exif

    def save_options(self, format: str) -> dict[str, Any]:
        """The arguments that make Pillow write this credit."""
        if not (exif := self.exif()):
            return {}
        if format == "TIFF":
            return {"tiffinfo": dict(exif)}
        return {"exif": exif.tobytes()} | ({"dpi": self.dpi} if self.dpi else {})


def stored_exif(image: Image.Image) -> Mapping[int, Any]:
    """The file's own tags. Pillow's ``getexif`` adds XMP's orientation, which browsers ignore."""
    if hasattr(image, "tag_v2"):
        return image.tag_v2
    bare = Image.Image()
    bare.info = {key: value for key, value in image.info.items() if "xmp" not in str(key)}
    return bare.getexif()


def _items(xmp: ElementTree.Element, name: str) -> list[str]:
    """All the entries of a list; of translations, the default one or else the first."""
    element = xmp.find(f".//{_DC}{name}")
    if element is None:
        return [node.get(_DC + name, "") for node in xmp.iter(f"{_RDF}Description")]
    items = [item for item in element.iter(f"{_RDF}li") if (item.text or "").strip()]
    if items and element.find(f"{_RDF}Alt") is not None:
        items = [min(items, key=lambda item: item.get(_LANGUAGE, "").lower() != "x-default")]
    return [item.text or "" for item in items or [element]]


def _resolution(image: Image.Image, exif: Mapping[int, Any]) -> tuple[float, float] | None:
    """From the format's own header, else from the tags."""
    made_up = image.format == "TIFF" or (  # Pillow fills in 1 or 72 where the file says nothing.
        image.format in ("JPEG", "MPO") and image.info.get("jfif_unit") not in (1, 2)
    )
    across: Any = exif.get(_TAG.XResolution)
    per_inch = {_INCH: 1, _CENTIMETRE: 2.54}.get(exif.get(_TAG.ResolutionUnit, _INCH), 0)
    for pair, scale in (
        (None if made_up else image.info.get("dpi"), 1),
        ((across, exif.get(_TAG.YResolution, across)), per_inch),
    ):
        with contextlib.suppress(TypeError, ValueError, ZeroDivisionError):
            x, y = (float(value) * scale for value in pair or ())
            if 1 < x <= 65535 and 1 < y <= 65535:
                # PNG and BMP count whole dots per metre, which makes 600 into 599.9988.
                x, y = (float(round(v)) if abs(v - round(v)) < 0.02 else v for v in (x, y))
                return x, y
    return None


def _text(value: object) -> str:
    """Pillow reads these fields as Latin-1, though cameras and editors mostly write UTF-8."""
    if isinstance(value, list | tuple):
        return "; ".join(filter(None, map(_text, value)))
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value or "")
    with contextlib.suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return text.replace("\0", " ").strip()
