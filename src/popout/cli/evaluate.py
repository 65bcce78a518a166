"""``popout eval``: score methods and folders of maps on data sets."""

from __future__ import annotations

import sys
from typing import Annotated, Any

from cyclopts import Group

from popout._options import assignments
from popout.cli import flags
from popout.cli.console import progress, say
from popout.cli.flags import described
from popout.datasets import KINDS
from popout.detectors import DEFAULT
from popout.evaluation import Job, Rules, tables
from popout.evaluation.job import notices
from popout.scoring.measures.catalogue import MEASURES

_WHAT, _DATA = Group("What to compare", sort_key=-2), Group("Data set", sort_key=-1)
_OUT = Group("Output", sort_key=5)
_Text = str | None
_Texts = list[str] | None


def run(
    *datasets: Annotated[str, described("DATASET", "folders, or results saved by --json")],
    method: Annotated[
        _Texts,
        described("METHOD", f"a method, a model or module:function (default: {DEFAULT})", _WHAT),
    ] = None,
    maps: Annotated[
        _Texts, described("FOLDER", "ready maps, named after the photos", _WHAT)
    ] = None,
    photos: Annotated[
        _Text, described("FOLDER", "the photos, if their folder's name does not tell", _DATA)
    ] = None,
    truth: Annotated[
        _Text, described("PATH", "the folder or table of ground truth, likewise", _DATA)
    ] = None,
    kind: Annotated[
        _Text, described("|".join(KINDS), "which ground truth to use, if there are several", _DATA)
    ] = None,
    limit: Annotated[_Text, described("N", "use only N photos, evenly spread", _DATA)] = None,
    json: Annotated[
        _Text, described("FILE", "all figures, curves and each photo's scores", _OUT)
    ] = None,
    report: Annotated[
        _Text, described("FILE.html", "one page with tables, plots and examples", _OUT)
    ] = None,
    table: Annotated[
        _Texts, described("FILE", "the table, as .csv, .md, .tex or .txt", _OUT)
    ] = None,
    scores: Annotated[_Text, described("FILE.csv", "each photo's scores", _OUT)] = None,
    save_maps: Annotated[_Text, described("FOLDER", "each method's maps", _OUT)] = None,
    measures: Annotated[
        _Text, described("A,B", f"the tables' columns, from {', '.join(MEASURES)}", _OUT)
    ] = None,
    overwrite: Annotated[bool, described("", "let outputs replace other files", _OUT)] = False,
    parameters: flags.Parameters = None,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    **rules: Any,
) -> int:
    """Check every option first, then score, save and print."""
    job = Job(
        datasets,
        methods=method or (),
        parameters=assignments(parameters or ()),
        maps=maps or (),
        photos=photos,
        truth=truth,
        kind=kind,
        limit=limit,
        measures=measures,
        json=json,
        report=report,
        table_files=table or (),
        scores=scores,
        save_maps=save_maps,
        overwrite=overwrite,
        **rules,
    )
    with progress("scoring") as advance:
        results = job.score(jobs=jobs, scheduler=scheduler, progress=advance)
    for line in notices(results):
        say(line)
    try:  # Whatever fails, hours of figures are not lost.
        job.save(results)
    finally:
        sys.stdout.write(tables.table(results, "text", job.measures))
    return 0


app = flags.command("eval", run, {"Rules": Rules}, "DATASET...")
