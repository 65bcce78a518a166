"""What all actions share."""

from __future__ import annotations

import json
from typing import Any, ClassVar, TypeAlias

from popout._types import Size
from popout.analysis import Analysis, Request
from popout.errors import LimitError, OptionError
from popout.image import formats
from popout.image.write import Picture

Result: TypeAlias = "Picture | dict[str, Any]"


class Action(Request):
    """A request together with what to make of its analysis."""

    bytes_per_pixel: ClassVar[int] = 16
    """Roughly the peak memory for each pixel of the photo."""

    def results(self, analysis: Analysis) -> list[Result]:
        """Return one result for each of :meth:`labels`."""
        raise NotImplementedError

    def labels(self) -> list[str]:
        """What tells several results apart in their file names."""
        return [""]

    def natural_format(self) -> str | None:
        """The extension of the results; None if they keep the photo's format."""
        return "png"

    def output_format(self, chosen: str | None, suffix: str) -> str:
        """The extension to write: as chosen, else the action's, else nearest to the photo's."""
        natural = self.natural_format()
        if natural == "json":
            if chosen and chosen not in ("json", "jsonl"):
                raise OptionError(f"format: these results are JSON, not {chosen}")
            return natural
        if chosen:
            formats.writable(chosen)
        return chosen or natural or formats.nearest_writable(suffix)

    def encoded(self, analysis: Analysis, format: str, quality: int | None = None) -> list[bytes]:
        """Return the results as the bytes of files."""
        return [
            result.encode(format, quality) if isinstance(result, Picture) else as_json(result)
            for result in self.results(analysis)
        ]

    def work(self, photo: Size) -> int:
        """About how many pixels seam searches would visit, for a photo of this size."""
        return 0

    def check_size(self, size: Size) -> None:
        """Refuse a result that would be over the pixel limit."""
        if size[0] * size[1] > self.max_pixels:
            raise LimitError(
                f"size: {size[0]}x{size[1]} is over the limit of {self.max_pixels:,} pixels"
            )


def as_json(data: dict[str, Any]) -> bytes:
    """One line of JSON, in ASCII."""
    return json.dumps(data).encode() + b"\n"
