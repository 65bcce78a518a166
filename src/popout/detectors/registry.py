"""From what a user calls a method to a configured :class:`Detector`."""

from __future__ import annotations

import functools
import os
import pkgutil
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from popout._types import Array, Pixels
from popout.detectors.base import Detection, Detector
from popout.errors import OptionError, PopoutError, cause

if TYPE_CHECKING:
    from popout.runner import Needs

Method: TypeAlias = str | os.PathLike[str] | Detector | Callable[[Pixels], Array]

DEFAULT = "guided"

_BUILT_IN = {
    "guided": "guided:Guided",
    "guided-large": "large:GuidedLarge",
    "network": "guided:Network",
    "quick": "guided:Quick",
    "ranking": "ranking:Ranking",
    "mr": "ranking:SingleScale",
    "mil": "mil:em_dd",
    "mil-apr": "mil:apr",
    "mil-bag-svm": "mil:bag_svm",
    "mil-inst-svm": "mil:inst_svm",
    "ft": "baselines.ft:FrequencyTuned",
    "lc": "baselines.lc:LuminanceContrast",
    "hc": "baselines.hc:HistogramContrast",
    "rc": "baselines.rc:RegionContrast",
    "sr": "baselines.sr:SpectralResidual",
    "itti": "baselines.itti:Itti",
    "gbvs": "baselines.gbvs:GraphBased",
}
_registered: dict[str, Detector] = {}


def methods() -> list[str]:
    """Return the name of every method, the registered ones last."""
    return [*_BUILT_IN, *_registered]


def usable_methods() -> list[str]:
    """Return the methods that would run without a download."""
    from popout.inference import locate

    return [name for name in methods() if all(map(locate, detector(name).backbones))]


def needs(*detectors: Detector) -> Needs:
    """What workers need to run all of ``detectors``: memory, and their backbones fetched."""
    from popout.inference import fetch
    from popout.runner import Needs

    backbones = list(dict.fromkeys(b for method in detectors for b in method.backbones))
    prepare = (lambda: [fetch(backbone) for backbone in backbones]) if backbones else None
    return Needs(sum(method.memory for method in detectors), prepare)


def register(name: str, method: Method) -> None:
    """Make ``method`` known as ``name`` in this process.

    A plain function takes uint8 RGB (H, W, 3) and returns a 2-D array of any size and range.
    """
    if name in _BUILT_IN:
        raise OptionError(f"name: {name} is a built-in method")
    _registered[name] = detector(method)


def detector(method: Method = DEFAULT, /, **parameters: Any) -> Detector:
    """Return a method with some of its parameters changed, to pass as ``method=``.

    ``method`` is a name, the path of a trained model, a function or ``"module:function"``.
    """
    found = _find(method)
    return found.replace(**parameters) if parameters else found


def _find(method: Any) -> Detector:
    if isinstance(method, Detector):
        return method
    if isinstance(method, type) and issubclass(method, Detector):
        return method()
    if callable(method):
        return _Function(function=method)
    if not isinstance(method, str | os.PathLike):
        raise OptionError(f"method: expected a name, a model or a detector, got {method!r}")
    if method in _BUILT_IN:
        return _built_in(_BUILT_IN[str(method)])
    if method in _registered:
        return _registered[str(method)]
    path = Path(method)
    if path.suffix.lower() in (".onnx", ".model") or os.path.isfile(path):  # noqa: PTH113
        return _load(path)
    if re.fullmatch(r"[\w.]+:[\w.]+", str(method)):
        try:
            return _find(pkgutil.resolve_name(str(method)))
        except (ImportError, AttributeError) as error:
            raise OptionError(f"method: {method}: {cause(error)}") from error
    raise OptionError(
        f"method: expected a model file or one of {', '.join(methods())}, got {method!r}"
    )


def _load(path: Path) -> Detector:
    """An adapted or a MIL model, one of our networks, or another project's."""
    from popout.detectors import adapted

    if adapted.is_adapted(path):
        return adapted.load(path)
    if path.suffix.lower() != ".onnx":
        from popout.detectors import mil

        return mil.load(path)
    from popout.detectors import guided, imported
    from popout.inference import Model

    model = Model.read(path)
    return (guided if guided.FORMAT_KEY in model.session().metadata else imported).load(model)


@functools.cache
def _built_in(where: str) -> Detector:
    return pkgutil.resolve_name(f"popout.detectors.{where}")()


class _Function(Detector):
    function: Callable[[Pixels], Array]

    def detect(self, rgb: Pixels) -> Detection:
        from popout.image.resample import resize, size_of, stretch

        found = np.asarray(self.function(rgb.copy()), np.float32)
        if found.ndim != 2 or not found.size or not np.isfinite(found).all():
            raise PopoutError(f"a detector must return a finite 2-D array, got shape {found.shape}")
        return Detection(stretch(resize(found, size_of(rgb))))
