"""What all actions share."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from popout._options import Options
from popout._types import Size
from popout.analysis import Analysis, AnalysisOptions, Finder, detect
from popout.errors import LimitError
from popout.image.read import Source
from popout.image.write import Picture


@dataclasses.dataclass(frozen=True)
class Data:
    """A result that is no picture."""

    def as_dict(self) -> dict[str, Any]:
        """Its fields as plain values, for JSON."""
        return dataclasses.asdict(self)


class ResultSize(NamedTuple):
    """What is known of a picture's size before it is made."""

    size: Size
    exact: bool = True
    """If not, it depends on the subject, and neither side will be longer than this."""


class Action(Options):
    """What to make of an analysis. Its fields are its own options."""

    bytes_per_pixel: ClassVar[int] = 16
    """Roughly the peak memory for each pixel of the photo."""

    @property
    def gives(self) -> Literal["graphic", "photo", "data"]:
        """What its results are. A graphic wants a lossless format with alpha."""
        return "graphic"

    def analyse(
        self, source: Source, options: AnalysisOptions, finder: Finder | None = None
    ) -> Analysis:
        """Analyse a still photo for this action."""
        return detect(source, options, finder)

    def results(self, analysis: Analysis) -> Sequence[Picture | Data]:
        """Return one result for each of :meth:`labels`."""
        raise NotImplementedError

    def labels(self) -> list[str]:
        """What tells several results apart."""
        return ["1" if self.numbered else ""]

    @property
    def numbered(self) -> bool:
        """Whether the photo decides how many results there are. Only the first has a label."""
        return False

    def result_sizes(self, photo: Size | None) -> list[ResultSize]:
        """The pictures' sizes, before any work. Without the photo's, those that options fix."""
        return [ResultSize(photo)] if photo and self.gives != "data" else []

    def check_sizes(self, photo: Size | None, max_pixels: int) -> None:
        """Refuse a result that is sure to be over the pixel limit."""
        for size, exact in self.result_sizes(photo):
            if exact:
                check_size("size", size, max_pixels)

    def work(self, photo: Size) -> int:
        """About how many pixels seam searches would visit, for a photo of this size."""
        return 0


def check_size(option: str, size: Size, max_pixels: int) -> None:
    """Refuse a picture that ``option`` would make larger than the limit."""
    if size[0] * size[1] > max_pixels:
        raise LimitError(
            f"{option}: {size[0]}x{size[1]} is over the limit of {max_pixels:,} pixels"
        )
