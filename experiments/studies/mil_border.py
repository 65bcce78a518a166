"""MIL saliency, Fig. 4: μ, the share of a segment's outline allowed on the border"""

from experiments.bagged import TrainingBags, compare
from experiments.study_run import StudyRun

SHARES = (0.04, 0, 0.02, 0.08, 0.16, 0.32, 1)


def run(study: StudyRun) -> None:
    trained = TrainingBags(study).detector()
    changed = {f"μ = {mu}": trained.replace(mu=mu) for mu in SHARES}
    compare(study, changed | {"no smoothing": trained.replace(smoothing=0)})
