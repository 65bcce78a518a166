"""``popout warm``."""

from __future__ import annotations

import argparse

from popout.warming import warm


def configure(parser: argparse.ArgumentParser, name: str) -> None:
    """Declare the flags."""
    parser.add_argument(
        "--method", action="append", metavar="M", help="only this method (default: all)"
    )


def run(arguments: argparse.Namespace) -> int:
    """Fill the compile cache."""
    warm(arguments.method)
    return 0
