"""Options declared once, as dataclass fields, for Python, the command and HTTP alike.

A parser takes a Python value or its text form, and returns the value or raises ``ValueError``
with what it expected.
"""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, dataclass_transform

from popout._types import Box, Size
from popout.errors import OptionError, PopoutError

Parser = Callable[[Any], Any]
_Options = TypeVar("_Options", bound="Options")


@dataclasses.dataclass(frozen=True)
class Option:
    """What a front end needs to know of one option."""

    name: str
    default: Any
    parse: Parser
    help: str
    form: str
    """How the text is written, such as ``WxH``."""
    repeats: bool
    """Whether it may be given several times."""
    picture: bool
    """Whether the text may name a picture file."""


def option(
    parse: Parser,
    help: str,
    *,
    default: Any = dataclasses.MISSING,
    form: str = "",
    repeats: bool = False,
    picture: bool = False,
) -> Any:
    """Declare a field of an :class:`Options` class."""
    form = form or getattr(parse, "form", "")
    return dataclasses.field(default=default, metadata={"": (parse, help, form, repeats, picture)})


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(option,))
class Options:
    """Makes each subclass a frozen, keyword-only dataclass that parses and checks its fields."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for declared in self.options():
            value = getattr(self, declared.name)
            if value is not declared.default:
                object.__setattr__(
                    self, declared.name, parsed(declared.name, declared.parse, value)
                )

    @classmethod
    def options(cls) -> list[Option]:
        """The declared options, in order."""
        fields = dataclasses.fields(cls)  # type: ignore[arg-type]
        return [Option(f.name, f.default, *f.metadata[""]) for f in fields if f.metadata]

    def replace(self: _Options, /, **changes: Any) -> _Options:
        """Return a copy with some options changed."""
        self.check_names(changes)
        return dataclasses.replace(self, **changes)  # type: ignore[type-var]

    @classmethod
    def check_names(cls, given: Mapping[str, object]) -> None:
        """Raise :class:`OptionError` if ``given`` holds a name that is no option."""
        known = [declared.name for declared in cls.options()]
        for name in sorted(given.keys() - known):
            choices = f"choose from {', '.join(known)}" if known else "it has none"
            raise OptionError(f"{name}: not an option of {cls.__name__.lower()}; {choices}")


def parsed(name: str, parse: Parser, value: Any) -> Any:
    """Return ``parse(value)``, or raise an :class:`OptionError` that names the option."""
    try:
        return parse(value)
    except PopoutError:
        raise
    except (TypeError, ValueError) as error:
        shown = " ".join(repr(value).split())[:80]
        raise OptionError(f"{name}: expected {error}, got {shown}") from None


def written(form: str) -> Callable[[Parser], Parser]:
    """Record how a parser's text form is written."""

    def mark(parse: Parser) -> Parser:
        vars(parse)["form"] = form
        return parse

    return mark


def numbers(value: Any, expected: str, counts: Iterable[int] | None = None) -> tuple[float, ...]:
    """Finite numbers from a sequence, or from text such as ``1,2``, ``4x3`` or ``16:9``."""
    try:
        parts: Any = re.split("[,xX×:]", value) if isinstance(value, str) else value
        found = tuple(map(float, parts if hasattr(parts, "__len__") else [parts]))
    except (TypeError, ValueError, OverflowError):
        raise ValueError(expected) from None
    if not all(map(math.isfinite, found)) or (counts is not None and len(found) not in counts):
        raise ValueError(expected)
    return found


def number(low: float, high: float = math.inf, *, ends: bool = True, whole: bool = False) -> Parser:
    """A number between ``low`` and ``high``, which are allowed themselves if ``ends``."""
    expected = "a whole number " if whole else "a number "
    if high == math.inf:
        expected += f"of {low:g} or more" if ends else f"above {low:g}"
    else:
        expected += f"from {low:g} to {high:g}" if ends else f"above {low:g} and below {high:g}"

    @written("N" if whole else "X")
    def parse(value: Any) -> float:
        (found,) = numbers(value, expected, [1])
        if not (low <= found <= high if ends else low < found < high) or (whole and found % 1):
            raise ValueError(expected)
        return int(found) if whole else found

    return parse


def choice(*choices: str) -> Parser:
    """One of some words."""

    @written("|".join(choices))
    def parse(value: Any) -> str:
        if not isinstance(value, str) or value not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return value

    return parse


@written("true|false")
def flag(value: Any) -> bool:
    """True or false, also as yes or no, on or off, 1 or 0."""
    text = str(value).lower()
    if text not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("true or false")
    return text in ("true", "yes", "on", "1")


def listed(parse: Parser) -> Parser:
    """A tuple from a sequence, or from text with commas between its items."""

    @written(f"{getattr(parse, 'form', '')},…")
    def parse_all(value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            value = [part.strip() for part in value.split(",") if part.strip()]
        return tuple(map(parse, value if isinstance(value, Iterable) else [value]))

    return parse_all


def several(parse: Parser) -> Parser:
    """A tuple from one value or a list of them, where a value may be a row of numbers itself."""

    @written(getattr(parse, "form", ""))
    def parse_all(value: Any) -> tuple[Any, ...]:
        value = () if value is None else value
        many = isinstance(value, list | tuple) and all(hasattr(item, "__len__") for item in value)
        return tuple(map(parse, value if many else [value]))

    return parse_all


@written("WxH")
def size(value: Any) -> Size:
    """A width and a height in whole pixels."""
    expected = "a width and a height of at least one whole pixel, such as 400x300"
    width, height = numbers(value, expected, [2])
    if min(width, height) < 1 or width % 1 or height % 1:
        raise ValueError(expected)
    return int(width), int(height)


@written("L,T,R,B")
def box(value: Any) -> Box:
    """A box, grown to whole pixels."""
    expected = "a box as left,top,right,bottom"
    left, top, right, bottom = numbers(value, expected, [4])
    if left >= right or top >= bottom:
        raise ValueError(expected)
    return Box(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """Values by name, from texts such as ``two-hop=false``."""
    found = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise OptionError(f"set: expected PARAMETER=VALUE, got {text!r}")
        found[name.strip().replace("-", "_")] = value.strip()
    return found
