"""What the detectors that run an ONNX model share: prepare, infer, finish."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self, TypeAlias

import cv2
import numpy as np

from popout._options import Kind, choice, number, option
from popout._types import Array, Floats, Map, Pixels, Size
from popout.detectors.base import Detection, Detector
from popout.image.resample import resize
from popout.inference import DEVICES, Session

Tensors: TypeAlias = dict[str, Array]
"""One picture's inputs or outputs by name, each with a batch axis of length one."""

DEVICE = Kind.of(choice(*DEVICES), remote_text=None)
_THREADS = Kind.of(number(1, 256, whole=True), remote_text=None)


def planes(rgb: Pixels, size: Size) -> Floats:
    """``rgb`` at ``size`` as networks take it: float32 (1, 3, H, W) in 0..255."""
    return np.array([cv2.split(resize(rgb, size))], np.float32)


class NetworkDetector(Detector):
    """A detector in three steps, so that several pictures can share one run of its model."""

    device: str = option(DEVICE, "where the network runs", default="cpu")
    threads: int = option(_THREADS, "ONNX Runtime's threads", default=1)

    @property
    def session(self) -> Session:
        """The model, loaded on ``device``."""
        raise NotImplementedError

    def prepare(self, rgb: Pixels) -> Tensors:
        """The model's inputs for a working copy."""
        raise NotImplementedError

    def infer(self, batch: Sequence[Tensors]) -> list[Tensors]:
        """The model's outputs for each of some prepared pictures of one shape."""
        inputs = batch[0]
        if len(batch) > 1:
            inputs = {name: np.concatenate([item[name] for item in batch]) for name in inputs}
        outputs = self.session.run(inputs)
        return [{name: out[k : k + 1] for name, out in outputs.items()} for k in range(len(batch))]

    def finish(self, rgb: Pixels, outputs: Tensors, prior: Map | None = None) -> Detection:
        """The detection, from the model's outputs and any outside knowledge."""
        raise NotImplementedError

    def detect(self, rgb: Pixels) -> Detection:
        return self.finish(rgb, self.infer([self.prepare(rgb)])[0])

    def detect_with(self, rgb: Pixels, prior: Map) -> Detection:
        return self.finish(rgb, self.infer([self.prepare(rgb)])[0], prior)

    def on_device(self, device: str) -> Self:
        return self.replace(device=device)
