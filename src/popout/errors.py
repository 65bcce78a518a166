"""The errors that Popout raises for bad input. Each message is one line that names the cause."""

from __future__ import annotations

import importlib
from types import ModuleType


class PopoutError(Exception):
    """The root of all of Popout's own errors."""


class ImageError(PopoutError, ValueError):
    """A picture cannot be read."""


class LimitError(ImageError):
    """An input or a requested result is over a stated limit."""


class OptionError(PopoutError, ValueError):
    """An option has a value that cannot be used."""


class ModelError(PopoutError, ValueError):
    """A model file is damaged, is no model, or comes from a newer release."""


class DataError(PopoutError, ValueError):
    """A data set, a results file or a set of bags is incomplete or inconsistent."""


class StorageError(PopoutError, OSError):
    """A result cannot be written, or a store cannot be reached."""


class DownloadError(PopoutError, OSError):
    """A method's pretrained weights are not on this machine, and cannot be fetched."""


class MissingExtraError(PopoutError, ImportError):
    """An optional feature is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{module} is not installed; in a clone of Popout, run: pip install '.[{extra}]';"
            f" or with the URL of its wheel or repository: pip install 'popout[{extra}] @ URL'"
        ) from error


def cause(error: BaseException) -> str:
    """Return what went wrong as one line, without the file name that ``OSError`` adds."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())


def printable(text: str) -> str:
    """Spell out line breaks, control characters and stray bytes, as file names can hold them."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
