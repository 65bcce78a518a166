"""MIL saliency, Fig. 2: colour spaces"""

from experiments.bagged import TrainingBags, compare
from experiments.study_run import StudyRun
from popout.features.contrast import COLOUR_SPACES


def run(study: StudyRun) -> None:
    compare(
        study,
        {space: TrainingBags(study, colour_space=space).detector() for space in COLOUR_SPACES},
    )
