"""Train one of Popout's networks on a data set of photos and masks, and write it as ONNX.

    python recipes/network/train.py DATASET -o my.onnx

Run it again to go on after an interruption. The work folder needs about 1 MB for each photo and
2.5 MB for each scene. Networks that share a work folder share its caches.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import cv2
import export
import export_large
import fit
import numpy as np
import picker
import torch
from fit_refiner import fit_refiner
from foundation import Features
from head import fit_head
from instances import cached_instances
from prepare import cached_photos, cached_scenes, held_out, reduced_scenes, training_rows
from restore import blended

import popout
from popout._files import write_atomically
from popout.datasets import load_dataset

_SCENES_FOR_HEAD, _LABELLED_PHOTOS, _LARGE_GRID = 1100, 650, 24
_KEPT = 0.25
"""The share of the network that was started from, in the weights that are written."""


def trained(arguments: argparse.Namespace, photos: np.ndarray, work: Path) -> bytes:
    """The file of the network that was asked for."""
    name, start, minutes = arguments.network, arguments.start, arguments.minutes
    if name == "picker":
        instances = cached_instances(photos, training_rows(len(photos)), work, _LABELLED_PHOTOS)
        network = picker.fit_picker(photos, instances, start, work, minutes)
        return export.picker_file(network, picker.SIDE)

    scenes = cached_scenes(photos, work, arguments.scenes) if arguments.scenes else None
    if name in ("outline", "detail"):
        base = popout.detector(start or "guided")

        def guess(rgb: np.ndarray, side: int) -> np.ndarray:
            method = base.replace(scale=side / int(base.session.metadata["side"]))
            return method.read_outputs(*method.infer([method.prepare(rgb)]))[0]

        return export.refiner_file(fit_refiner(name, scenes, photos, guess, work, minutes))

    scenes = photos[:0] if scenes is None else reduced_scenes(scenes, work)
    teacher = Features(work, "photos", len(photos))
    teacher.extract(photos, held_out(len(photos)))
    if name == "guided":
        network = fit.fit(photos, teacher, scenes, start, work, minutes)
        file = export.saliency_file(network, fit.SIDE)
        return blended(file, start, _KEPT) if start else file
    scenes = scenes[:_SCENES_FOR_HEAD]
    seen = Features(work, "scenes", len(scenes))
    seen.extract(scenes, np.arange(0))
    head = fit_head((photos, teacher), (scenes, seen), work, minutes)
    for file, data in export_large.sam_files().items():
        write_atomically(arguments.output.with_name(file), data)
    return export_large.prior_file(head, teacher.axes_file, _LARGE_GRID)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("dataset", type=Path)
    add("-o", "--output", type=Path, required=True)
    add("--network", choices=["guided", "large", "outline", "detail", "picker"], default="guided")
    add("--start", type=Path, help="a saliency network to go on from, or to refine the maps of")
    add("--scenes", type=int, default=0, help="how many studio scenes to make and train on too")
    add("--minutes", type=float, default=95, help="training time (default: 95)")
    add("--threads", type=int, default=torch.get_num_threads())
    add("--work", type=Path, help="caches and checkpoints (default: OUTPUT.work)")
    arguments = parser.parse_args()
    needs_scenes = arguments.network in ("large", "outline", "detail")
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
