"""``guided``, ``network`` and ``quick``: Popout's own small network as the prior.

Format version 1 of its file: the input ``image`` is float32 RGB in 0..255, (1, 3, H, W), with sides
that are multiples of 32. The outputs are ``logits`` (1, 1, h, w) and ``features`` (1, C, h', w'),
and perhaps ``solid``, like ``logits`` for what is opaque all round. The metadata holds
``popout_format`` and ``side``, the size that it was trained at.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

import cv2
import numpy as np
from pydantic import InstanceOf

from popout._cores import map_threads, together
from popout._options import flag, number, option
from popout._types import Floats, Map, Pixels, Size
from popout.detectors import chooser
from popout.detectors.base import WORKING_AREA, Detection, Look
from popout.detectors.network import Tensors, planes
from popout.detectors.picking import Picker
from popout.detectors.ranked_prior import RankedPrior, logit, sigmoid
from popout.detectors.solidity import box_insides, solid_parts
from popout.errors import ModelError, cause
from popout.image.frames import border_colour, has_plain_border
from popout.image.resample import fit_area, resize, size_of
from popout.inference import Model, Session

FORMAT_KEY, FORMAT_VERSION = "popout_format", 1
SHIPPED = Path(__file__).parent / "models" / "guided.onnx"
_SQUASH = 1.6
"""How far from square a photo may be and still be squashed to a square, as in training."""
_DOUBTFUL = 0.05
"""The doubt from which a map is worth the time that DINOv2-S takes."""
_OWN, _OTHER = 0.5, 0.8
"""What the network's logits and DINOv2-S's then count for."""
_FIRST_LOOK, _SECOND_LOOK = 0.3, 0.95
"""What the logits of the whole photo and of a close-up of its subject count for in a matte."""
_CLOSER = 4 / 3
"""The network's input size for a close-up, against its usual."""
_SAME_SUBJECT = 0.7
"""The share of the subject that a close-up must find again, to count at all."""
_UNLIKE = 25
"""Levels from the backdrop's colour at which a pixel is no hole."""
_SCALE = number(0.1, 2)
_SECOND_OPINION = "ask DINOv2-S too when the shipped network is in doubt"


class Guided(RankedPrior):
    """The network's prior, refined by manifold ranking on fine superpixels."""

    uses_blas: ClassVar[bool] = False

    model: InstanceOf[Model] | None = None
    """None is the shipped one, wherever a worker has it installed."""
    scale: float = option(_SCALE, "the network's input size, against its usual", default=1.0)
    second_opinion: bool = option(flag, _SECOND_OPINION, default=True)

    @property
    def session(self) -> Session:
        return (self.model or Model.at(SHIPPED)).session(self.device, self.threads)

    def prepare(self, rgb: Pixels) -> Tensors:
        return {"image": self._input(rgb, 1)}

    def _input(self, rgb: Pixels, scale: float) -> Floats:
        side = scale * self.scale * int(self.session.metadata["side"])
        return planes(rgb, _input_size(size_of(rgb), side))

    def read_outputs(self, outputs: Tensors) -> tuple[Floats, Floats]:
        return outputs["logits"][0, 0], unit_features(outputs["features"][0])

    def finish(self, rgb: Pixels, outputs: Tensors, prior: Map | None = None) -> Detection:
        own = outputs["logits"][0, 0]
        if self._may_ask(rgb) and own.max() > 0 and chooser.doubt(own) > _DOUBTFUL:
            outputs = outputs | {"logits": _joined(own, self._opinion(rgb))[None, None]}
        return super().finish(rgb, outputs, prior)

    def _may_ask(self, rgb: Pixels) -> bool:
        """DINOv2-S never overrules a user's own network."""
        return self.second_opinion and self.model is None and chooser.suits(rgb)

    def picker(self, photo: Callable[[int], Pixels], size: Size) -> Picker:
        from popout.detectors.network_picker import AREA, NetworkPicker

        return NetworkPicker(photo(AREA), size, self.device, self.threads)

    def both_ways(self, image: Floats) -> dict[str, Floats]:
        """The mean ``logits``, and any ``solid``, of a prepared picture and its mirror image."""
        plain, mirrored = map_threads(self._maps, [image, image[..., ::-1]])
        return {name: (plain[name] + mirrored[name][:, ::-1]) / 2 for name in plain}

    def _with_opinion(self, image: Floats, rgb: Pixels) -> dict[str, Floats]:
        """Like :meth:`both_ways`, with DINOv2-S in the place of the mirror image."""
        other, found = together(lambda: self._opinion(rgb), lambda: self._maps(image))
        return found | {"logits": _joined(found["logits"], other)}

    def _opinion(self, rgb: Pixels) -> Floats:
        return chooser.opinion(rgb, self.device, self.threads)

    def _maps(self, image: Floats) -> dict[str, Floats]:
        names = [name for name in ("logits", "solid") if name in self.session.outputs]
        return {name: out[0, 0] for name, out in self.session.run({"image": image}, names).items()}

    def look_closer(self, rgb: Pixels, saliency: Map) -> Look:
        width, height = size = fit_area(size_of(rgb), WORKING_AREA)
        first, view = logit(resize(saliency, size).clip(1e-5, 1 - 1e-5)), resize(rgb, size)
        plain = has_plain_border(view)
        if plain:  # With even margins, a box would pass for a framed photo.
            view = cv2.copyMakeBorder(view, 0, height // 4, 0, width // 4, cv2.BORDER_REPLICATE)
        image, asks = self._input(view, _CLOSER), self._may_ask(view) and not plain
        found = self._with_opinion(image, view) if asks else self.both_ways(image)
        found = {name: cv2.resize(v, size_of(view))[:height, :width] for name, v in found.items()}
        second, subject = found["logits"], first > 0
        backdrop = border_colour(view)[0]
        unlike = cv2.inRange(view[:height, :width], backdrop - _UNLIKE, backdrop + _UNLIKE) == 0
        # A close-up can lack the context that made it a subject, as the picture on a box does.
        if np.sum(subject & (second > 0)) < _SAME_SUBJECT * subject.sum():
            return Look(sigmoid(first), solid_parts(first, unlike.astype(np.float32)))
        logits = _FIRST_LOOK * first + _SECOND_LOOK * second
        if "solid" not in found:
            return Look.of(sigmoid(logits))
        solid = solid_parts(logits, found["solid"])
        if plain:  # The whole photo shows best that a thing is a box.
            boxes = box_insides(first, unlike)
            np.maximum(logits, first, out=logits, where=cv2.dilate(boxes, np.ones((13, 13))) > 0)
            solid = np.maximum(solid, boxes)
        return Look(sigmoid(logits), solid)


class Network(Guided):
    """The network's prior alone, without ranking."""

    ranking: bool = option(flag, "refine the network's map", default=False)


class Quick(Network):
    """The network at half size on a smaller working copy: roughly where the subject is."""

    scale: float = option(_SCALE, "the network's input size, against its usual", default=0.55)
    second_opinion: bool = option(flag, _SECOND_OPINION, default=False)

    @property
    def working_area(self) -> int:
        return WORKING_AREA // 3


def _joined(own: Floats, other: Floats) -> Floats:
    return _OWN * own + _OTHER * cv2.resize(other, size_of(own))


def unit_features(features: Floats) -> Floats:
    """A network's (C, h, w) features, scaled to length one."""
    return features / np.linalg.norm(features, axis=0).clip(min=1e-6)


def _input_size(size: Size, side: float) -> Size:
    """A square, or for a panorama a longer shape with up to twice the pixels."""
    stretch = min(max(1.0, max(size) / min(size) / _SQUASH), 12)
    short = side * math.sqrt(min(stretch, 2) / stretch)
    long, short = (32 * max(1, round(length / 32)) for length in (short * stretch, short))
    return (long, short) if size[0] > size[1] else (short, long)


def load(model: Model) -> Guided:
    """Return ``guided`` with a network that the recipe trained on other data, once it has run."""
    method, version = Guided(model=model), model.session().metadata[FORMAT_KEY]
    if version != str(FORMAT_VERSION):
        raise ModelError(f"{model.name}: its format version {version} needs a newer Popout")
    try:
        method.read_outputs(*method.infer([method.prepare(np.zeros((32, 32, 3), np.uint8))]))
    except ModelError:
        raise
    except (LookupError, ValueError) as error:
        raise ModelError(f"{model.name}: not a usable model: {cause(error)}") from error
    return method
