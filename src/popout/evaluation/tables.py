"""Results as tables: for the terminal, CSV, Markdown and LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from popout._files import write_atomically
from popout.datasets import Location
from popout.errors import DataError, OptionError, printable
from popout.evaluation import markup
from popout.evaluation.markup import Best
from popout.scoring.measures.catalogue import MEASURES, columns
from popout.scoring.results import MethodResult, Results, as_list

_Cell = TypeVar("_Cell")

_FORMATS = {".csv": "csv", ".md": "markdown", ".tex": "latex", ".txt": "text"}


def table(
    results: Results | Sequence[Results],
    format: str = "text",
    measures: Sequence[str] | None = None,
) -> str:
    """Return the methods' figures as ``"text"``, ``"markdown"``, ``"latex"`` or ``"csv"``.

    Text adds the intervals, and each method's lead over the first. CSV has full precision and
    both ends of each interval, and by default every measure. Several data sets make one table,
    with a column that names them.
    """
    every = as_list(results)
    if format == "csv":
        return _csv(every, shown(every, measures or _available(every)))
    names, labels = shown(every, measures), label_columns(every)
    if format in ("markdown", "latex"):
        return getattr(markup, format)(stacked(every, lambda r: summary_rows(r, names)), labels)
    if format != "text":
        raise OptionError(f"format: expected one of {', '.join(_FORMATS.values())}, got {format!r}")
    rows = stacked(every, lambda one: summary_rows(one, names, margins=True))
    legend = "± is half of the 95% bootstrap interval."
    if leads := stacked(every, lambda one: lead_rows(one, names)):
        rows += [[""] * len(rows[0]), *leads]
        legend += " * marks a difference whose paired interval leaves out 0."
    headings = "\n".join(printable(heading(one)) for one in every)
    return f"{headings}\n\n{markup.plain(rows, labels)}\n{legend}\n"


def scores_table(results: Results | Sequence[Results]) -> str:
    """CSV with a row for each photo and method."""
    every = as_list(results)
    names = list(dict.fromkeys(name for one in every for name in _first(one).scores))

    def rows(one: Results) -> list[list[object]]:
        body: list[list[object]] = [
            [photo, label, *(m.scores[name][at] if name in m.scores else "" for name in names)]
            for at, photo in enumerate(one.photos)
            for label, m in one.methods.items()
        ]
        return [["photo", "method", *names], *body]

    return markup.comma_separated(stacked(every, rows, "dataset"))


def table_format(path: Location) -> str:
    """The format that a file's extension names."""
    if (suffix := Path(path).suffix.lower()) not in _FORMATS:
        raise OptionError(f"{path}: a table's name must end in one of {', '.join(_FORMATS)}")
    return _FORMATS[suffix]


def save_table(
    results: Results | Sequence[Results], path: Location, measures: Sequence[str] | None = None
) -> None:
    """Write :func:`table` in the format of the extension: .csv, .md, .tex or .txt."""
    write_atomically(path, table(results, table_format(path), measures).encode())


def save_scores(results: Results | Sequence[Results], path: Location) -> None:
    """Write CSV with a row for each photo and method."""
    write_atomically(path, scores_table(results).encode())


def check_distinct(every: Sequence[Results]) -> None:
    """Raise :class:`DataError` if two results could not be told apart in one table."""
    names = [one.dataset for one in every]
    for name in names:
        if names.count(name) > 1:
            raise DataError(
                f"{name}: two results are of this data set; score its methods in one run"
            )


def label_columns(every: Sequence[Results]) -> int:
    """How many columns of :func:`stacked` rows hold names."""
    return 1 if len(every) == 1 else 2


def stacked(
    every: Sequence[Results],
    rows_of: Callable[[Results], list[list[_Cell]]],
    title: str = "data set",
) -> list[list[_Cell | str]]:
    """Each data set's rows under one header. If there are several, a first column names them."""
    found: list[list[_Cell | str]] = []
    header = None
    for one in every:
        for number, row in enumerate(rows_of(one)):
            name = title if number == 0 else one.dataset if row[0] != "" else ""
            if number or row != header:  # Saved results may have their leads over other methods.
                found.append([name, *row] if len(every) > 1 else [*row])
            header = header if number else row
    return found


def heading(results: Results) -> str:
    """What was measured on, in a few words."""
    count = len(results.photos)
    return f"{results.dataset}: {count:,} photo{'s' * (count > 1)} with {results.kind}"


def shown(results: Results | Sequence[Results], measures: Sequence[str] | None) -> list[str]:
    """The columns for these results."""
    return columns(_available(as_list(results)), measures)


def summary_rows(results: Results, names: Sequence[str], margins: bool = False) -> list[list[str]]:
    """A row a method, with each column's best marked; with ``margins``, a row of ± under it."""
    rows = [["method", *(MEASURES[name].title for name in names)]]
    measured = [name for name in names if name in _first(results).summary]
    best = {
        name: (min if MEASURES[name].lower_is_better else max)(
            round(method.summary[name], 3) for method in results.methods.values()
        )
        for name in (measured if len(results.methods) > 1 else ())
    }
    for label, method in results.methods.items():
        figures, spreads = dict.fromkeys(names, ""), dict.fromkeys(names, "")
        for name in measured:
            value, (low, high) = round(method.summary[name], 3), method.intervals[name]
            figures[name] = (Best if value == best.get(name) else str)(f"{value:.3f}")
            spreads[name] = f"±{(high - low) / 2:.3f}"
        rows.append([label, *(figures[name] for name in names)])
        if margins:
            rows.append(["", *(spreads[name] for name in names)])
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
            if name not in method.summary:
                figures, spans = [*figures, ""], [*spans, ""]
                continue
            low, high = method.leads[other][name]
            star = "*" * (low > 0 or high < 0)
            lead = f"{method.summary[name] - results.methods[other].summary[name]:+.3f}"
            figures.append(star + lead)
            spans.append(f"{low:+.3f}…{high:+.3f}")
        rows += [figures, spans] if ranges else [figures]
    return rows if later else []


def _first(results: Results) -> MethodResult:
    return next(iter(results.methods.values()))


def _available(every: Sequence[Results]) -> list[str]:
    return list(dict.fromkeys(name for one in every for name in _first(one).summary))


def _csv(every: Sequence[Results], names: Sequence[str]) -> str:
    def cells(method: MethodResult, name: str) -> Sequence[object]:
        return (
            (method.summary[name], *method.intervals[name]) if name in method.summary else [""] * 3
        )

    def rows(one: Results) -> list[list[object]]:
        header = ["method", "photos", *(n + end for n in names for end in ("", "_low", "_high"))]
        body: list[list[object]] = [
            [label, len(one.photos), *(cell for name in names for cell in cells(method, name))]
            for label, method in one.methods.items()
        ]
        return [[*header], *body]

    return markup.comma_separated(stacked(every, rows, "dataset"))
