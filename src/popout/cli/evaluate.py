"""``popout eval``: score methods and folders of maps on data sets."""

from __future__ import annotations

import argparse
import sys

from popout.cli import flags
from popout.cli.console import progress, say
from popout.datasets import KINDS
from popout.detectors import DEFAULT
from popout.evaluation import Job, Rules, table
from popout.evaluation.job import notices
from popout.scoring.measures.catalogue import MEASURES


def configure(parser: argparse.ArgumentParser, name: str) -> None:
    """Add the arguments."""
    parser.add_argument(
        "datasets", nargs="+", metavar="DATASET", help="folders, or results saved by --json"
    )
    several = {"action": "append", "default": []}
    groups: dict[str, list[tuple[str, str, str, dict]]] = {
        "what to compare": [
            (
                "--method",
                "M",
                f"a method, a model or module:function (default: {DEFAULT})",
                several,
            ),
            ("--maps", "FOLDER", "ready maps, named after the photos", several),
        ],
        "data set": [
            ("--photos", "FOLDER", "the photos, if their folder's name does not tell", {}),
            ("--truth", "PATH", "the folder or table of ground truth, likewise", {}),
            ("--kind", "|".join(KINDS), "which ground truth to use, if there are several", {}),
            ("--limit", "N", "use only N photos, evenly spread", {}),
        ],
        "output": [
            ("--json", "FILE", "all figures, curves and each photo's scores", {}),
            ("--report", "FILE.html", "one page with tables, plots and examples", {}),
            ("--table", "FILE", "the table, as .csv, .md, .tex or .txt", several),
            ("--scores", "FILE.csv", "each photo's scores", {}),
            ("--save-maps", "FOLDER", "each method's maps", {}),
            ("--measures", "A,B", f"the tables' columns, from {', '.join(MEASURES)}", {}),
        ],
    }
    for title, arguments in groups.items():
        group = parser.add_argument_group(title)
        for flag, form, text, settings in arguments:
            group.add_argument(flag, metavar=form, help=text, **settings)
    group.add_argument("--overwrite", action="store_true", help="let outputs replace other files")
    flags.add_options(parser.add_argument_group("rules"), Rules.options())
    flags.add_parameters(parser)
    flags.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    """Check every option first, then score, save and print."""
    job = Job(
        arguments.datasets,
        methods=arguments.method,
        parameters=flags.parameters(arguments),
        maps=arguments.maps,
        photos=arguments.photos,
        truth=arguments.truth,
        kind=arguments.kind,
        limit=arguments.limit,
        measures=arguments.measures,
        json=arguments.json,
        report=arguments.report,
        table_files=arguments.table,
        scores=arguments.scores,
        save_maps=arguments.save_maps,
        overwrite=arguments.overwrite,
        **flags.given_options(arguments, Rules.options()),
    )
    with progress("scoring") as report:
        results = job.score(jobs=arguments.jobs, scheduler=arguments.scheduler, progress=report)
    for line in notices(results):
        say(line)
    try:  # Whatever fails, hours of figures are not lost.
        job.save(results)
    finally:
        sys.stdout.write(table(results, "text", job.measures))
    return 0
