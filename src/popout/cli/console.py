"""Messages and progress, on standard error."""

from __future__ import annotations

import contextlib
import io
import sys
from collections.abc import Callable, Iterator
from typing import Any

from popout.errors import printable

Report = Callable[[int, int | None], None]
"""Takes the steps done, and the steps in all if that is known."""


def tolerate_any_text() -> None:
    """Spell out what the console's encoding lacks, instead of failing on it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(message: str) -> None:
    """Print one line."""
    print(f"popout: {printable(message)}", file=sys.stderr, flush=True)


@contextlib.contextmanager
def progress(label: str) -> Iterator[Report]:
    """Show a bar with the rate and the time left, in a terminal only, from the first report on."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress as bars
    from rich.console import Console
    from rich.text import Text

    class Rate(bars.ProgressColumn):
        def render(self, task: Any) -> Text:
            return Text(f"{task.speed or 0:.1f}/s")

    name = bars.TextColumn("{task.description}", markup=False)
    columns = name, bars.BarColumn(), bars.MofNCompleteColumn(), Rate(), bars.TimeRemainingColumn()
    bar = bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    task = bar.add_task(printable(label), total=None)

    def report(done: int, total: int | None) -> None:
        bar.start()
        bar.update(task, completed=done, total=total)

    try:
        yield report
    finally:
        bar.stop()
