"""``mil`` and its three siblings, and trained models from files."""

from __future__ import annotations

import functools
from pathlib import Path

from popout.detectors.mil.file import load, save
from popout.detectors.mil.method import MultipleInstance

__all__ = ["MultipleInstance", "apr", "bag_svm", "em_dd", "inst_svm", "load", "save", "shipped"]

SHIPPED = Path(__file__).parent.parent / "models"


def shipped(learner: str) -> MultipleInstance:
    """Return the model that comes with Popout for a learner."""
    return load(SHIPPED / f"{learner}.model")


em_dd = functools.partial(shipped, "emdd")
apr = functools.partial(shipped, "apr")
bag_svm = functools.partial(shipped, "bag-svm")
inst_svm = functools.partial(shipped, "inst-svm")
