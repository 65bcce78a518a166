"""The ``popout`` command. Each subcommand's module has ``configure(parser, name)`` and ``run``."""

from __future__ import annotations

import argparse
import gc
import importlib
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import popout
from popout.cli.console import say, tolerate_any_text
from popout.errors import OptionError, PopoutError, cause

_COMMANDS = {
    "map": ("act", "map what stands out"),
    "mask": ("act", "separate the subject from the background, in black and white"),
    "cutout": ("act", "remove or replace the background"),
    "crop": ("act", "crop to a size or a shape, keeping the subject"),
    "carve": ("act", "change the shape by seam carving"),
    "subjects": ("act", "list the separate objects, as JSON Lines"),
    "eval": ("evaluate", "score methods on a data set"),
    "train": ("train", "train a detector on your own photos"),
    "serve": ("serve", "run the web page and the HTTP service"),
    "warm": ("warm", "compile what the methods and actions need, as for a container image"),
}


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command. The status is 1 if work failed, 2 for a wrong option, 130 after Ctrl-C."""
    arguments = sys.argv[1:] if arguments is None else arguments
    tolerate_any_text()
    logger, notices = logging.getLogger("popout"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(notices)
    warnings.filterwarnings("ignore", module=r"PIL\.")  # About metadata that we do not use.
    try:
        parsed = _parser(arguments[0] if arguments else "").parse_args(arguments)
        return parsed.run(parsed)
    except PopoutError as error:
        say(str(error))
        return 2 if isinstance(error, OptionError) else 1
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (OSError, MemoryError) as error:
        say(cause(error))
        return 1
    finally:
        logger.removeHandler(notices)


def run() -> NoReturn:
    """The program itself. Collecting garbage during imports and at exit costs a fifth of a run."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Only the chosen subcommand is imported, which keeps ``--help`` quick."""
    parser = argparse.ArgumentParser(
        "popout", description="Find what stands out in a photo, and act on it."
    )
    parser.add_argument("--version", action="version", version=f"popout {popout.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (module, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == chosen:
            code = importlib.import_module(f"popout.cli.{module}")
            code.configure(command, name)
            command.set_defaults(run=code.run, command=name)
    return parser
