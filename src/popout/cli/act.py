"""``popout map``, ``mask``, ``cutout``, ``crop``, ``carve`` and ``subjects``."""

from __future__ import annotations

import argparse
import collections
import contextlib
import itertools
import json
import os
import sys

from popout.actions import ACTIONS, Action, Carve
from popout.batch import Job, Outcome, read_list
from popout.cli import flags
from popout.cli.console import Report, progress, say
from popout.delivery import open_log
from popout.delivery.places import STANDARD_STREAM, identity
from popout.detectors import DEFAULT, detector
from popout.errors import OptionError, printable
from popout.image.formats import WRITABLE


def configure(parser: argparse.ArgumentParser, name: str) -> None:
    """Declare the flags: the action's own options, then those of any job."""
    parser.usage = f"popout {name} INPUT... {'' if name == 'subjects' else '-o OUTPUT '}[options]"
    add = parser.add_argument
    add(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="a file, folder, glob or URL; - is standard input",
    )
    add("-o", "--output", help="a file for one photo, else a folder; - is standard output")
    shared = {option.name for option in Action.options()}
    flags.add_options(parser, [o for o in ACTIONS[name].options() if o.name not in shared])
    finding = parser.add_argument_group("finding the subject")
    flags.add_options(finding, Action.options())
    flags.add_parameters(finding)

    files = parser.add_argument_group("files and workers")
    add = files.add_argument
    add("--files-from", metavar="LIST", help="take inputs from a file, one on each line")
    add("--format", metavar="F", help=f"one of {', '.join(WRITABLE)}")
    add("--quality", metavar="N", help="1 to 100, for JPEG, WebP and AVIF")
    add("--overwrite", action="store_true", help="also replace files that hold anything else")
    add("--dry-run", action="store_true", help="only list what would be written")
    add("--log", metavar="FILE", help="add each photo's outcome to this JSON Lines file")
    flags.add_workers(files)


def run(arguments: argparse.Namespace) -> int:
    """Do the job, and report on it."""
    counts: collections.Counter[str] = collections.Counter()
    with progress(arguments.command) as report:
        job = _job(arguments, report)
        if arguments.log and identity(arguments.log) == identity(arguments.output or ""):
            raise OptionError(f"log: {arguments.log} is also the output")
        logging = open_log(arguments.log) if arguments.log else contextlib.nullcontext()
        with contextlib.closing(job), logging as log:
            for outcome in job:
                counts[outcome.status] += 1
                _show(outcome, job)
                if log:
                    log(outcome.as_json())
                if job.total != 1:
                    report(counts.total(), job.total)
    if not counts:
        say("no pictures were found")
    elif counts.total() > 1:
        say(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    return int(not counts or "failed" in counts)


def _job(arguments: argparse.Namespace, report: Report) -> Job:
    kind = ACTIONS[arguments.command]
    options = flags.given_options(arguments, kind.options())
    if arguments.set:
        options["method"] = detector(options.get("method", DEFAULT), **flags.parameters(arguments))
    if not arguments.inputs and not arguments.files_from:
        raise OptionError("give at least one INPUT")
    alone = not arguments.files_from and len(arguments.inputs) == 1
    alone = alone and (arguments.inputs == [STANDARD_STREAM] or os.path.isfile(arguments.inputs[0]))  # noqa: PTH113
    if kind is Carve and alone and not arguments.scheduler:
        options["progress"] = report
    for name in ("format", "quality", "overwrite", "dry_run", "jobs", "scheduler"):
        options[name] = getattr(arguments, name)
    listed = read_list(arguments.files_from) if arguments.files_from else ()
    inputs, output = itertools.chain(arguments.inputs, listed), arguments.output
    job = Job(arguments.command, inputs, None if output == STANDARD_STREAM else output, **options)
    if not job.operation.gives_json:
        if output is None:
            raise OptionError("output: give a file or a folder with -o, or - for standard output")
        if output == STANDARD_STREAM and len(job.operation.labels) > 1:
            raise OptionError("output: standard output holds only one picture")
    return job


def _show(outcome: Outcome, job: Job) -> None:
    alone = job.total == 1
    if outcome.error:
        say(outcome.error)
    for note in outcome.notes:
        say(f"{outcome.input}: {note}")
    if outcome.status == "skipped" and alone:
        say(f"{outcome.outputs[0]} is up to date")
    if outcome.status == "planned":
        print(printable(f"{outcome.input} -> {', '.join(outcome.outputs) or STANDARD_STREAM}"))
    for result in outcome.results:
        if job.operation.gives_json:
            print(json.dumps({"input": outcome.input, **json.loads(result)}), flush=True)
        elif not alone:
            raise OptionError("output: standard output holds only one picture")
        else:
            sys.stdout.buffer.write(result)
            sys.stdout.flush()
