"""The options as plain data, from which a form can be built. The page is one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from popout.actions import ACTIONS
from popout.analysis import HINT_KINDS, AnalysisOptions
from popout.analysis.options import DOUBT
from popout.image import formats
from popout.web.parameters import ENDPOINTS, parameters


def describe(methods: Iterable[str]) -> dict[str, Any]:
    """The options that find the subject, each action's own, and those of a picture's file."""
    shared = [*AnalysisOptions.names(), "set"]
    usual = {kind: extension for extension, kind in reversed(formats.WRITABLE.items())}
    format, quality = _described("mask", ["format", "quality"])
    format |= {"form": "|".join(reversed(usual.values())), "help": "the result's format"}
    return {
        "methods": list(methods),
        "hints": HINT_KINDS,
        "doubt": DOUBT,
        "finding": _described("mask", shared),
        "actions": {
            name: {"summary": summary, "options": _described(name, ACTIONS[name].names())}
            for name, summary in ENDPOINTS.items()
        },
        "file": [format, quality],
    }


def _described(action: str, names: list[str]) -> list[dict[str, Any]]:
    offered = parameters(action)
    return [offered[name]._asdict() for name in names if name in offered]
