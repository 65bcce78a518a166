"""``popout map``, ``mask``, ``cutout``, ``crop``, ``carve`` and ``subjects``."""

from __future__ import annotations

import collections
import contextlib
import functools
import itertools
import json
import os
import sys
from typing import Annotated, Any

from cyclopts import App, Group, Parameter

from popout._options import Options, assignments
from popout.actions import ACTIONS
from popout.analysis import AnalysisOptions
from popout.batch import Job, Outcome, read_list
from popout.cli import flags
from popout.cli.console import Report, progress, say
from popout.cli.flags import described
from popout.delivery import open_log
from popout.delivery.places import STANDARD_STREAM, identity
from popout.detectors import DEFAULT, detector
from popout.errors import OptionError, printable
from popout.image.formats import WRITABLE
from popout.video.formats import MUXERS

_FILES = Group("Files", sort_key=5)


def run(
    action: str,
    *inputs: Annotated[str, described("INPUT", "a file, folder, glob or URL; - is standard input")],
    output: Annotated[
        str,
        described("OUTPUT", "a file for one photo, else a folder; - is standard output", _FILES),
        Parameter(alias="-o"),
    ] = "",
    files_from: Annotated[
        str | None, described("LIST", "take inputs from a file, one on each line", _FILES)
    ] = None,
    format: Annotated[
        str | None, described("F", f"one of {', '.join(WRITABLE | MUXERS)}", _FILES)
    ] = None,
    quality: Annotated[
        int | None, described("N", "1 to 100, for JPEG, WebP, AVIF and clips", _FILES)
    ] = None,
    clips: Annotated[bool, described("", "also take the clips in folders", _FILES)] = False,
    overwrite: Annotated[
        bool, described("", "also replace files that hold anything else", _FILES)
    ] = False,
    dry_run: Annotated[bool, described("", "only list what would be written", _FILES)] = False,
    log: Annotated[
        str | None, described("FILE", "add each photo's outcome to this JSON Lines file", _FILES)
    ] = None,
    review: Annotated[
        str | None,
        described("FILE.html", "write a sheet of the results, least confident first", _FILES),
    ] = None,
    parameters: flags.Parameters = None,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    **options: Any,
) -> int:
    """Do the job, and report on it."""
    if not inputs and not files_from:
        raise OptionError("give at least one INPUT")
    if parameters:
        options["method"] = detector(options.get("method", DEFAULT), **assignments(parameters))
    alone = not files_from and len(inputs) == 1
    alone = alone and (inputs[0] == STANDARD_STREAM or os.path.isfile(inputs[0]))  # noqa: PTH113
    with progress(action) as report:
        if alone and not scheduler:
            options["progress"] = report
        job = Job(
            action,
            itertools.chain(inputs, read_list(files_from) if files_from else ()),
            None if output in ("", STANDARD_STREAM) else output,
            format=format,
            quality=quality,
            clips=clips,
            overwrite=overwrite,
            dry_run=dry_run,
            review=review,
            jobs=jobs,
            scheduler=scheduler,
            **options,
        )
        _check_places(job, output, log, review)
        counts, fallbacks = _follow(job, log, report)
    if not counts:
        say("no pictures were found")
    elif counts.total() > 1:
        parts = [f"{count} {status}" for status, count in sorted(counts.items())]
        if fallbacks:
            parts[0] += f", {fallbacks} of them by the fallback"
        say(", ".join(parts))
    return int(not counts or "failed" in counts)


def __getattr__(name: str) -> App:
    """``crop_app`` and so on, made only for the action that is asked for."""
    if (action := name.removesuffix("_app")) not in ACTIONS:
        raise AttributeError(name)
    declared: dict[str, type[Options]] = {
        action.capitalize(): ACTIONS[action],
        "Finding the subject": AnalysisOptions,
    }
    usage = "INPUT..." if action == "subjects" else "INPUT... -o OUTPUT"
    return flags.command(action, functools.partial(run, action), declared, usage)


def _check_places(job: Job, output: str, log: str | None, review: str | None) -> None:
    if not job.operation.gives_json:
        if not output:
            raise OptionError("output: give a file or a folder with -o, or - for standard output")
        if output == STANDARD_STREAM and job.operation.gives_several:
            raise OptionError("output: standard output holds only one picture")
    if log and identity(log) == identity(output):
        raise OptionError(f"log: {log} is also the output")
    if log and review and identity(log) == identity(review):
        raise OptionError(f"log: {log} is also the review sheet")


def _follow(job: Job, log: str | None, report: Report) -> tuple[collections.Counter[str], int]:
    """Run the job. Count its outcomes by status, and those that went to the fallback."""
    counts: collections.Counter[str] = collections.Counter()
    fallbacks = 0
    with contextlib.closing(job), open_log(log) if log else contextlib.nullcontext() as add:
        for outcome in job:
            counts[outcome.status] += 1
            fallbacks += outcome.fallback
            _show(outcome, job)
            if add:
                add(outcome.as_json())
            if job.total != 1:
                report(counts.total(), job.total)
    return counts, fallbacks


def _show(outcome: Outcome, job: Job) -> None:
    alone = job.total == 1
    if outcome.error:
        say(outcome.error)
    for note in outcome.notes:
        say(f"{outcome.input}: {note}")
    if outcome.fallback and alone:
        say(f"{outcome.input}: doubtful, so the fallback was used")
    if outcome.status == "skipped" and alone:
        say(f"{outcome.outputs[0]} is up to date")
    if outcome.status == "planned":
        print(printable(f"{outcome.input} -> {', '.join(outcome.outputs) or STANDARD_STREAM}"))
    for result in outcome.results:
        if job.operation.gives_json:
            for line in result.splitlines():
                print(json.dumps({"input": outcome.input, **json.loads(line)}), flush=True)
        elif not alone:
            raise OptionError("output: standard output holds only one picture")
        else:
            sys.stdout.buffer.write(result)
            sys.stdout.flush()
