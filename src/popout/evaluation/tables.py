"""Results as tables: for the terminal, CSV, Markdown and LaTeX."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from popout._files import write_atomically
from popout.errors import OptionError, printable
from popout.evaluation import markup
from popout.evaluation.datasets import Location
from popout.evaluation.markup import Best
from popout.evaluation.measures import MEASURES, columns
from popout.evaluation.results import MethodResult, Results

_FORMATS = {".csv": "csv", ".md": "markdown", ".tex": "latex", ".txt": "text"}


def table(results: Results, format: str = "text", measures: Sequence[str] | None = None) -> str:
    """Return the methods' figures as ``"text"``, ``"markdown"``, ``"latex"`` or ``"csv"``.

    Text adds the intervals, and each method's lead over the first. CSV has full precision and
    both ends of each interval, and by default every measure.
    """
    if format == "csv":
        return _csv(results, shown(results, measures or list(_first(results).summary)))
    names = shown(results, measures)
    if format in ("markdown", "latex"):
        return getattr(markup, format)(summary_rows(results, names))
    if format != "text":
        raise OptionError(f"format: expected one of {', '.join(_FORMATS.values())}, got {format!r}")
    rows = summary_rows(results, names, margins=True)
    legend = "± is half of the 95% bootstrap interval."
    if leads := lead_rows(results, names):
        rows += [[""] * len(rows[0]), *leads]
        legend += " * marks a difference whose paired interval leaves out 0."
    return f"{printable(heading(results))}\n\n{markup.plain(rows)}\n{legend}\n"


def table_format(path: Location) -> str:
    """The format that a file's extension names."""
    if (suffix := Path(path).suffix.lower()) not in _FORMATS:
        raise OptionError(f"{path}: a table's name must end in one of {', '.join(_FORMATS)}")
    return _FORMATS[suffix]


def save_table(results: Results, path: Location, measures: Sequence[str] | None = None) -> None:
    """Write :func:`table` in the format of the extension: .csv, .md, .tex or .txt."""
    write_atomically(path, table(results, table_format(path), measures).encode())


def save_scores(results: Results, path: Location) -> None:
    """Write CSV with a row for each photo and method."""
    rows = (
        [photo, label, *(values[at] for values in method.scores.values())]
        for at, photo in enumerate(results.photos)
        for label, method in results.methods.items()
    )
    header = ["photo", "method", *_first(results).scores]
    write_atomically(path, markup.comma_separated([header, *rows]).encode())


def heading(results: Results) -> str:
    """What was measured on, in a few words."""
    count = len(results.photos)
    return f"{results.dataset}: {count:,} photo{'s' * (count > 1)} with {results.kind}"


def shown(results: Results, measures: Sequence[str] | None) -> list[str]:
    """The columns for these results."""
    return columns(list(_first(results).summary), measures)


def summary_rows(results: Results, names: Sequence[str], margins: bool = False) -> list[list[str]]:
    """A row a method, with each column's best marked; with ``margins``, a row of ± under it."""
    rows = [["method", *(MEASURES[name].title for name in names)]]
    best = {
        name: (min if MEASURES[name].lower_is_better else max)(
            round(method.summary[name], 3) for method in results.methods.values()
        )
        for name in (names if len(results.methods) > 1 else ())
    }
    for label, method in results.methods.items():
        values = ((name, round(method.summary[name], 3)) for name in names)
        rows.append([label, *((Best if v == best.get(n) else str)(f"{v:.3f}") for n, v in values)])
        if margins:
            intervals = (method.intervals[name] for name in names)
            rows.append(["", *(f"±{(high - low) / 2:.3f}" for low, high in intervals)])
    return rows


def lead_rows(
    results: Results,
    names: Sequence[str],
    ranges: bool = False,
    pairs: Mapping[str, str] | None = None,
) -> list[list[str]]:
    """Each later method minus the first, starred where the paired interval leaves out 0.

    ``ranges`` adds a row of those intervals. ``pairs`` names other comparisons: each key minus
    its value, which is an earlier method.
    """
    first, *later = results.methods
    rows = [["gain" if pairs else f"minus {first}", *(MEASURES[name].title for name in names)]]
    for label, other in (pairs or dict.fromkeys(later, first)).items():
        method = results.methods[label]
        figures, spans = [label], [""]
        for name in names:
            low, high = method.leads[other][name]
            star = "*" * (low > 0 or high < 0)
            lead = f"{method.summary[name] - results.methods[other].summary[name]:+.3f}"
            figures.append(star + lead)
            spans.append(f"{low:+.3f}…{high:+.3f}")
        rows += [figures, spans] if ranges else [figures]
    return rows if later else []


def _first(results: Results) -> MethodResult:
    return next(iter(results.methods.values()))


def _csv(results: Results, names: Sequence[str]) -> str:
    header = ["method", "photos", *(name + end for name in names for end in ("", "_low", "_high"))]
    rows = (
        [label, len(results.photos), *(v for n in names for v in (m.summary[n], *m.intervals[n]))]
        for label, m in results.methods.items()
    )
    return markup.comma_separated([header, *rows])
