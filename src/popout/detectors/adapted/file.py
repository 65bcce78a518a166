"""The model file: a ZIP archive of JSON and ONNX. ``docs/training.md`` has the fields."""

from __future__ import annotations

import io
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from popout._files import write_atomically
from popout._types import Floats
from popout.detectors.adapted.cues import Frozen
from popout.detectors.adapted.head import Head
from popout.detectors.adapted.method import Adapted
from popout.errors import ModelError, PopoutError, cause
from popout.inference import BACKBONES, Model

FORMAT, VERSION = "popout-adapted", 1
_INDEX = "model.json"


def is_adapted(path: Path) -> bool:
    """Whether a file starts as these do, whatever its name."""
    try:
        with path.open("rb") as file:
            return file.read(4) == b"PK\3\4"
    except OSError:
        return False


def save(detector: Adapted, path: str | os.PathLike[str]) -> None:
    """Write the head with its own copy of each network, whole or not at all."""
    members = {f"network-{k}.onnx": n.model.graph() for k, n in enumerate(detector.networks)}
    fields = {
        "format": FORMAT,
        "version": VERSION,
        "networks": [
            {
                "file": name,
                "backbone": network.model.backbone and network.model.backbone.sha256,
                "side": network.side,
                "layers": network.layers,
            }
            for name, network in zip(members, detector.networks, strict=True)
        ],
        "weights": [array.tolist() for array in detector.head.weights],
        "biases": [array.tolist() for array in detector.head.biases],
        "prior": detector.head.prior,
    }
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w") as archive:
        for name, content in {_INDEX: json.dumps(fields).encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # No date.
    write_atomically(path, written.getvalue())


def load(path: Path) -> Adapted:
    """Return the detector that :func:`save` wrote, or raise :class:`ModelError`."""
    try:
        with zipfile.ZipFile(path) as archive:
            fields = json.loads(archive.read(_INDEX))
            if fields["format"] != FORMAT:
                raise ModelError(f"{path}: not a Popout model")
            if fields["version"] != VERSION:
                raise ModelError(
                    f"{path}: its format is version {fields['version']}, and this release reads "
                    f"{VERSION}; it needs a newer Popout"
                )
            networks = [_network(n, archive.read(n["file"]), path) for n in fields["networks"]]
        head = Head(_arrays(fields["weights"]), _arrays(fields["biases"]), float(fields["prior"]))
    except PopoutError:
        raise
    except (
        OSError,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ModelError(f"{path}: not a Popout model, or damaged: {cause(error)}") from error
    return Adapted(networks=tuple(networks), head=head)


def _network(fields: dict[str, Any], graph: bytes, path: Path) -> Frozen:
    backbone = next((b for b in BACKBONES if b.sha256 == fields["backbone"]), None)
    if fields["backbone"] and not backbone:
        raise ModelError(f"{path}: its backbone is unknown here; it needs a newer Popout")
    return Frozen(
        Model.of(graph, str(path), backbone), int(fields["side"]), tuple(fields["layers"])
    )


def _arrays(lists: list[Any]) -> tuple[Floats, ...]:
    return tuple(np.array(values, np.float32) for values in lists)
