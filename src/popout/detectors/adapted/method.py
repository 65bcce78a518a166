"""The detector that ``popout train`` makes from a network method."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
from pydantic import InstanceOf

from popout._options import flag, option
from popout._types import Map, Pixels
from popout.detectors.adapted.cues import Frozen, cues
from popout.detectors.adapted.head import Head
from popout.detectors.base import Detection, Look
from popout.detectors.network import Tensors
from popout.detectors.ranked_prior import RankedPrior, sigmoid
from popout.image.resample import size_of
from popout.inference import Backbone

_LARGE_WORKER = 1_200_000_000


class Adapted(RankedPrior):
    """Frozen networks under a head that was fitted to a user's photos.

    Nothing that assumes ordinary saliency may follow the head: no second look by the base
    network, and no rule that whatever is on a plain backdrop is wanted.
    """

    networks: tuple[InstanceOf[Frozen], ...]
    head: InstanceOf[Head]
    ranking: bool = option(flag, "refine the head's map", default=False)

    @property
    def backbones(self) -> tuple[Backbone, ...]:
        return tuple(each.model.backbone for each in self.networks if each.model.backbone)

    @property
    def memory(self) -> int:
        return _LARGE_WORKER * len(self.backbones)

    def prepare(self, rgb: Pixels) -> Tensors:
        return {"photo": rgb[None]}

    def infer(self, batch: Sequence[Tensors]) -> list[Tensors]:
        def logits(rgb: Pixels) -> Tensors:
            outputs = [network.run(rgb, self.device, self.threads) for network in self.networks]
            return {"logits": self.head.logits(cues(rgb, outputs))[None]}

        return [logits(item["photo"][0]) for item in batch]

    def look_closer(self, rgb: Pixels, saliency: Map) -> Look:
        return Look.firm(saliency)

    def finish(self, rgb: Pixels, outputs: Tensors, prior: Map | None = None) -> Detection:
        logits = cv2.resize(outputs["logits"][0], size_of(rgb))
        if prior is not None:
            logits = logits + 4 * prior
        if self.ranking:
            return self._rank(rgb, logits, None)
        return Detection(sigmoid(logits), probability=True)
