"""Fetching, loading and running ONNX models. Nothing here knows what a model is for."""

from popout.inference.catalogue import BACKBONES, DINOV2_BASE, SAM2_TINY, Backbone
from popout.inference.devices import DEVICES, provider
from popout.inference.model import Model
from popout.inference.session import Session, Tensor
from popout.inference.weights import fetch, locate, no_downloads

__all__ = [
    "BACKBONES",
    "DEVICES",
    "DINOV2_BASE",
    "SAM2_TINY",
    "Backbone",
    "Model",
    "Session",
    "Tensor",
    "fetch",
    "locate",
    "no_downloads",
    "provider",
]
