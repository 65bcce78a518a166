"""Flags that several subcommands share, and flags derived from declared options."""

from __future__ import annotations

import argparse
import dataclasses
from collections.abc import Iterable
from typing import Any

from popout._options import Option, assignments, flag


def add_options(parser: Any, options: Iterable[Option]) -> None:
    """Add ``--some-name`` for each option ``some_name``. Values stay text until they are parsed."""
    for option in options:
        required, text = option.default is dataclasses.MISSING, option.help.replace("%", "%%")
        settings: dict[str, Any] = {
            "metavar": option.form,
            "action": "append" if option.repeats else "store",
        }
        if option.parse is flag:
            settings = {
                "action": argparse.BooleanOptionalAction if option.default else "store_true"
            }
        elif not required and option.default is not None:
            text += f" (default: {option.default})"
        name = "--" + option.name.replace("_", "-")
        parser.add_argument(
            name, help=text, required=required, default=argparse.SUPPRESS, **settings
        )


def given_options(arguments: argparse.Namespace, options: Iterable[Option]) -> dict[str, Any]:
    """The options that appeared on the command line."""
    return {o.name: getattr(arguments, o.name) for o in options if hasattr(arguments, o.name)}


def add_parameters(parser: Any) -> None:
    """Add ``--set``; read it with :func:`parameters`."""
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="PARAMETER=VALUE",
        help="change a parameter of the method",
    )


def parameters(arguments: argparse.Namespace) -> dict[str, str]:
    """The values of ``--set``, by name."""
    return assignments(arguments.set)


def add_workers(parser: Any) -> None:
    """Add ``--jobs`` and ``--scheduler``."""
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="worker processes (default: one a core)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
