"""Options declared once, for Python, the command and HTTP alike, and checked by Pydantic."""

from popout._options.declared import Option, Options, option, parsed
from popout._options.kinds import (
    Kind,
    Parser,
    assignments,
    box,
    choice,
    flag,
    listed,
    number,
    numbers,
    optional,
    several,
    sides,
    size,
    text,
)

__all__ = [
    "Kind",
    "Option",
    "Options",
    "Parser",
    "assignments",
    "box",
    "choice",
    "flag",
    "listed",
    "number",
    "numbers",
    "option",
    "optional",
    "parsed",
    "several",
    "sides",
    "size",
    "text",
]
