"""One HTML file with the tables, the plots, and each method's worst photos beside their maps."""

from __future__ import annotations

import base64
import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from popout._files import write_atomically
from popout._types import Pixels
from popout.datasets import Location
from popout.errors import printable, require
from popout.evaluation import plots, tables
from popout.evaluation.markup import Best
from popout.image.resample import fit_area, resize_finely, size_of
from popout.image.write import Picture
from popout.scoring.measures.catalogue import MEASURES
from popout.scoring.results import Results, as_list

if TYPE_CHECKING:
    from jinja2 import Template

_EXAMPLES, _THUMBNAIL = 5, 200 * 150
_RANKED_BY = ("soft_iou", "weighted_f", "nss", "cc")


class _Figure(NamedTuple):
    source: str
    caption: str
    score: float | None = None


class _Gallery(NamedTuple):
    """The photos on which one method did worst or best, each with every method's map."""

    which: str
    method: str
    measure: str
    photos: dict[str, list[_Figure]]


def save_report(
    results: Results | Sequence[Results], path: Location, measures: Sequence[str] | None = None
) -> None:
    """Write a page that needs no other file. Results loaded from JSON give one without photos."""
    write_atomically(path, report_page(results, measures).encode())


def report_page(results: Results | Sequence[Results], measures: Sequence[str] | None = None) -> str:
    """The report's HTML."""
    every = as_list(results)
    names = tables.shown(every, measures)
    return _template().render(
        datasets=every,
        measures=[MEASURES[name] for name in names],
        labels=tables.label_columns(every),
        summary=tables.stacked(every, lambda one: tables.summary_rows(one, names, margins=True)),
        leads=tables.stacked(every, lambda one: tables.lead_rows(one, names, ranges=True)),
        heading=tables.heading,
        plots=_plots,
        galleries=_galleries,
    )


@functools.cache
def _template() -> Template:
    jinja2 = require("jinja2", "report")
    from markupsafe import Markup

    def spelled_out(value: object) -> object:
        return value if isinstance(value, Markup) else printable(str(value))

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("popout.evaluation", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=spelled_out,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["best"] = lambda cell: isinstance(cell, Best)
    return environment.get_template("report.html")


def _data_url(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _plots(results: Results) -> Iterator[_Figure]:
    if results.kind == "fixations":
        groups = [[name] for name in tables.shown(results, None)]
    else:
        groups = [["adaptive_precision", "adaptive_recall", "adaptive_f"]]
        for draw, title in ((plots.precision_recall, "Precision–recall"), (plots.roc, "ROC")):
            (axes,) = plots.panels(size=(4.2, 3.8))
            draw(axes, results)
            yield _Figure(_data_url(plots.encode(axes), "svg+xml"), f"{title} curves")
    for group in groups:
        (axes,) = plots.panels(size=(max(4.2, 0.22 * len(group) * len(results.methods)), 3.8))
        plots.bars(axes, results, group)
        titles = ", ".join(MEASURES[name].title for name in group)
        yield _Figure(_data_url(plots.encode(axes), "svg+xml"), f"Bars of {titles}")


def _galleries(results: Results) -> Iterator[_Gallery]:
    """Every method's worst photos, then the first method's best."""
    if (pictures := results.pictures) is None:
        return
    first, methods = next(iter(results.methods)), results.methods
    key = next(name for name in _RANKED_BY if name in methods[first].scores)

    @functools.cache  # Methods often fail on the same photo.
    def figures(at: int) -> list[_Figure]:
        shown = pictures(results.photos[at])
        scores: list[float | None] = [None] * (len(shown) - len(methods))
        scores += [method.scores[key][at] for method in methods.values()]
        pairs = zip(shown, scores, strict=True)
        return [_Figure(_thumbnail(pixels), caption, score) for (caption, pixels), score in pairs]

    half = (len(results.photos) + 1) // 2
    order = {k: np.argsort(m.scores[key], kind="stable").tolist() for k, m in methods.items()}
    chosen = [("Worst", label, places[:half]) for label, places in order.items()]
    for which, label, places in [*chosen, ("Best", first, order[first][half:][::-1])]:
        if photos := {results.photos[at]: figures(at) for at in places[:_EXAMPLES]}:
            yield _Gallery(which, label, MEASURES[key].title, photos)


def _thumbnail(pixels: Pixels) -> str:
    small = Picture(resize_finely(pixels, fit_area(size_of(pixels), _THUMBNAIL)))
    return _data_url(small.encode("jpg", 80), "jpeg")
