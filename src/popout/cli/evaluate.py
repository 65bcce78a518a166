"""``popout eval``: score methods and folders of maps on a data set."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from popout import evaluation
from popout._options import choice, listed, number, parsed
from popout.cli import flags
from popout.cli.console import progress, say
from popout.detectors import DEFAULT, Detector, detector
from popout.errors import OptionError, require
from popout.evaluation import Results, Rules
from popout.evaluation.comparison import protect
from popout.evaluation.contenders import named
from popout.evaluation.layouts import KINDS
from popout.evaluation.measures import MEASURES, columns, measures_of
from popout.evaluation.tables import table_format


def configure(parser: argparse.ArgumentParser, name: str) -> None:
    """Add the arguments."""
    parser.add_argument("dataset", metavar="DATASET", help="a folder, or results saved by --json")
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
    flags.add_options(parser.add_argument_group("rules"), Rules.options())
    flags.add_parameters(parser)
    flags.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    """Check every option first, then score, save and print."""
    measures = parsed("measures", listed(choice(*MEASURES)), arguments.measures or ())
    for path in arguments.table:
        table_format(path)
    if arguments.report:
        require("matplotlib", "report")
    outputs = [p for p in (arguments.json, arguments.report, arguments.scores) if p]
    outputs += arguments.table
    if Path(arguments.dataset).suffix.lower() == ".json":
        if arguments.method or arguments.maps or arguments.save_maps:
            raise OptionError(f"{arguments.dataset}: saved results take no methods or maps")
        protect([arguments.dataset], outputs)
        results = Results.load(arguments.dataset)
    else:
        results = _evaluate(arguments, outputs, measures)

    for line in (*results.left_out.values(), *results.notes()):
        say(line)
    try:  # Whatever fails, hours of figures are not lost.
        if arguments.json:
            results.save(arguments.json)
        if arguments.scores:
            evaluation.save_scores(results, arguments.scores)
        for path in arguments.table:
            evaluation.save_table(results, path, measures)
        if arguments.report:
            evaluation.save_report(results, arguments.report, measures)
    finally:
        sys.stdout.write(evaluation.table(results, "text", measures))
    return 0


def _evaluate(arguments: argparse.Namespace, outputs: list[str], measures: list[str]) -> Results:
    rules = flags.given_options(arguments, Rules.options())
    limit = arguments.limit and parsed("limit", number(1, whole=True), arguments.limit)
    methods = _methods(arguments)
    protect([model for model in arguments.method if Path(model).is_file()], outputs)
    dataset = evaluation.load_dataset(
        arguments.dataset,
        photos=arguments.photos,
        truth=arguments.truth,
        kind=arguments.kind,
        keep_going=rules.get("keep_going", False),
    )
    protect(dataset.files(), outputs)
    columns(measures_of(dataset.kind), measures)
    with progress(dataset.name) as report:
        return evaluation.evaluate(
            dataset.subset(limit),
            methods,
            arguments.maps,
            save_maps=arguments.save_maps,
            outputs=outputs,
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            progress=report,
            **rules,
        )


def _methods(arguments: argparse.Namespace) -> dict[str, Detector]:
    """The methods by label. ``--set`` changes each one that has the parameter."""
    given = named(arguments.method or ([] if arguments.maps else [DEFAULT]))
    methods = {label: detector(method) for label, method in given.items()}
    for name, value in flags.parameters(arguments).items():
        having = [k for k, m in methods.items() if any(o.name == name for o in m.options())]
        if not having:
            raise OptionError(f"set: none of the methods has a parameter {name}")
        methods |= {label: methods[label].replace(**{name: value}) for label in having}
    return methods
