"""``guided-large``: DINOv2 chooses the subject, and the small network and SAM 2.1 draw it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from pydantic import InstanceOf

from popout._types import Floats, Map, Pixels, Size
from popout.detectors import sam_picker
from popout.detectors.base import Look
from popout.detectors.guided import Guided, unit_features
from popout.detectors.network import Tensors, planes
from popout.detectors.picking import Picker
from popout.detectors.ranked_prior import RankedPrior, logit, sigmoid
from popout.detectors.sam import Seen
from popout.image.resample import resize, size_of
from popout.image.shapes import grown, joined_to, overlap
from popout.inference import DINOV2_BASE, SAM2_TINY, Backbone, Model, Session

# These were tuned on the validation part of DUTS-TR, and on mattes.
_HEAD, _SMALL = 0.8, 0.6
"""What the logits of DINOv2's head and of the small network count for."""
_FIRST_LOOK = 0.5
"""What its own map's logits count for in a close-up, beyond what those of ``guided`` do."""
_SAM_SIDE = 768
_SAM, _SAM_SUREST = 3.0, 4.0
"""What SAM's logits count for, and the most that they are taken to be."""
_AGREEMENT = 0.8, 0.9
"""SAM's say grows from nothing to half between these overlaps with the map."""


def _shipped(name: str, backbone: Backbone) -> Model:
    return Model.shipped("popout.detectors", f"models/{name}.onnx", backbone)


class GuidedLarge(RankedPrior):
    """A head on frozen DINOv2-B features, joined with the small network and refined by ranking."""

    model: InstanceOf[Model] = _shipped("large", DINOV2_BASE)
    encoder: InstanceOf[Model] = _shipped("sam-encoder", SAM2_TINY)
    decoder: InstanceOf[Model] = _shipped("sam-decoder", SAM2_TINY)

    @property
    def memory(self) -> int:
        return 1_800_000_000

    @property
    def session(self) -> Session:
        return self.model.session(self.device, self.threads)

    @property
    def _small(self) -> Guided:
        return Guided(device=self.device, threads=self.threads)

    def prepare(self, rgb: Pixels) -> Tensors:
        side = int(self.session.metadata["side"])
        return {"image": planes(rgb, (side, side)), "small": self._small.prepare(rgb)["image"]}

    def infer(self, batch: Sequence[Tensors]) -> list[Tensors]:
        def joined(inputs: Tensors) -> Tensors:
            head, small = self.session.run(inputs), self._small.both_ways(inputs["small"])["logits"]
            chosen = head["logits"][0, 0]
            size = max(size_of(chosen), size_of(small))
            logits = _HEAD * cv2.resize(chosen, size) + _SMALL * cv2.resize(small, size)
            return head | {"logits": logits[None, None]}

        return [joined(inputs) for inputs in batch]

    def read_outputs(self, outputs: Tensors) -> tuple[Floats, Floats]:
        return outputs["logits"][0, 0], unit_features(outputs["features"][0])

    def picker(self, photo: Callable[[int], Pixels], size: Size) -> Picker:
        encoder = self.encoder.session(self.device, self.threads)
        seen = Seen.of(photo(sam_picker.SIDE**2), encoder, sam_picker.SIDE)
        guide = self._small.picker(photo, size)
        return sam_picker.SamPicker(seen, self.decoder, guide, size, self.device, self.threads)

    def look_closer(self, rgb: Pixels, saliency: Map) -> Look:
        """Let SAM redraw the outline, as far as it agrees on what the subject is."""
        look = self._small.look_closer(rgb, saliency)
        first = logit(resize(saliency, size_of(look.map)).clip(1e-4, 1 - 1e-4))
        drawn = logit(look.map.clip(1e-6, 1 - 1e-6)) + _FIRST_LOOK * first
        encoder, decoder = (
            m.session(self.device, self.threads) for m in (self.encoder, self.decoder)
        )
        second = cv2.resize(
            Seen.of(rgb, encoder, _SAM_SIDE).outline(decoder, drawn), size_of(drawn)
        )
        say = float(np.interp(overlap(drawn > 0, second > 0), _AGREEMENT, (0, 0.5)))
        logits = (1 - say) * drawn + say * _SAM * second.clip(-_SAM_SUREST, _SAM_SUREST)
        outside = joined_to(logits <= 0, look.solid < 1)  # SAM takes plain print for a hole.
        logits = np.where(
            (look.solid == 1) & ~grown(outside, 3), np.maximum(logits, _SAM_SUREST), logits
        )
        return Look(sigmoid(logits), look.solid * (logits > 0))
