"""The kinds of value that options take, as Python values or as text."""

from __future__ import annotations

import dataclasses
import functools
import math
import re
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FiniteFloat,
    PlainValidator,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import ErrorDetails

from popout._types import Box, Sides
from popout.errors import OptionError, PopoutError

Parser = Callable[[Any], Any]
"""Returns the parsed value, or raises ``ValueError`` with what it expected."""

LONGEST_SIDE = 1_000_000
"""Of a size. libpng and OpenCV refuse longer pictures."""


@dataclasses.dataclass(frozen=True)
class Kind:
    """A Pydantic type, with what messages and front ends need to know of it. It is a parser."""

    type: Any
    expected: str = ""
    """What a message asks for, unless one of our own validators says so."""
    form: str = ""
    """How its text is written, such as ``WxH``."""
    repeats: bool = False
    """Whether it may be given several times."""
    picture: bool = False
    """Whether it may be a picture."""
    remote_text: str | None = None
    """A pattern for the text that a remote client may send: never a path. None allows nothing."""

    @classmethod
    def of(cls, parse: Parser, **traits: Any) -> Kind:
        """The kind that a function parses; or another kind, with some traits changed."""
        if isinstance(parse, Kind):
            return dataclasses.replace(parse, **traits) if traits else parse
        return cls(Annotated[Any, PlainValidator(parse)], **traits)

    def __call__(self, value: Any) -> Any:
        try:
            return _adapter(self).validate_python(value)
        except ValidationError as error:
            raise self.failure(error.errors()[0]) from None

    def failure(self, error: ErrorDetails) -> Exception:
        """One of our errors if that is the cause; else a ``ValueError`` with what was expected."""
        raised = error.get("ctx", {}).get("error")
        if isinstance(raised, PopoutError):
            return raised
        return ValueError(raised or self.expected or error["msg"].removeprefix("Input should be "))


@functools.lru_cache(maxsize=256)
def _adapter(kind: Kind) -> TypeAdapter[Any]:
    return TypeAdapter(kind.type)


ANY_TEXT = r"(?s).*"

flag = Kind(bool, "true or false", "true|false", remote_text=ANY_TEXT)
"""True or false, also as yes or no, on or off, 1 or 0."""

text = Kind(str, "text", remote_text=ANY_TEXT)
"""Text that is never opened as a path."""


@functools.cache
def number(low: float, high: float = math.inf, *, ends: bool = True, whole: bool = False) -> Kind:
    """A number between ``low`` and ``high``, which are allowed themselves if ``ends``."""
    expected = "a whole number " if whole else "a number "
    if high == math.inf:
        expected += f"of {low:g} or more" if ends else f"above {low:g}"
    else:
        expected += f"from {low:g} to {high:g}" if ends else f"above {low:g} and below {high:g}"
    within = Field(ge=low, le=high) if ends else Field(gt=low, lt=high)
    if not whole:
        return Kind(Annotated[FiniteFloat, within], expected, "X", remote_text=ANY_TEXT)
    # By way of a float, so that 3e8 is a whole number too.
    count = Annotated[FiniteFloat, within, Field(multiple_of=1), AfterValidator(round)]
    return Kind(count, expected, "N", remote_text=ANY_TEXT)


def choice(*choices: str) -> Kind:
    """One of some words."""
    expected = f"one of {', '.join(choices)}"
    return Kind(Literal[choices], expected, "|".join(choices), remote_text=ANY_TEXT)


def optional(parse: Parser) -> Kind:
    """None, or a value of another kind."""
    kind = Kind.of(parse)
    return Kind.of(kind, type=kind.type | None)


def listed(parse: Parser) -> Kind:
    """A tuple from a sequence, or from text with commas between its items."""

    def items(value: Any) -> Any:
        if isinstance(value, str):
            return [part.strip() for part in value.split(",") if part.strip()]
        return value if isinstance(value, Iterable) else [value]

    return _tuple_of(parse, items, form=f"{Kind.of(parse).form},…")


def several(parse: Parser) -> Kind:
    """A tuple from one value or a list of them, where a value may be a row of numbers itself."""

    def items(value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return () if value is None else [value]
        is_row = value and all(item is None or isinstance(item, Real) for item in value)
        return [value] if is_row else value

    return _tuple_of(parse, items, repeats=True)


def _tuple_of(parse: Parser, items: Callable[[Any], Any], **traits: Any) -> Kind:
    item = Kind.of(parse)
    whole: Any = tuple[item.type, ...]  # type: ignore[name-defined]
    return Kind.of(item, type=Annotated[whole, BeforeValidator(items)], **traits)


def numbers(row: Any, expected: str, form: str, build: Parser = tuple) -> Kind:
    """A tuple type ``row`` from a sequence, or from text such as ``1,2``, ``4x3`` or ``16:9``.

    ``build`` makes the final value of it.
    """
    whole = Annotated[row, BeforeValidator(_parts), AfterValidator(lambda found: build(found))]
    return Kind(whole, expected, form, remote_text=ANY_TEXT)


def _parts(value: Any) -> Any:
    if isinstance(value, str):
        return re.split("[,xX×:]", value)
    return value if hasattr(value, "__len__") else [value]


_Side = Annotated[int, Field(ge=1, le=LONGEST_SIDE)]
size = numbers(
    tuple[_Side, _Side],
    f"a width and a height of 1 to {LONGEST_SIDE:,} whole pixels, such as 400x300",
    "WxH",
)

_SIDES = f"{size.expected}, or only one of them, such as 400x or x300"
_OpenSide = Annotated[_Side | None, BeforeValidator(lambda side: None if side == "" else side)]


def _some_side(found: Sides) -> Sides:
    if not any(found):
        raise ValueError(_SIDES)
    return found


sides = numbers(tuple[_OpenSide, _OpenSide], _SIDES, "WxH", _some_side)
"""A size, of which one side may be None, or left out of the text."""

_BOX = "a box as left,top,right,bottom"


def _whole_box(edges: tuple[float, float, float, float]) -> Box:
    left, top, right, bottom = edges
    if left >= right or top >= bottom:
        raise ValueError(_BOX)
    return Box(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))


box = numbers(
    tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat], _BOX, "L,T,R,B", _whole_box
)
"""A box, grown to whole pixels."""


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """Values by name, from texts such as ``two-hop=false``."""
    found = {}
    for assignment in texts:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise OptionError(f"set: expected PARAMETER=VALUE, got {assignment!r}")
        found[name.strip().replace("-", "_")] = value.strip()
    return found
