"""Classes whose fields are options."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pydantic.dataclasses
from pydantic import ConfigDict, Field, GetPydanticSchema, ValidationError

from popout._options.kinds import Kind, Parser, optional
from popout.errors import OptionError, PopoutError

_CONFIG = ConfigDict(extra="forbid", arbitrary_types_allowed=True, defer_build=True)


@dataclasses.dataclass(frozen=True)
class Option:
    """What a front end needs to know of one option."""

    name: str
    kind: Kind
    help: str
    default: Any


def option(kind: Parser, help: str, *, default: Any, form: str = "") -> Any:
    """Declare a field of an :class:`Options` class. Its annotation is the type once parsed.

    ``kind`` is a :class:`Kind` or a parser, and ``form`` renames its text in the help.
    """
    declared = Kind.of(kind, form=form) if form else Kind.of(kind)
    checked = (optional(declared) if default is None else declared).type
    field: Any = Field(default=default)
    field.metadata += [
        GetPydanticSchema(lambda _, handler: handler.generate_schema(checked)),
        Option("", declared, help, default),
    ]
    return field


class _RaisingOurErrors(type):
    """Pydantic replaces ``__init__`` when it builds a class, so this wraps the call itself."""

    def __call__(cls: Any, /, **values: Any) -> Any:
        try:
            return super().__call__(**values)
        except ValidationError as report:
            explained = _explained(report, cls, values)
        raise explained


class Options(metaclass=_RaisingOurErrors):
    """Makes each subclass a frozen, keyword-only Pydantic dataclass that raises our errors.

    Checks that span several fields go in ``__post_init__``.
    """

    if TYPE_CHECKING:
        __dataclass_fields__: ClassVar[dict[str, Any]]
        __pydantic_fields__: ClassVar[dict[str, Any]]

        def __init__(self, **options: object) -> None: ...

    def __init_subclass__(cls) -> None:
        pydantic.dataclasses.dataclass(cls, config=_CONFIG, frozen=True, kw_only=True)

    @classmethod
    def options(cls) -> list[Option]:
        """The declared options, in order."""
        return [
            dataclasses.replace(note, name=name)
            for name, field in cls.__pydantic_fields__.items()
            for note in field.metadata
            if isinstance(note, Option)
        ]

    @classmethod
    def names(cls) -> list[str]:
        """The names of all fields, whether or not front ends offer them."""
        return list(cls.__pydantic_fields__)

    def replace(self, /, **changes: Any) -> Self:
        """Return a copy with some options changed."""
        self.check_names(changes)
        return dataclasses.replace(self, **changes)

    @classmethod
    def check_names(cls, names: Collection[str]) -> None:
        """Raise :class:`OptionError` if one of ``names`` is no option."""
        known = [declared.name for declared in cls.options()]
        for name in sorted(set(names).difference(known)):
            raise _unknown(name, cls)


def parsed(name: str, parse: Parser, value: Any) -> Any:
    """Return ``parse(value)``, or raise an :class:`OptionError` that names the option."""
    try:
        return parse(value)
    except PopoutError:
        raise
    except (TypeError, ValueError) as error:
        raise _unusable(name, error, value) from None


def _explained(report: ValidationError, owner: type[Options], values: dict[str, Any]) -> Exception:
    """Pydantic's report as one line that starts with the option's name."""
    error = report.errors()[0]
    name = str(error["loc"][0]) if error["loc"] else owner.__name__.lower()
    if error["type"] == "unexpected_keyword_argument":
        return _unknown(name, owner)
    kinds = {declared.name: declared.kind for declared in owner.options()}
    failure = kinds.get(name, Kind(Any)).failure(error)
    return (
        failure if isinstance(failure, PopoutError) else _unusable(name, failure, values.get(name))
    )


def _unusable(name: str, expected: Exception, value: Any) -> OptionError:
    return OptionError(f"{name}: expected {expected}, got {' '.join(repr(value).split())[:80]}")


def _unknown(name: str, owner: type[Options]) -> OptionError:
    known = [declared.name for declared in owner.options()]
    choices = f"choose from {', '.join(known)}" if known else "it has none"
    return OptionError(f"{name}: not an option of {owner.__name__.lower()}; {choices}")
