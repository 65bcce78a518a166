"""Rows of text as a table in each format, such that a user's names stay text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence

from popout.errors import printable

Rows = Sequence[Sequence[str]]
"""The header, then the body. The first ``labels`` columns hold names, and the others figures."""

_LATEX = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},  # After a row's end they would be its arguments.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
}


class Best(str):
    """A cell to set in bold."""


def plain(rows: Rows, labels: int = 1) -> str:
    """Aligned columns, for a terminal."""
    cells = _cells(rows, str, "{}")
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        [*map(str.ljust, row, widths[:labels]), *map(str.rjust, row[labels:], widths[labels:])]
        for row in cells
    )
    return "".join("  ".join(line).rstrip() + "\n" for line in lines)


def markdown(rows: Rows, labels: int = 1) -> str:
    """A GitHub table."""
    special = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=/)|(?<=www)\.")
    header, *body = _cells(rows, lambda text: special.sub(r"\\\g<0>", text), "**{}**")
    rule = ["---"] * labels + ["---:"] * (len(header) - labels)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def latex(rows: Rows, labels: int = 1) -> str:
    """A ``tabular`` that needs no package."""
    cells = _cells(rows, lambda text: "".join(_LATEX.get(c, c) for c in text), r"\textbf{{{}}}")
    header, *body = (" & ".join(row) + r" \\" for row in cells)
    aligned = "l" * labels + "r" * (len(rows[0]) - labels)
    begin, rule = rf"\begin{{tabular}}{{{aligned}}}", r"\hline"
    return "\n".join([begin, rule, header, rule, *body, rule, r"\end{tabular}", ""])


def comma_separated(rows: Iterable[Iterable[object]]) -> str:
    """CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    file = io.StringIO()
    csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(
        [re.sub(r"^(?=\s*[-=+@])", "'", printable(c)) if isinstance(c, str) else c for c in row]
        for row in rows
    )
    return file.getvalue()


def _cells(rows: Rows, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    return [
        [(bold if isinstance(cell, Best) else "{}").format(escape(printable(cell))) for cell in row]
        for row in rows
    ]
