"""Running every method and action once, so that all kernels are compiled and cached."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np

from popout.actions import ACTIONS
from popout.analysis import analyse
from popout.detectors import Method, detector, methods
from popout.inference import no_downloads


@no_downloads()
def warm(chosen: Iterable[Method] | None = None) -> None:
    """Compile what the ``chosen`` methods and every action need. It never downloads.

    By default that is all methods without a backbone; the others have no kernels of their own.
    """
    if chosen is None:
        chosen = [name for name in methods() if not detector(name).backbones]
    photo = np.random.default_rng(0).integers(60, 90, (96, 128, 3), np.uint8)
    cv2.circle(photo, (64, 48), 24, (220, 40, 30), cv2.FILLED)
    for method in chosen:
        analysis = analyse(photo, method=method, include=[(64, 48), (40, 24, 88, 72)])
        _ = analysis.regions
    for kind in ACTIONS.values():
        options: dict[str, Any] = {o.name: (120, 96) for o in kind.options() if o.name == "size"}
        kind(**options).results(analysis)
