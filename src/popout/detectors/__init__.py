"""The methods, by name. Each is imported only when it is first used."""

from popout.detectors.base import Detection, Detector
from popout.detectors.registry import DEFAULT, Method, detector, methods, register

__all__ = ["DEFAULT", "Detection", "Detector", "Method", "detector", "methods", "register"]
