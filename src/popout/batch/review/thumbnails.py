"""Small pictures of a photo and its results, made by the worker that did the photo."""

from __future__ import annotations

import dataclasses
import io
import json

from PIL import Image, ImageDraw

from popout._files import is_stream
from popout._types import Size
from popout.batch.outcome import Outcome
from popout.batch.task import Task, Worker, contents
from popout.delivery.stores import store
from popout.errors import PopoutError
from popout.image import profiles
from popout.image.resample import resize_finely
from popout.video.opening import one_frame

_SIDES = ((300, 560), (1500, 320), (5000, 224))
"""Up to so many photos, thumbnails have this long a side. So the sheet stays quick to open."""
_LEAST_SIDE = 176


def thumbnail_side(photos: int) -> int:
    """The longer side of the thumbnails on a sheet of so many photos."""
    return next((side for most, side in _SIDES if photos <= most), _LEAST_SIDE)


@dataclasses.dataclass(frozen=True)
class Illustrating:
    """A worker whose outcomes have thumbnails, even if the photo was done by an earlier run."""

    worker: Worker
    photos: int

    def __call__(self, task: Task) -> Outcome:
        outcome = self.worker.shortcut(task) or self.worker(task)
        if outcome.status == "failed":
            return outcome
        photo = self._reduced(task)
        if self.worker.operation.gives_json:
            results = [photo and _with_boxes(*photo, outcome.results, task.outputs)]
        else:
            made = [Task(place, (), None) for place in task.outputs if not is_stream(place)]
            made += [Task("result", (), None, data=data) for data in outcome.results]
            results = [found and found[0] for found in map(self._reduced, made)]
        pictures = [photo and photo[0], *results]
        return dataclasses.replace(outcome, thumbnails=tuple(map(_encoded, pictures)))

    def _reduced(self, task: Task) -> tuple[Image.Image, Size] | None:
        """A file's picture or first frame in sRGB, and its full size. None if it is unreadable."""
        try:
            with contents(task) as file:
                source = one_frame(self.worker.operation.open(file, task.input))
                scale = min(1, thumbnail_side(self.photos) / max(source.size))
                width, height = (max(1, round(scale * side)) for side in source.size)
                pixels = resize_finely(source.pixels(scale), (width, height))
        except PopoutError:
            return None
        return Image.fromarray(profiles.to_srgb(pixels, source.profile)), source.size


def _with_boxes(
    photo: Image.Image, size: Size, results: tuple[bytes, ...], outputs: tuple[str, ...]
) -> Image.Image | None:
    """The photo, with the boxes of the first line of its JSON."""
    if not results and is_stream(outputs[0]):
        return None
    data = json.loads(
        (results[0] if results else store(outputs[0]).read(outputs[0])).split(b"\n")[0]
    )
    marked, scale = photo.convert("RGBA"), photo.width / size[0]
    pen = ImageDraw.Draw(marked)
    for entry in (*data.get("subjects", ()), *data.get("crops", ())):
        pen.rectangle([scale * edge for edge in entry["box"]], outline="#ff2d55", width=2)
    return marked


def _encoded(picture: Image.Image | None) -> bytes:
    file = io.BytesIO()
    if picture:
        picture.save(file, "WEBP", quality=60, alpha_quality=70, method=2)
    return file.getvalue()
