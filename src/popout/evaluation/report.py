"""One HTML file with the tables, the plots, and the best and worst photos beside their maps."""

from __future__ import annotations

import base64
import html
from collections.abc import Iterator, Sequence

import numpy as np

from popout._files import write_atomically
from popout.errors import printable
from popout.evaluation import plots, tables
from popout.evaluation.datasets import Location
from popout.evaluation.markup import html_table
from popout.evaluation.measures import MEASURES
from popout.evaluation.results import Results
from popout.image.resample import fit_area, resize_finely, size_of
from popout.image.write import Picture

_EXAMPLES, _THUMBNAIL = 5, 200 * 150
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1b1b; background: white;
       max-width: 80rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.2rem } h3 { font-size: 1rem; margin: 1rem 0 .3rem }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; text-align: right; border-top: 1px solid #ddd }
th:first-child { text-align: left }
tr:has(th:empty) > * { border: 0; padding-top: 0; color: #595959; font-size: .85em }
.plots img { max-width: 100% }
.row { display: flex; flex-wrap: wrap; gap: .5rem }
figure { margin: 0; width: min-content } figcaption, dl, footer { color: #595959; font-size: .85em }
dl { display: grid; grid-template-columns: max-content auto; gap: 0 1rem } dd { margin: 0 }
footer { margin-top: 2rem }
</style>
"""


def save_report(results: Results, path: Location, measures: Sequence[str] | None = None) -> None:
    """Write a page that needs no other file. Results loaded from JSON give one without photos."""
    names = tables.shown(results, measures)
    parts = (*_figures(results, names), *_plots(results), *_examples(results), *_record(results))
    write_atomically(path, (_HEAD + "\n".join(parts) + "\n</html>\n").encode())


def _tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(printable(text))}</{name}>"


def _image(data: bytes, kind: str, description: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img src="{source}" alt="{html.escape(printable(description))}">'


def _figures(results: Results, names: Sequence[str]) -> Iterator[str]:
    yield _tag("title", tables.heading(results)) + _tag("h1", tables.heading(results))
    yield from (_tag("p", f"{note}.") for note in results.notes())
    yield f'<div class="wide">{html_table(tables.summary_rows(results, names, True))}</div>'
    terms = [MEASURES[name][:2] for name in names]
    terms.append(("±", "half of the 95% bootstrap interval, from 1,000 samples of the photos"))
    yield "<dl>" + "".join(_tag("dt", term) + _tag("dd", text) for term, text in terms) + "</dl>"
    if leads := tables.lead_rows(results, names, ranges=True):
        yield _tag("h2", "Paired differences")
        yield _tag("p", "Each has its 95% interval, and a star where that leaves out 0.")
        yield f'<div class="wide">{html_table(leads)}</div>'


def _plots(results: Results) -> Iterator[str]:
    def shown(axes: object, description: str) -> str:
        return _image(plots.encode(axes), "svg+xml", description)

    yield '<h2>Plots</h2><div class="plots">'
    if results.kind == "fixations":
        groups = [[name] for name in tables.shown(results, None)]
    else:
        groups = [["adaptive_precision", "adaptive_recall", "adaptive_f"]]
        for draw, title in ((plots.precision_recall, "Precision–recall"), (plots.roc, "ROC")):
            (axes,) = plots.panels(size=(4.2, 3.8))
            draw(axes, results)
            yield shown(axes, f"{title} curves")
    for group in groups:
        (axes,) = plots.panels(size=(max(4.2, 0.22 * len(group) * len(results.methods)), 3.8))
        plots.bars(axes, results, group)
        yield shown(axes, "Bars of " + ", ".join(MEASURES[name].title for name in group))
    yield "</div>"


def _examples(results: Results) -> Iterator[str]:
    if results.pictures is None:
        return
    first, method = next(iter(results.methods.items()))
    key = next(name for name in ("weighted_f", "nss", "cc") if name in method.scores)
    order, title = np.argsort(method.scores[key], kind="stable"), MEASURES[key].title
    best = order[len(order) // 2 :][::-1][:_EXAMPLES]
    for which, chosen in (("Best", best), ("Worst", order[: len(order) // 2][:_EXAMPLES])):
        if len(chosen):
            yield _tag("h2", f"{which} photos for {first}, by {title}")
        for at in chosen:
            yield _tag("h3", results.photos[at]) + '<div class="row">'
            shown = results.pictures(results.photos[at])
            values = [f": {other.scores[key][at]:.3f}" for other in results.methods.values()]
            for (caption, pixels), value in zip(
                shown, [""] * (len(shown) - len(values)) + values, strict=True
            ):
                small = Picture(resize_finely(pixels, fit_area(size_of(pixels), _THUMBNAIL)))
                picture = _image(small.encode("jpg", 80), "jpeg", caption)
                yield f"<figure>{picture}{_tag('figcaption', caption + value)}</figure>"
            yield "</div>"


def _record(results: Results) -> Iterator[str]:
    if results.left_out:
        reasons = "".join(_tag("li", reason) for reason in results.left_out.values())
        yield f"<h2>Left out</h2><ul>{reasons}</ul>"
    yield "<footer>"
    settings = [(f"Popout {results.release}", results.rules)]
    for label, values in settings + [(k, m.parameters) for k, m in results.methods.items()]:
        if values:
            yield _tag("p", f"{label}: " + ", ".join(f"{k}={v}" for k, v in values.items()))
    yield "</footer>"
