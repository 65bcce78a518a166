"""A photo's state, from a source and a detector."""

from popout.analysis.hints import Hint
from popout.analysis.request import Image, Request
from popout.analysis.state import Analysis

__all__ = ["Analysis", "Hint", "Image", "Request"]
