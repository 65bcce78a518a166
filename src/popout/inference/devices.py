"""ONNX Runtime, and which of its execution providers stands behind each device's name."""

from __future__ import annotations

import os
from types import ModuleType

from popout.errors import MissingExtraError, OptionError

DEVICES = {
    "cpu": ("CPUExecutionProvider", "onnxruntime"),
    "cuda": ("CUDAExecutionProvider", "onnxruntime-gpu"),
    "coreml": ("CoreMLExecutionProvider", "onnxruntime for macOS"),
    "directml": ("DmlExecutionProvider", "onnxruntime-directml"),
    "openvino": ("OpenVINOExecutionProvider", "onnxruntime-openvino"),
}
"""Each device's provider, and the package that has it."""


def runtime() -> ModuleType:
    """Import ONNX Runtime, with its telemetry off."""
    # Recent releases store a device's ID and report usage, unless this is set before the import.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def provider(device: str) -> str:
    """Return the name of ``device``'s provider, or say which package would bring it."""
    if device not in DEVICES:
        raise OptionError(f"device: expected one of {', '.join(DEVICES)}, got {device!r}")
    name, package = DEVICES[device]
    if name not in runtime().get_available_providers():
        raise MissingExtraError(
            f"device: {device} is not installed; it needs {package} in place of this onnxruntime"
        )
    return name
