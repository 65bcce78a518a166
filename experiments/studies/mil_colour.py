"""MIL saliency, Fig. 2: colour spaces"""

from experiments.bagged import Lessons, compare
from experiments.lab import Lab
from popout.features.contrast import COLOUR_SPACES


def run(lab: Lab) -> None:
    compare(lab, {space: Lessons(lab, colour_space=space).detector() for space in COLOUR_SPACES})
