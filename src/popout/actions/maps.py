"""``map``: the saliency map as a picture, for programs or for people."""

from __future__ import annotations

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from popout._options import choice, option, parsed, text
from popout._types import Map, Pixels, Size
from popout.actions.base import Action, ResultSize
from popout.analysis import Analysis
from popout.image.resample import resize, to_bytes
from popout.image.write import Picture

_GAP, _CAPTION, _COLUMNS = 8, 26, 3


class DrawMap(Action):
    """Map what stands out: white for the subject, black for the background."""

    style: str = option(
        choice("grey", "heat", "sheet", "photo"),
        "the plain map, a heat map, a sheet of the superpixels and stages, or the photo as read",
        default="grey",
    )
    stage: str | None = option(text, "only this panel of the sheet", default=None, form="NAME")

    def result_sizes(self, photo: Size | None) -> list[ResultSize]:
        # A sheet's size follows the working copy and the stages, and is small.
        return [] if self.style == "sheet" and not self.stage else super().result_sizes(photo)

    def results(self, analysis: Analysis) -> list[Picture]:
        if self.stage:
            pixels = panels(analysis)[parsed("stage", choice(*stage_names(analysis)), self.stage)]
            pixels = resize(pixels, analysis.size)
        elif self.style == "sheet":
            pixels = sheet(panels(analysis))
        elif self.style == "heat":
            pixels = heat(analysis.pixels, analysis.saliency)
        else:
            pixels = analysis.pixels if self.style == "photo" else to_bytes(analysis.saliency)
        return [Picture(pixels, credit=analysis.source.credit)]


def stage_names(analysis: Analysis) -> list[str]:
    """The names of :func:`panels`."""
    return [
        "photo",
        *["regions"] * bool(analysis.detection.superpixels or analysis.regions),
        *analysis.detection.stages,
        "final",
    ]


def heat(photo: Pixels, saliency: Map) -> Pixels:
    """Lay the map in colour over the photo in grey."""
    grey = cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    colours = cv2.cvtColor(
        cv2.applyColorMap(to_bytes(saliency), cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB
    )
    blend = cv2.addWeighted(grey, 0.5, colours, 0.5, 0)
    return blend if photo.shape[2] == 3 else np.dstack([blend, photo[..., 3]])


def panels(analysis: Analysis) -> dict[str, Pixels]:
    """The working copy, its regions' outlines, and each stage's map."""
    found = {"photo": analysis.working}
    if analysis.regions is not None:
        labels, outlined = analysis.regions.labels, analysis.working.copy()
        across = np.diff(labels, axis=1, prepend=labels[:, :1])
        down = np.diff(labels, axis=0, prepend=labels[:1])
        outlined[analysis.content.window][(across | down) != 0] = (255, 230, 0)
        found["regions"] = outlined
    return found | {name: to_bytes(stage) for name, stage in analysis.stages.items()}


def sheet(pictures: dict[str, Pixels]) -> Pixels:
    """Lay out pictures of one size in a grid, each under its name."""
    height, width = next(iter(pictures.values())).shape[:2]
    step = max(width, 110) + _GAP, height + _CAPTION + _GAP
    columns, rows = min(_COLUMNS, len(pictures)), -(-len(pictures) // _COLUMNS)
    page = Image.new("RGB", (columns * step[0] + _GAP, rows * step[1]), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(16)
    for index, (name, pixels) in enumerate(pictures.items()):
        left, top = _GAP + index % columns * step[0], index // columns * step[1]
        pen.text((left, top + 4), name, "black", font)
        page.paste(Image.fromarray(pixels), (left, top + _CAPTION))
    return np.asarray(page)
