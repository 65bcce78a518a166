"""Flags that several subcommands share, and flags derived from declared options."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

from cyclopts import App, Group, Parameter, Token
from pydantic import SkipValidation

from popout._options import Option, Options, flag
from popout.analysis import HINT_KINDS
from popout.cli import SUMMARIES

_MAIN = Group("Main", sort_key=-9)
_WORKERS = Group("Workers", sort_key=9)


def described(form: str, help: str, group: Group = _MAIN) -> Parameter:
    """How ``--help`` shows a flag: how its value is written, what it does, and where."""
    return Parameter(metavar=form or None, help=help, group=group)


Parameters = Annotated[
    list[str] | None,
    described("PARAMETER=VALUE", "change a parameter of the method", Group("Method", sort_key=4)),
    Parameter(name="--set"),
]
Jobs = Annotated[int | None, described("N", "worker processes (default: one a core)", _WORKERS)]
Scheduler = Annotated[str | None, described("ADDRESS", "run on this Dask cluster", _WORKERS)]


def command(
    name: str, function: Callable[..., int], declared: Mapping[str, type[Options]], usage: str = ""
) -> App:
    """A subcommand with ``function``'s own flags, and those of each class under a heading.

    ``function`` gets the latter as ``**options``: only those that were given, and still as text.
    """
    signature = inspect.signature(function, eval_str=True)
    parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    for index, (heading, owner) in enumerate(declared.items()):
        group, options = Group(heading, sort_key=index + 1), owner.options()
        parameters += [_flag(option, group) for option in options if option.name not in HINT_KINDS]
        if hints := [option for option in options if option.name in HINT_KINDS]:
            parameters.append(_hint_flags(hints, group))

    def run(*inputs: Any, **values: Any) -> int:
        return function(*inputs, **values)

    vars(run)["__signature__"] = signature.replace(parameters=parameters)
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    usage = f"Usage: popout {name} {usage}{' ' * bool(usage)}[OPTIONS]"
    return App(name, help=SUMMARIES[name], usage=usage, default_command=run, version_flags=[])


def _flag(option: Option, group: Group) -> inspect.Parameter:
    """``--some-name`` for the option ``some_name``."""
    if option.kind is flag:
        negative = f"--no-{option.name.replace('_', '-')}" if option.default else ()
        return _keyword(option.name, bool, help=option.help, group=group, negative=negative)
    text = option.help + ("" if option.default in (None, ()) else f" (default: {option.default})")
    kind = list[str] if option.kind.repeats else str
    return _keyword(option.name, kind, help=text, group=group, metavar=option.kind.form)


def _hint_flags(hints: Sequence[Option], group: Group) -> inspect.Parameter:
    """All kinds of hint as one parameter with several names, which keeps their order."""

    def pairs(_: object, tokens: Sequence[Token]) -> list[tuple[str, str]]:
        return [(str(token.keyword).removeprefix("--"), token.value) for token in tokens]

    return _keyword(
        "hints",
        list[str],
        name=[f"--{option.name}" for option in hints],
        help=f"{'; '.join(option.help for option in hints)}. Later hints win",
        group=group,
        metavar=hints[0].kind.form,
        converter=pairs,
    )


def _keyword(keyword: str, kind: Any, **settings: Any) -> inspect.Parameter:
    annotation = Annotated[kind, Parameter(**settings), SkipValidation]  # Its class checks it.
    return inspect.Parameter(
        keyword, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
