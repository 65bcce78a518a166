"""Train the network behind ``guided`` on a data set of photos and masks, and write it as ONNX.

    python recipes/network/train.py DATASET -o my.onnx

Run it again to go on after an interruption. The work folder needs about 0.5 MB for each photo.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import cv2
import torch
from export import export
from fit import SIDE, fit
from prepare import cached_photos, cached_teacher, held_out

from popout import PopoutError
from popout._files import write_atomically
from popout.evaluation import load_dataset


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("dataset", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=95, help="training time (default: 95)")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--work", type=Path, help="caches and checkpoint (default: OUTPUT.work)")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    cv2.setNumThreads(1)

    dataset = load_dataset(arguments.dataset, kind="masks")
    if len(dataset) < 20:
        raise PopoutError(f"{arguments.dataset}: at least 20 photos are needed")
    work = arguments.work or arguments.output.with_suffix(".work")
    listing = "".join(
        f"{path.resolve()} {path.stat().st_size}\n" for path in dataset.files()
    ).encode(errors="replace")
    if (work / "files.txt").exists() and (work / "files.txt").read_bytes() != listing:
        raise PopoutError(
            f"{work}: it was made from other photos; delete it, or use another --work"
        )
    write_atomically(work / "files.txt", listing)

    photos = cached_photos(dataset, work)
    network = fit(
        photos, cached_teacher(photos, work), held_out(len(photos)), work, arguments.minutes
    )
    write_atomically(arguments.output, export(network, SIDE))


if __name__ == "__main__":
    try:
        main()
    except PopoutError as error:
        sys.exit(str(error))
