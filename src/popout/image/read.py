"""The one reader: a path, bytes, a file, a Pillow image or an array becomes a :class:`Source`."""

from __future__ import annotations

import contextlib
import functools
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, TypeAlias, TypeVar

import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from popout._cores import thread_count, together
from popout._threads import SharedSetting
from popout._types import Array, Map, Pixels, Size
from popout.errors import ImageError, LimitError, PopoutError, cause
from popout.image import cicp, deep, pixels, profiles
from popout.image.credit import Credit, stored_exif
from popout.image.formats import ANIMATED, MAX_PIXELS, READABLE

_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_TURN = Image.Transpose
_UPRIGHT = {
    2: _TURN.FLIP_LEFT_RIGHT,
    3: _TURN.ROTATE_180,
    4: _TURN.FLIP_TOP_BOTTOM,
    5: _TURN.TRANSPOSE,
    6: _TURN.ROTATE_270,
    7: _TURN.TRANSVERSE,
    8: _TURN.ROTATE_90,
}
_SIDEWAYS = (_TURN.TRANSPOSE, _TURN.ROTATE_270, _TURN.TRANSVERSE, _TURN.ROTATE_90)
_FLIPS = {_UPRIGHT[tag]: axis for tag, axis in {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.items()}
"""OpenCV's code for the mirroring that is left once a sideways picture is transposed."""
_LARGE = 4_000_000
"""From this many pixels, a JPEG is analysed from a reduced copy, and decoded again to act on."""
_Result = TypeVar("_Result")


@contextlib.contextmanager
def _lift_pillow_limit() -> Iterator[None]:
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = limit


_our_limit_only = SharedSetting(_lift_pillow_limit)


@functools.cache
def _register_heif() -> None:
    import pi_heif

    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def open_image(file: IO[bytes]) -> Image.Image:
    """Read the header of a file in one of our formats, whatever its size."""
    file.seek(0)
    boxed = file.read(8)[4:] == b"ftyp"
    if boxed:  # Only then is libheif worth loading.
        _register_heif()
    candidates = ("AVIF", "HEIF") if boxed else [n for n in READABLE if n not in ("AVIF", "HEIF")]
    with _our_limit_only:
        return Image.open(file, formats=list(candidates))


class Source:
    """An upright picture with its profile and credit. A JPEG is decoded only as far as needed.

    Parameters
    ----------
    image
        A path, the bytes of a file, a binary file, a Pillow image, or an RGB array.
    name
        What errors call it. By default the path, or the kind of thing it is.
    max_pixels
        A larger picture is refused from its header.
    admit
        Called with the number of pixels before any are decoded. What it raises passes through.
    as_stored
        Take values as data, such as a map's: no gamma or HDR curve is applied.
    frame_of
        The file that a Pillow ``image`` is a frame of, which may declare its colours.

    Attributes
    ----------
    size
        (width, height) as displayed.
    profile
        The ICC profile of :meth:`pixels`; None means sRGB.
    suffix
        An extension for the file's real format, such as ``.jpeg``.
    frames
        How many frames or pages the file has. Only the primary one is read.
    animation_file
        The file, if it is an animation, for :class:`popout.image.animation.Animation`; else empty.
    """

    def __init__(
        self,
        image: Readable,
        *,
        name: str = "",
        max_pixels: int = MAX_PIXELS,
        admit: Callable[[int], None] | None = None,
        as_stored: bool = False,
        frame_of: bytes = b"",
    ) -> None:
        self.name = name or _name(image)
        self.size: Size = (0, 0)
        self.profile: bytes | None = None
        self.credit, self.frames, self.suffix = Credit(), 1, ""
        self._max_pixels, self._jpeg = max_pixels, b""
        self._admit, self._as_stored = admit, as_stored
        self.animation_file = b""
        self._turn: Image.Transpose | None = None
        self._decoded: dict[int, Pixels] = {}
        with self.reading():
            if isinstance(image, np.ndarray):
                self._check_size(image.shape[1::-1] if image.ndim > 1 else (1, 1))
                self._keep(1, pixels.from_array(image))
            elif isinstance(image, Image.Image):
                self._check_size(image.size)
                self._load(image, frame_of or _file_of(image))
            elif isinstance(image, str | os.PathLike):
                with Path(image).open("rb") as file:
                    self._open(file)
            elif isinstance(image, bytes | bytearray | memoryview):
                self._open(io.BytesIO(image))
            elif hasattr(image, "read"):
                self._open(io.BytesIO(image.read()))
            else:
                raise TypeError("expected a path, bytes, a file, a Pillow image or an array")
        self._admit = None  # It has served, and may not pickle.

    @property
    def animated(self) -> bool:
        """Whether the frames are meant to be played, unlike the pages of a TIFF or an MPO."""
        return bool(self.animation_file)

    def pixels(self, scale: float = 1.0) -> Pixels:
        """Return read-only RGB or RGBA in :attr:`profile`, at least ``scale`` times full size."""
        shrink = next((n for n in (8, 4, 2) if self._jpeg and n * scale <= 1), 1)
        if shrink not in self._decoded:
            with self.reading():
                with _our_limit_only:
                    image = Image.open(io.BytesIO(self._jpeg), formats=["JPEG"])
                self._keep(shrink, self._decode(image, shrink))
        return self._decoded[shrink]

    def while_decoding(self, work: Callable[[], _Result]) -> _Result:
        """Return ``work()``. Meanwhile an idle core decodes a large JPEG at full size."""
        if self._decoded or self.size[0] * self.size[1] < _LARGE or thread_count() < 2:
            return work()

        def decode() -> Pixels | None:
            with contextlib.suppress(Exception):  # Pillow will be asked next, and say why.
                return self._decode_unchecked()
            return None

        result, whole = together(work, decode)
        if whole is not None and whole.shape[2:] == (3,) and self._decoded:
            self._keep(1, self._decoded.get(1, whole))
        return result

    def _decode_unchecked(self) -> Pixels:
        """Pillow copies the pixels twice more, but only it notices a file that is cut short.

        So this counts only once Pillow has been through the file, for a reduced copy.
        """
        import imagecodecs

        return _turned(imagecodecs.jpeg8_decode(self._jpeg), self._turn)

    def _decode(self, image: ImageFile.ImageFile, shrink: int) -> Pixels:
        if shrink == 1 and image.mode == "RGB" and self._decoded:
            return self._decode_unchecked()
        image.decodermaxblock = len(self._jpeg)  # libjpeg is slower near the end of each piece.
        image.draft(None, (max(1, image.width // shrink), max(1, image.height // shrink)))
        return self._upright(image)

    def _open(self, file: IO[bytes]) -> None:
        if not file.seekable():
            file = io.BytesIO(file.read())
        if not (magic := file.read(4)):
            raise ValueError("the file is empty")
        if magic in _TIFF:
            from popout.image import tiff

            if unusual := tiff.read_unusual(file, self._check_size):
                self.frames, self.suffix = unusual[1], ".tiff"
                self._load(unusual[0])
                return
        image = open_image(file)
        self._check_size(image.size)
        self.frames, self.suffix = getattr(image, "n_frames", 1), f".{image.format}".lower()
        if image.format in ("JPEG", "MPO"):
            self._describe(image)
            self._jpeg = _contents(file)
        else:
            animated = self.frames > 1 and image.format in ANIMATED
            data = _contents(file) if animated or image.format in ("PNG", "AVIF", "HEIF") else b""
            self.animation_file = data if animated else b""
            huge = image.width * image.height > (Image.MAX_IMAGE_PIXELS or 0)
            with _our_limit_only if huge else contextlib.nullcontext():
                self._load(image, data, untouched=not animated)

    def _load(self, image: Image.Image, data: bytes = b"", untouched: bool = False) -> None:
        """Decode ``image``, whose file is ``data``; ``untouched`` if it is just what that holds."""
        turned = None
        if image.format == "TIFF":  # Pillow turns these itself, as it loads them.
            tag = ExifTags.Base.Orientation
            turned = _UPRIGHT.get(stored_exif(image).get(tag, 1))
            if turned is None:  # Undo a turn that only XMP asks for.
                with contextlib.suppress(Exception):
                    asked = int(image.getexif().get(tag, 1))
                    self._turn = _UPRIGHT.get({6: 8, 8: 6}.get(asked, asked))
        image.load()  # Some formats settle their orientation and metadata only now.
        self._describe(image, turned)
        colours = None if self._as_stored else cicp.declared(image, data)
        if colours is not None:
            self.profile = colours.profile
        if colours is None or not colours.changes_values:
            self._keep(1, self._upright(image))
            return
        keyed = "transparency" in image.info  # Only Pillow applies a colour key.
        values = deep.samples(data, image.format) if untouched and not keyed else None
        if values is None:
            values = pixels.from_pillow(image)
        peak = cicp.USUAL_PEAK if getattr(image, "is_animated", False) and not untouched else None
        self._keep(1, self._upright(Image.fromarray(colours.render(values, peak))))

    def _describe(self, image: Image.Image, turned: Image.Transpose | None = None) -> None:
        with contextlib.suppress(Exception):  # Viewers show a photo with damaged tags as stored.
            exif = stored_exif(image)
            if image.format != "TIFF":
                self._turn = _UPRIGHT.get(exif.get(ExifTags.Base.Orientation, 1))
                turned = self._turn
            self.credit = Credit.read(image, exif)
        if turned in _SIDEWAYS and (dpi := self.credit.dpi):
            self.credit = self.credit._replace(dpi=(dpi[1], dpi[0]))
        self.size = (image.height, image.width) if self._turn in _SIDEWAYS else image.size
        profile = image.info.get("icc_profile")
        if profile and profiles.differs_from_srgb(profile):
            self.profile = profile

    def _upright(self, image: Image.Image) -> Pixels:
        return pixels.from_pillow(image if self._turn is None else image.transpose(self._turn))

    def _keep(self, shrink: int, decoded: Pixels) -> None:
        decoded.flags.writeable = False
        self._decoded[shrink] = decoded
        if shrink == 1:
            self.size = decoded.shape[1], decoded.shape[0]

    def _check_size(self, size: tuple[int, ...]) -> None:
        if size[0] * size[1] > self._max_pixels:
            raise LimitError(
                f"{self.name}: {size[0]}x{size[1]} is over the limit of {self._max_pixels:,} pixels"
            )
        if self._admit:
            self._admit(size[0] * size[1])

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Turn whatever a decoder raises into an ``ImageError`` that names this picture."""
        try:
            yield
        except (PopoutError, MemoryError):
            raise
        except UnidentifiedImageError:
            raise ImageError(f"{self.name}: not a picture, or a damaged one") from None
        except Exception as error:  # Decoders raise many kinds.
            raise ImageError(f"{self.name}: {cause(error)}") from error


Readable: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | Array | Source


def read(image: Readable, *, name: str = "", max_pixels: int = MAX_PIXELS) -> Source:
    """Return ``image`` as a :class:`Source`, which it may be already."""
    return image if isinstance(image, Source) else Source(image, name=name, max_pixels=max_pixels)


def read_map(image: Readable, *, name: str = "") -> Map:
    """Return a saliency map or a mask as float32 (H, W) in 0..1.

    Stored values are taken as they are, without a colour profile. Colour is averaged, and
    transparent pixels are 0. Whole numbers that are all 0 or 1 mean a mask.
    """
    if (
        isinstance(image, np.ndarray)
        and image.ndim == 2
        and image.size
        and image.dtype.kind in "fb"
    ):
        try:
            return pixels.unit_floats(image)
        except ValueError as error:
            raise ImageError(f"{name or 'map'}: {error}") from None
    source = image if isinstance(image, Source) else Source(image, name=name, as_stored=True)
    values = source.pixels()
    grey = values[..., :3].sum(axis=2, dtype=np.float32) / 3
    if values.shape[2] == 4:
        grey *= values[..., 3] / np.float32(255)
    return grey if grey.max() <= 1 else grey / 255


def _turned(stored: Pixels, turn: Image.Transpose | None) -> Pixels:
    """What Pillow's ``transpose`` does, for an array."""
    import cv2

    if turn in _SIDEWAYS:
        stored = cv2.transpose(stored)
    return cv2.flip(stored, _FLIPS[turn], stored) if turn in _FLIPS else stored


def _file_of(image: Image.Image) -> bytes:
    """The file of a caller's PNG or AVIF, if it is still there: Pillow drops its code points."""
    if image.format in ("PNG", "AVIF"):
        with contextlib.suppress(OSError, ValueError):
            if file := getattr(image, "fp", None):
                return _contents(file)
            if (path := Path(os.fsdecode(getattr(image, "filename", "")))).is_file():
                return path.read_bytes()
    return b""


def _contents(file: IO[bytes]) -> bytes:
    position = file.tell()
    file.seek(0)
    data = file.read()
    file.seek(position)
    return data


def _name(image: object) -> str:
    if isinstance(image, str | os.PathLike):
        return os.fsdecode(image)
    name = getattr(image, "filename", "") or getattr(image, "name", "")
    return name if name and isinstance(name, str) else type(image).__name__
