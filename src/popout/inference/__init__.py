"""Loading and running ONNX models. Nothing here knows what a model is for."""

from popout.inference.devices import DEVICES, provider
from popout.inference.model import Model
from popout.inference.session import Session, Tensor

__all__ = ["DEVICES", "Model", "Session", "Tensor", "provider"]
