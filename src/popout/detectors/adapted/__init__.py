"""A network method adapted to a user's own photos, and its file."""

from popout.detectors.adapted.file import is_adapted, load, save
from popout.detectors.adapted.method import Adapted

__all__ = ["Adapted", "is_adapted", "load", "save"]
