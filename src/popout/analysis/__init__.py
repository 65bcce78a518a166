"""One photo, the options that analysed it, and its segmentation and matte."""

from popout.analysis.analysing import Finder, ImageLike, analyse, detect
from popout.analysis.hints import HINT_KINDS, Hint, HintLike, group_hints
from popout.analysis.marks import Marks
from popout.analysis.options import AnalysisOptions
from popout.analysis.state import Analysis

__all__ = [
    "HINT_KINDS",
    "Analysis",
    "AnalysisOptions",
    "Finder",
    "Hint",
    "HintLike",
    "ImageLike",
    "Marks",
    "analyse",
    "detect",
    "group_hints",
]
