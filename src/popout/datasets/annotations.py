"""Boxes and fixations from CSV, as spreadsheets save it."""

from __future__ import annotations

import collections
import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popout._options import box
from popout._types import Box, Floats
from popout.errors import DataError, cause

_NAMES = {
    "image": "image imagename imageid imagefile imagepath img photo picture file filename path "
    "stimulus name",
    "person": "person annotator user userid labeller labeler subject observer participant",
    "left": "left xmin x1 minx",
    "top": "top ymin y1 miny",
    "right": "right xmax x2 maxx",
    "bottom": "bottom ymax y2 maxy",
    "width": "width w",
    "height": "height h",
    "x": "x fixx",
    "y": "y fixy",
}
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d?([.,])\d{3}")
_SHAPES = (
    ("left", "top", "right", "bottom"),
    ("left", "top", "width", "height"),
    ("x", "y", "width", "height"),
    ("x", "y"),
)


class Annotations(NamedTuple):
    """Boxes or points, by the photo's name as the file writes it."""

    boxes: dict[str, dict[str, list[Box]]]
    """Each person's boxes. Without a column for people, all belong to one."""
    points: dict[str, Floats]
    """(N, 2): x and y, where the top left pixel is at 0, 0."""
    files: tuple[Path, ...] = ()
    """What they were read from."""


class NotAnnotationsError(DataError):
    """A file or folder that holds neither boxes nor fixations."""


def read_table(path: Path) -> Annotations:
    """Read a table with a header row."""
    if path.is_dir():
        raise NotAnnotationsError(f"{path}: it holds no boxes or fixations")
    boxes: dict[str, dict[str, list[Box]]] = {}
    points = collections.defaultdict(list)
    largest = 0.0
    rows = list(_rows(path))
    figures = (cells[name] for _, cells, shape in rows for name in shape)
    marks = {c for text in figures if not _MAYBE_THOUSANDS.fullmatch(text) for c in text}
    for where, cells, shape in rows:
        values = [_number(where, name, cells[name], marks) for name in shape]
        largest = max(largest, *values)
        if len(shape) == 2:
            points[cells["image"]].append(values)
            continue
        if "width" in shape:
            values[2:] = values[0] + values[2], values[1] + values[3]
        try:
            found = box(values)
        except ValueError:
            raise DataError(f"{where}: the box has no area") from None
        boxes.setdefault(cells["image"], {}).setdefault(cells.get("person", ""), []).append(found)
    if not boxes and not points:
        raise DataError(f"{path}: there are no rows under the header")
    if largest <= 1:
        raise DataError(f"{path}: no coordinate is above 1; give pixels, not shares of the photo")
    return Annotations(boxes, {name: np.array(found) for name, found in points.items()}, (path,))


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str], Sequence[str]]]:
    """Each row's place and its cells by role. The header decides the delimiter."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for header in reader:
                columns = _columns(header)
                shape = next((s for s in _SHAPES if {"image", *s} <= columns.keys()), None)
                if shape:
                    yield from ((*row, shape) for row in _body(path, reader, header, shape))
                    return
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    except (OSError, csv.Error) as error:
        raise DataError(f"{path}: {cause(error)}") from error
    raise NotAnnotationsError(
        f"{path}: no header row names the columns image, left, top, right, bottom (boxes) "
        "or image, x, y (fixations)"
    )


def _body(
    path: Path, reader: Iterator[list[str]], header: list[str], shape: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    columns = _columns(header)
    for row in reader:
        if not "".join(row).strip() or row == header:
            continue
        where = f"{path}, line {reader.line_num}"  # type: ignore[attr-defined]
        if "".join(row[len(header) :]).strip():
            raise DataError(f"{where}: there are more cells than the header has")
        cells = {role: "".join(row[at : at + 1]).strip() for role, at in columns.items()}
        if row[0].startswith("#") and not any(cells[name] for name in shape):
            continue
        for role in ("image", "person"):
            if cells.get(role) == "":
                raise DataError(f"{where}: {role} is empty; fill it in on every row")
        yield where, cells


def _columns(header: Sequence[str]) -> dict[str, int]:
    plain = [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", cell.lower()) for cell in header]
    found = {}
    for role, names in _NAMES.items():
        if name := next((name for name in names.split() if name in plain), None):
            found[role] = plain.index(name)
    return found


def _number(where: str, name: str, text: str, marks: set[str]) -> float:
    """``marks`` holds a point or a comma if another cell shows that it is the decimal mark."""
    if (doubt := _MAYBE_THOUSANDS.fullmatch(text)) and doubt[1] not in marks:
        raise DataError(
            f"{where}: {name} is {text!r}, which may be a decimal or thousands; save the numbers "
            "without a thousands mark, or with two decimals"
        )
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not abs(value) < 1e9:
        raise DataError(f"{where}: {name} must be a number of pixels, got {text!r}")
    return value
