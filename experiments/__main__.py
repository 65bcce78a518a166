"""Rerun the papers' studies. Each prints Markdown, and saves it with its plots and results."""

from __future__ import annotations

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path

from experiments import studies
from experiments.study_run import StudyRun
from popout.cli.console import say
from popout.errors import PopoutError
from workbench.data import DATA


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the chosen studies. One that fails is reported, and the rest still run."""
    found = {
        module.name: importlib.import_module(f"{studies.__name__}.{module.name}")
        for module in pkgutil.iter_modules(studies.__path__)
    }
    titles = {name: (study.__doc__ or name).splitlines()[0] for name, study in found.items()}
    parser = argparse.ArgumentParser(
        "python -m experiments",
        description=__doc__,
        epilog="studies:\n" + "\n".join(f"  {name:14}{title}" for name, title in titles.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("studies", nargs="*", metavar="STUDY", help="default: all of them")
    for flag, default, text in (
        ("--dataset", DATA / "ECSSD", "photos with masks or boxes (default: $POPOUT_DATA/ECSSD)"),
        ("--fixations", DATA / "OSIE", "photos with fixations (default: $POPOUT_DATA/OSIE)"),
        ("--output", Path("out/experiments"), "where results go (default: out/experiments)"),
    ):
        parser.add_argument(flag, type=Path, default=default, metavar="FOLDER", help=text)
    parser.add_argument("--limit", type=int, metavar="N", help="use N photos, evenly spread")
    parser.add_argument("--jobs", type=int, metavar="N", help="workers (default: one a core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    settings = vars(parser.parse_args(arguments))
    chosen, status = settings.pop("studies") or found, 0
    if unknown := [name for name in chosen if name not in found]:
        parser.error(f"{unknown[0]} is not one of {', '.join(found)}")
    for name in chosen:
        study = StudyRun(name, argparse.Namespace(**settings))
        try:
            study.write(f"## {titles[name]}")
            found[name].run(study)
        except PopoutError as error:
            say(f"{name}: {error}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
