"""Curves and bars, drawn with Matplotlib (the extra ``report``)."""

from __future__ import annotations

import io
import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from popout.errors import printable, require
from popout.scoring.measures.catalogue import MEASURES
from popout.scoring.results import Results

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, which colour-blind readers can tell apart."""


def panels(columns: int = 1, rows: int = 1, size: tuple[float, float] = (4.6, 3.8)) -> list[Any]:
    """New axes, each ``size`` inches, on one figure that no window or global state knows of."""
    inches = size[0] * columns, size[1] * rows
    figure = require("matplotlib.figure", "report").Figure(inches, layout="constrained")
    found = list(figure.subplots(rows, columns, squeeze=False).ravel())
    for axes in found:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.set_axisbelow(True)
    return found


def encode(axes: Any, format: str = "svg", dpi: int = 100) -> bytes:
    """The whole figure that ``axes`` is on, as a file's bytes that are the same on every run."""
    file, settings = io.BytesIO(), {"svg.fonttype": "none", "svg.hashsalt": "popout"}
    with require("matplotlib", "report").rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser's fonts draw an SVG's text.
        metadata = {"Date": None} if format == "svg" else None
        axes.figure.savefig(file, format=format, dpi=dpi, metadata=metadata)
    return file.getvalue()


def precision_recall(axes: Any, results: Results, labels: Sequence[str] = ()) -> None:
    """Draw mean precision against mean recall, for ``labels`` or for every method."""
    _curves(axes, results, labels, "recall", "precision", "lower left")
    axes.set(xlabel="Recall", ylabel="Precision")


def roc(axes: Any, results: Results, labels: Sequence[str] = ()) -> None:
    """Draw the mean ROC curves."""
    _curves(axes, results, labels, "fpr", "tpr", "lower right")
    axes.set(xlabel="False positive rate", ylabel="True positive rate")


def bars(axes: Any, results: Results, measures: Sequence[str]) -> None:
    """Draw a group of bars for each method, with the 95% intervals."""
    methods, places = results.methods.values(), np.arange(len(results.methods))
    step = 0.8 / len(measures)
    for number, (name, (_, colour)) in enumerate(zip(measures, _styles(), strict=False)):
        at = places + (number + 0.5) * step - 0.4
        heights = [method.summary[name] for method in methods]
        axes.bar(at, heights, step, color=colour, label=MEASURES[name].title)
        axes.vlines(at, *np.transpose([m.intervals[name] for m in methods]), color="black", lw=1)
    slant = {"rotation": 30, "ha": "right"} if len("".join(results.methods)) > 30 else {}
    axes.set_xticks(places, map(_caption, results.methods), parse_math=False, **slant)
    axes.grid(False, axis="x")
    axes.legend(ncols=len(measures), frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1))


def _curves(axes: Any, results: Results, labels: Sequence[str], x: str, y: str, at: str) -> None:
    labels, lines = labels or list(results.methods), []
    for label, (dashes, colour) in zip(labels, _styles(), strict=False):
        curves = results.methods[label].curves
        end = [0] * (x == "fpr")  # An ROC curve is closed at the origin.
        lines += axes.plot(curves[x] + end, curves[y] + end, dashes, color=colour, lw=1.5)
    axes.set(xlim=(0, 1), ylim=(0, 1.005))
    legend = axes.legend(lines, ["x"] * len(lines), loc=at, fontsize=8, ncols=1 + len(lines) // 9)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=_caption(label), parse_math=False)


def _styles() -> Iterator[tuple[str, str]]:
    return itertools.cycle(itertools.product(("-", "--", ":"), _COLOURS))


def _caption(label: str) -> str:
    return printable(label if len(label) <= 32 else f"…{label[-31:]}")
