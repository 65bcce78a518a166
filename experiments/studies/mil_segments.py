"""MIL saliency, section VI-C: mean shift's bandwidths and smallest region"""

from experiments.bagged import TrainingBags, compare
from experiments.study_run import StudyRun

NAMES = ("spatial_bandwidth", "colour_bandwidth", "min_region")
CHOICES = (
    (15, 10.5, 500),
    (7, 6.5, 20),
    (7, 10.5, 500),
    (15, 6.5, 500),
    (15, 15, 500),
    (15, 10.5, 100),
    (15, 10.5, 2000),
)


def run(study: StudyRun) -> None:
    settings = {str(values): dict(zip(NAMES, values, strict=True)) for values in CHOICES}
    compare(
        study,
        {label: TrainingBags(study, **chosen).detector() for label, chosen in settings.items()},
    )
