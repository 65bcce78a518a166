"""``popout train``: adapt a method to photos with masks or cut-outs, or fit a MIL detector."""

from __future__ import annotations

import sys
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from popout import evaluation
from popout._options import assignments
from popout.cli import flags
from popout.cli.console import progress, say
from popout.cli.flags import described
from popout.errors import printable
from popout.training import Training, train_to_file


def run(
    dataset: Annotated[str, described("DATASET", "a folder of photos and ground truth")],
    /,
    *,
    output: Annotated[str, described("MODEL", "the file to write"), Parameter(alias="-o")],
    photos: Annotated[str | None, described("FOLDER", "the photos, if no name tells")] = None,
    truth: Annotated[
        str | None, described("PATH", "the masks, the cut-outs or the table of boxes, likewise")
    ] = None,
    kind: Annotated[
        Literal["masks", "boxes"] | None, described("KIND", "which to use, given both")
    ] = None,
    overwrite: Annotated[bool, described("", "replace any file at MODEL")] = False,
    parameters: flags.Parameters = None,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    **options: Any,
) -> int:
    """Check every option first, then train, save, and print the scores."""
    with progress("training") as report:
        trained = train_to_file(
            dataset,
            output,
            photos=photos,
            truth=truth,
            kind=kind,
            overwrite=overwrite,
            parameters=assignments(parameters or ()),
            jobs=jobs,
            scheduler=scheduler,
            progress=report,
            **options,
        )
    for line in trained.left_out.values():
        say(f"left out: {line}")
    say(f"{output}: learned from the {trained.dataset.kind} of {len(trained.photos)} photos")
    if trained.results is not None:
        sys.stdout.write(f"Set aside from {evaluation.table(trained.results)}")
    print(printable(trained.verdict()))
    return 0


app = flags.command("train", run, {"Training": Training}, "DATASET -o MODEL")
