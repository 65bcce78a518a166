"""Hints: marks that say what is or is not the subject, in the order in which they were made."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from popout._options import parsed
from popout.analysis.marks import MARKS, Mark, Marks

HintKind: TypeAlias = Literal["select", "include", "exclude"]
HINT_KINDS: tuple[HintKind, ...] = get_args(HintKind)
"""Each is also an option. Given as keywords, which have no order, they apply in this one."""

HintLike: TypeAlias = tuple[HintKind, Marks]


class Hint(NamedTuple):
    """One mark, and what it says."""

    kind: HintKind
    mark: Mark


def parse_hints(pairs: Any) -> tuple[Hint, ...]:
    """Hints from pairs of a kind and one or more marks."""
    expected = f"a list of pairs, each of a kind ({', '.join(HINT_KINDS)}) and a mark"
    try:
        listed = [(kind, marks) for kind, marks in pairs or ()]
    except (TypeError, ValueError):
        raise ValueError(expected) from None
    if not all(isinstance(kind, str) and kind in HINT_KINDS for kind, _ in listed):
        raise ValueError(expected)
    return tuple(Hint(kind, mark) for kind, marks in listed for mark in parsed(kind, MARKS, marks))


def group_hints(fields: Iterable[tuple[str, Any]]) -> dict[str, list[Any]]:
    """Gather a front end's values by name, but all hints under ``hints``, to keep their order."""
    grouped: dict[str, list[Any]] = {}
    for name, value in fields:
        if name in HINT_KINDS:
            name, value = "hints", (name, value)
        grouped.setdefault(name, []).append(value)
    return grouped
