"""``popout train``: fit a MIL detector to photos with masks or boxes."""

from __future__ import annotations

import argparse
import sys

from popout import evaluation
from popout.cli import flags
from popout.cli.console import progress, say
from popout.training import Training, train_to_file


def configure(parser: argparse.ArgumentParser, name: str) -> None:
    """Add the arguments."""
    parser.add_argument("dataset", metavar="DATASET", help="a folder of photos and ground truth")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    parser.add_argument("--photos", metavar="FOLDER", help="the photos, if no name tells")
    parser.add_argument("--truth", metavar="PATH", help="the masks or the table of boxes, likewise")
    parser.add_argument("--kind", choices=("masks", "boxes"), help="which to use, given both")
    parser.add_argument("--overwrite", action="store_true", help="replace any file at MODEL")
    flags.add_options(parser, Training.options())
    flags.add_parameters(parser)
    flags.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    """Check every option first, then train, save, and print the scores."""
    settings = flags.given_options(arguments, Training.options())
    settings["parameters"] = flags.parameters(arguments)
    for name in ("photos", "truth", "kind", "overwrite", "jobs", "scheduler"):
        settings[name] = getattr(arguments, name)
    with progress("training") as report:
        trained = train_to_file(arguments.dataset, arguments.output, progress=report, **settings)
    for line in trained.left_out.values():
        say(f"left out: {line}")
    kind, count = trained.dataset.kind, len(trained.photos)
    say(f"{arguments.output}: learned from the {kind} of {count} photos")
    if trained.results is not None:
        sys.stdout.write(f"Set aside from {evaluation.table(trained.results)}")
    return 0
