"""Other projects' ONNX files as the prior: the layouts of U²-Net, IS-Net and BiRefNet.

Each takes one picture (N, 3, H, W), squashed to its size, and gives one or more maps. The numbers
are from the authors' code: ``data_loader.py`` of xuebinqin/U-2-Net, ``IS-Net/Inference.py`` of
xuebinqin/DIS, and ``dataset.py`` of ZhengPeng7/BiRefNet. A map is kept as a probability, and not
stretched to 0..1.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np
from pydantic import InstanceOf

from popout._options import choice, option
from popout._types import Floats, Pixels, Size
from popout.detectors.base import WORKING_AREA
from popout.detectors.network import Tensors
from popout.detectors.ranked_prior import RankedPrior, logit
from popout.errors import ModelError
from popout.image.resample import resize
from popout.inference import Model, Session


class Layout(NamedTuple):
    """How a family of models wants its input."""

    side: int
    """Unless the file fixes another."""
    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]
    by_brightest: bool = False
    """Whether values are divided by the picture's largest, rather than by 255."""


_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
LAYOUTS = {
    "u2net": Layout(320, *_IMAGENET, by_brightest=True),
    "isnet": Layout(1024, (0.5, 0.5, 0.5), (1, 1, 1)),
    "birefnet": Layout(1024, *_IMAGENET),
}
_BY_OUTPUTS = {7: "u2net", 6: "isnet", 12: "isnet"}
"""U²-Net gives a fused map and six side maps; IS-Net six maps, then six layers of features."""


class Imported(RankedPrior):
    """Another project's network as the prior, refined by manifold ranking."""

    model: InstanceOf[Model]
    layout: str | None = option(
        choice(*LAYOUTS), "the model's family, if its file does not tell", default=None
    )

    @property
    def session(self) -> Session:
        return self.model.session(self.device, self.threads)

    @property
    def working_area(self) -> int:
        width, height = self._size
        return max(WORKING_AREA, width * height)

    @property
    def _layout(self) -> Layout:
        return LAYOUTS[self.layout or _recognise(self.session, self.model.name)]

    @property
    def _size(self) -> Size:
        return _input_size(self.session, self._layout.side)

    def prepare(self, rgb: Pixels) -> Tensors:
        layout, small = self._layout, resize(rgb, self._size)
        scaled = small / np.float32(max(1, small.max()) if layout.by_brightest else 255)
        standard = (scaled - np.array(layout.mean, "f")) / np.array(layout.deviation, "f")
        return dict.fromkeys(self.session.inputs, standard.transpose(2, 0, 1)[None])

    def read_outputs(self, outputs: Tensors) -> tuple[Floats, None]:
        found = _main_map(outputs, self.model.name)
        return logit(found.clip(1e-4, 1 - 1e-4)) if _is_probability(found) else found, None


def load(model: Model) -> Imported:
    """Return the detector for ``model``, if it has the shape of these layouts."""
    shapes = [tensor.shape for tensor in model.session().inputs.values()]
    if len(shapes) != 1 or len(shapes[0]) != 4 or shapes[0][1] not in (3, None):
        raise ModelError(
            f"{model.name}: not a usable model: expected one of Popout's, or one input"
            f" (N, 3, H, W) as in U²-Net, IS-Net or BiRefNet; its inputs are {shapes}"
        )
    return Imported(model=model)


@functools.lru_cache(maxsize=8)
def _recognise(session: Session, name: str) -> str:
    """The layout, by the number of outputs; else by one run, as only BiRefNet gives logits."""
    if len(session.outputs) in _BY_OUTPUTS:
        return _BY_OUTPUTS[len(session.outputs)]
    width, height = _input_size(session, 256)
    blocks = np.random.default_rng(0).uniform(-2, 2, (3, 8, 8)).astype(np.float32)
    probe = blocks[:, np.arange(height) * 8 // height][..., np.arange(width) * 8 // width]
    outputs = session.run(dict.fromkeys(session.inputs, probe[None]))
    if not _is_probability(_main_map(outputs, name)):
        return "birefnet"
    if not (side := max(_input_size(session, 0))):
        raise ModelError(
            f"{name}: its layout cannot be told; set the parameter layout to u2net or isnet"
        )
    return "u2net" if side <= 512 else "isnet"


def _input_size(session: Session, side: int) -> Size:
    (picture,) = session.inputs.values()
    return picture.shape[3] or side, picture.shape[2] or side


def _main_map(outputs: Tensors, name: str) -> Floats:
    """The first of the finest one-channel outputs."""
    maps = [out for out in outputs.values() if out.ndim == 4 and out.shape[1] == 1]
    if not maps:
        raise ModelError(f"{name}: not a usable model: no output is a map (N, 1, H, W)")
    found = max(maps, key=np.size)[0, 0].astype(np.float32)
    if not np.isfinite(found).all():
        raise ModelError(f"{name}: not a usable model: its map is not finite")
    return found


def _is_probability(values: Floats) -> bool:
    return bool(-1e-3 <= values.min() <= values.max() <= 1 + 1e-3)
