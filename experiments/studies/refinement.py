"""Ranking Saliency, section 5.4: ranking as a last step for other methods"""

from experiments.map_functions import BASELINES, refined
from experiments.study_run import StudyRun


def run(study: StudyRun) -> None:
    results = study.compare(BASELINES, {f"{name}, refined": refined(name) for name in BASELINES})
    study.show(results, leads=False)
    study.gains(results, {f"{name}, refined": name for name in BASELINES})
