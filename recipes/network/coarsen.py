"""Rounding a network's 8-bit weights to fewer levels, so that its file zips smaller."""

from __future__ import annotations

import numpy as np
import onnx
from onnx import numpy_helper

_STEP = 0.22
"""In a layer of 100,000 weights, against their root mean square. The picker loses no IoU by it."""


def coarsened(file: bytes) -> bytes:
    """Take a file that ``export.packed`` wrote. Larger layers get larger steps: they save most."""
    model = onnx.load_from_string(file)
    stored = {weight.name: weight for weight in model.graph.initializer}
    for name in [name for name in stored if name.endswith(".levels")]:
        tensors = stored[name], stored[name.removesuffix(".levels") + ".step"]
        levels, step = (numpy_helper.to_array(tensor).astype(np.float32) for tensor in tensors)
        within = tuple(axis for axis, length in enumerate(step.shape) if length == 1)
        spread = np.sqrt(np.square(levels).mean(within, keepdims=True) * levels.size / 1e5)
        factor = np.maximum(1, _STEP * spread)
        values = np.rint(levels / factor).astype(np.int8), step * factor
        for tensor, value in zip(tensors, values, strict=True):
            tensor.CopyFrom(numpy_helper.from_array(value, tensor.name))
    return model.SerializeToString()
