"""The methods, by name, and what a new one is made of. Each is imported when it is first used."""

from popout._options import choice, flag, number, option
from popout.detectors.base import Detection, Detector
from popout.detectors.registry import (
    DEFAULT,
    Method,
    detector,
    methods,
    needs,
    register,
    usable_methods,
)

__all__ = [
    "DEFAULT",
    "Detection",
    "Detector",
    "Method",
    "choice",
    "detector",
    "flag",
    "methods",
    "needs",
    "number",
    "option",
    "register",
    "usable_methods",
]
