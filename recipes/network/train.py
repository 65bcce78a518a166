"""Train one of Popout's networks on a data set of photos and masks, and write it as ONNX.

    python recipes/network/train.py DATASET -o my.onnx

Run it again to go on after an interruption. The work folder needs about 2 MB for each photo and
3 MB for each scene. Networks that share a work folder share its caches.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import cv2
import export
import fit
import large
import numpy as np
import picker
import torch
from chooser import chooser_file
from coarsen import coarsened
from fit_refiner import refiner_file
from foundation import Features
from instances import cached_instances
from prepare import cached_photos, cached_scenes, held_out, reduced_scenes, training_rows
from restore import blended

import popout
from popout._files import write_atomically
from popout.datasets import load_dataset
from popout.detectors.guided import SHIPPED

_NETWORKS = "guided", "chooser", "large", "outline", "detail", "picker"
_LABELLED_PHOTOS = 650
_KEPT = 0.25
"""The share of the network that was started from, in the weights that are written."""


def trained(arguments: argparse.Namespace, photos: np.ndarray, work: Path) -> bytes:
    """The file of the network that was asked for."""
    name, start, minutes = arguments.network, arguments.start, arguments.minutes
    if name == "picker":
        instances = cached_instances(photos, training_rows(len(photos)), work, _LABELLED_PHOTOS)
        network = picker.fit_picker(photos, instances, start, work, minutes)
        return coarsened(export.picker_file(network, picker.SIDE))

    scenes = cached_scenes(photos, work, arguments.scenes) if arguments.scenes else photos[:0]
    if name in ("outline", "detail"):
        return refiner_file(name, start or SHIPPED, scenes, photos, work, minutes)
    scenes = reduced_scenes(scenes, work) if len(scenes) else scenes
    if name == "chooser":
        return chooser_file(photos, scenes, work, minutes)

    teacher = Features(work, "photos", len(photos))
    teacher.extract(photos, held_out(len(photos)))
    if name == "large":
        for file, data in large.sam_files().items():
            write_atomically(arguments.output.with_name(file), data)
        return large.prior_file(photos, teacher, scenes, work, minutes)
    graph = export.saliency_graph(fit.fit(photos, teacher, scenes, start, work, minutes), fit.SIDE)
    graph = blended(graph, start, _KEPT) if start else graph
    return export.packed(graph, 8, popout_format=export.FORMAT_VERSION, side=fit.SIDE)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("dataset", type=Path)
    add("-o", "--output", type=Path, required=True)
    add("--network", choices=_NETWORKS, default="guided")
    add("--start", type=Path, help="a saliency network to go on from, or to refine the maps of")
    add("--scenes", type=int, default=0, help="how many studio scenes to make and train on too")
    add("--minutes", type=float, default=95, help="training time (default: 95)")
    add("--threads", type=int, default=torch.get_num_threads())
    add("--work", type=Path, help="caches and checkpoints (default: OUTPUT.work)")
    arguments = parser.parse_args()
    needs_scenes = arguments.network not in ("guided", "picker")
    if (arguments.scenes or needs_scenes) and arguments.scenes <= fit.SPARE_SCENES:
        parser.error(f"--scenes must be over {fit.SPARE_SCENES}, the number kept for validation")
    torch.set_num_threads(arguments.threads)
    cv2.setNumThreads(1)

    dataset = load_dataset(arguments.dataset, kind="masks")
    if len(dataset) < 20:
        raise popout.DataError(f"{arguments.dataset}: at least 20 photos are needed")
    work = arguments.work or arguments.output.with_suffix(".work")
    listing = "".join(
        f"{path.resolve()} {path.stat().st_size}\n" for path in dataset.files()
    ).encode(errors="replace")
    if (work / "files.txt").exists() and (work / "files.txt").read_bytes() != listing:
        raise popout.DataError(
            f"{work}: it was made from other photos; delete it, or use another --work"
        )
    write_atomically(work / "files.txt", listing)
    write_atomically(arguments.output, trained(arguments, cached_photos(dataset, work), work))


if __name__ == "__main__":
    try:
        main()
    except popout.PopoutError as error:
        sys.exit(str(error))
