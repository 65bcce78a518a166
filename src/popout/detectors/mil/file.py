"""The model file: JSON in gzip, whose checksum shows damage. ``docs/training.md`` has the fields.

A version also fixes how the features are computed. To change that, raise ``VERSION`` and keep the
old way for older files.
"""

from __future__ import annotations

import gzip
import json
import os
import zlib

from popout._files import write_atomically
from popout.detectors.mil.method import MultipleInstance
from popout.detectors.mil.model import Model
from popout.errors import ModelError, cause

FORMAT, VERSION = "popout-mil", 1


def save(detector: MultipleInstance, path: str | os.PathLike[str]) -> None:
    """Write the model with its parameters, whole or not at all."""
    fields = {
        "format": FORMAT,
        "version": VERSION,
        "parameters": {o.name: getattr(detector, o.name) for o in detector.options()},
        **detector.model.to_lists(),
    }
    write_atomically(path, gzip.compress(json.dumps(fields).encode(), mtime=0))


def load(path: str | os.PathLike[str]) -> MultipleInstance:
    """Return the detector that :func:`save` wrote, or raise :class:`ModelError`."""
    try:
        with gzip.open(path) as file:
            fields = json.load(file)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError) as error:
        raise ModelError(f"{path}: not a Popout model, or damaged: {cause(error)}") from error
    except OSError as error:
        raise ModelError(f"{path}: {cause(error)}") from error
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise ModelError(f"{path}: not a Popout model")
    if (version := fields.get("version")) != VERSION:
        raise ModelError(
            f"{path}: its format is version {version}, and this release reads {VERSION}; "
            "it needs a newer Popout"
        )
    try:
        parameters = {o.name: fields["parameters"][o.name] for o in MultipleInstance.options()}
        return MultipleInstance(model=Model.from_lists(fields), **parameters)
    except KeyError as error:
        raise ModelError(f"{path}: the model is damaged: {error} is missing or unknown") from error
    except (TypeError, ValueError) as error:
        raise ModelError(f"{path}: the model is damaged: {cause(error)}") from error
