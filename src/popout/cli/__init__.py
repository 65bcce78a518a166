"""The ``popout`` command. Each subcommand is a Cyclopts application in a module of its own."""

from __future__ import annotations

import atexit
import contextlib
import gc
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

import popout
from popout.cli.console import say, tolerate_any_text
from popout.errors import OptionError, PopoutError, cause

SUMMARIES = {
    "map": "map what stands out",
    "mask": "separate the subject from the background, in black and white",
    "cutout": "remove or replace the background",
    "crop": "crop to a size or a shape, keeping the subject",
    "carve": "change the shape by seam carving",
    "subjects": "list the separate objects, as JSON Lines",
    "eval": "score methods on a data set",
    "train": "train a detector on your own photos",
    "serve": "run the web page and the HTTP service",
    "models": "list the pretrained weights that large methods need, or fetch them ahead",
    "warm": "compile what the methods and actions need, as for a container image",
}
_MODULES = {
    "eval": "evaluate",
    "train": "train",
    "serve": "serve",
    "models": "models",
    "warm": "warm",
}
"""Each has an ``app``. The other subcommands are the actions, in ``act``."""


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
        status = _app()(list(arguments) or ["--help"])
        return status if arguments else 2
    except CycloptsError as error:
        say(cause(error))
        return 2
    except PopoutError as error:
        say(str(error))
        return 2 if isinstance(error, OptionError) else 1
    except ImportError as error:  # Cyclopts wraps what a subcommand's module raises.
        if not isinstance(error.__cause__, PopoutError):
            raise
        say(str(error.__cause__))
        return 1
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
    gc.set_threshold(1_000_000)  # Once, to see the imports through.
    gc.callbacks.append(lambda *_: gc.set_threshold(100_000))
    # Or Pydantic would read the metadata of every installed package, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Others would only spin as it loads.
    status: int | None = None

    @atexit.register  # It runs after all that the libraries will register.
    def leave_without_unloading() -> None:
        if status is not None and "loky" not in sys.modules:  # Workers leave more to tidy.
            with contextlib.suppress(Exception):  # Python's own exit reports a stream that fails.
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(status)

    status = main()
    gc.freeze()
    sys.exit(status)


def _app() -> App:
    """Only the chosen subcommand is imported, which keeps ``--help`` quick."""
    app = App(
        "popout",
        help="Find what stands out in a photo, and act on it.",
        version=f"popout {popout.__version__}",
        help_format="plaintext",
        default_parameter=Parameter(negative=(), show_default=False, allow_repeating=True),
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
        result_action="return_int_as_exit_code_else_zero",
    )
    for index, (name, summary) in enumerate(SUMMARIES.items()):
        where = f"{_MODULES[name]}:app" if name in _MODULES else f"act:{name}_app"
        app.command(f"popout.cli.{where}", name=name, help=summary, sort_key=index)
    return app
