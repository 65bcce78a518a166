"""The network behind ``guided``, as an ONNX file run by ONNX Runtime.

Format version 1: the input ``image`` is float32 RGB in 0..255, (1, 3, H, W), with sides that are
multiples of 32. The outputs are ``logits`` (1, 1, h, w) and ``features`` (1, C, h', w'). The
metadata holds ``popout_format`` and ``side``, the size that the network was trained at.
"""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import math
import os
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from popout._types import Array, Pixels, Size
from popout.errors import ModelError, cause
from popout.image.resample import resize, size_of

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "models" / "guided.onnx"
_SQUASH = 1.6
"""How far from square a photo may be and still be squashed to a square, as in training."""


@dataclasses.dataclass(frozen=True)
class OnnxModel:
    """A user's model, held by content so that workers need no file; by default the shipped one."""

    data: bytes = dataclasses.field(default=b"", repr=False, compare=False)
    digest: str = "shipped"

    @classmethod
    def read(cls, path: Path) -> OnnxModel:
        """Load and check a file."""
        try:
            data = path.read_bytes()
            if not data:
                raise ModelError("the file is empty")
            model = cls(data, hashlib.sha256(data).hexdigest())
            model.run(np.zeros((32, 32, 3), np.uint8))
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ModelError(f"{path}: not a usable model: {cause(error)[:300]}") from error
        return model

    def run(self, rgb: Pixels, scale: float = 1.0, threads: int = 1) -> tuple[Array, Array]:
        """Return coarse logits (h, w), and features (C, h', w') of unit length."""
        # A forked child inherits no threads, so it needs its own session if there are any.
        session, side = _session(self, threads, os.getpid() if threads > 1 else 0)
        planes = cv2.split(resize(rgb, _input_size(size_of(rgb), scale * side)))
        image = np.array([planes], np.float32)
        logits, features = session.run(["logits", "features"], {"image": image})
        return logits[0, 0], features[0] / np.maximum(np.linalg.norm(features[0], axis=0), 1e-6)


def _input_size(size: Size, side: float) -> Size:
    """A square, or for a panorama a longer shape with up to twice the pixels."""
    stretch = min(max(1.0, max(size) / min(size) / _SQUASH), 12)
    short = side * math.sqrt(min(stretch, 2) / stretch)
    long, short = (32 * max(1, round(length / 32)) for length in (short * stretch, short))
    return (long, short) if size[0] > size[1] else (short, long)


@functools.lru_cache(maxsize=8)
def _session(model: OnnxModel, threads: int, process: int) -> tuple[Any, int]:
    # Recent releases store a device's ID and report usage, unless this is set before the import.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    data = model.data or SHIPPED.read_bytes()
    session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
    metadata = session.get_modelmeta().custom_metadata_map
    if "popout_format" not in metadata:
        raise ModelError("it was not made by Popout's network recipe")
    if int(metadata["popout_format"]) > FORMAT_VERSION:
        raise ModelError(f"its format version {metadata['popout_format']} needs a newer Popout")
    return session, int(metadata["side"])
