"""``popout train``: fit a MIL detector to photos with masks or boxes."""

from __future__ import annotations

import argparse
import sys

from popout import evaluation
from popout.cli import flags
from popout.cli.console import progress, say
from popout.evaluation.comparison import protect
from popout.training import Training, train


def configure(parser: argparse.ArgumentParser, name: str) -> None:
    """Add the arguments."""
    parser.add_argument("dataset", metavar="DATASET", help="a folder of photos and ground truth")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    parser.add_argument("--photos", metavar="FOLDER", help="the photos, if no name tells")
    parser.add_argument("--truth", metavar="PATH", help="the masks or the table of boxes, likewise")
    parser.add_argument("--kind", choices=("masks", "boxes"), help="which to use, given both")
    flags.add_options(parser, Training.options())
    flags.add_parameters(parser)
    flags.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    """Check every option first, then train, save, and print the scores."""
    given, parameters = (
        flags.given_options(arguments, Training.options()),
        flags.parameters(arguments),
    )
    training = Training(**given)
    training.configured(parameters)
    where = {name: getattr(arguments, name) for name in ("photos", "truth", "kind")}
    dataset = evaluation.load_dataset(arguments.dataset, keep_going=training.keep_going, **where)
    protect(dataset.files(), [arguments.output])
    given |= parameters | {"jobs": arguments.jobs, "scheduler": arguments.scheduler}
    with progress(dataset.name) as report:
        trained = train(dataset, progress=report, **given)
    trained.save(arguments.output)
    for line in trained.left_out.values():
        say(f"left out: {line}")
    say(f"{arguments.output}: learned from the {dataset.kind} of {len(trained.photos)} photos")
    if trained.results is not None:
        sys.stdout.write(f"Set aside from {evaluation.table(trained.results)}")
    return 0
