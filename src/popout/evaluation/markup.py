"""Rows of text as a table in each format, such that a user's names stay text."""

from __future__ import annotations

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Sequence

from popout.errors import printable

Rows = Sequence[Sequence[str]]
"""The header, then the body. The first column holds names, and the others figures."""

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


def plain(rows: Rows) -> str:
    """Aligned columns, for a terminal."""
    cells = _cells(rows, str, "{}")
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        [name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])] for name, *figures in cells
    )
    return "".join("  ".join(line).rstrip() + "\n" for line in lines)


def markdown(rows: Rows) -> str:
    """A GitHub table."""
    special = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=/)|(?<=www)\.")
    header, *body = _cells(rows, lambda text: special.sub(r"\\\g<0>", text), "**{}**")
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def latex(rows: Rows) -> str:
    """A ``tabular`` that needs no package."""
    cells = _cells(rows, lambda text: "".join(_LATEX.get(c, c) for c in text), r"\textbf{{{}}}")
    header, *body = (" & ".join(row) + r" \\" for row in cells)
    begin, rule = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}", r"\hline"
    return "\n".join([begin, rule, header, rule, *body, rule, r"\end{tabular}", ""])


def html_table(rows: Rows) -> str:
    """A ``<table>`` with a header for each column and each row."""
    header, *body = _cells(rows, html.escape, "<b>{}</b>")
    lines = ["".join(f'<th scope="col">{cell}</th>' for cell in header)] + [
        f'<th scope="row">{name}</th>' + "".join(f"<td>{cell}</td>" for cell in figures)
        for name, *figures in body
    ]
    return "<table>" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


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
