"""Ranking Saliency, section 5.4: ranking as a last step for other methods"""

from experiments.lab import Lab
from experiments.makers import BASELINES, refined


def run(lab: Lab) -> None:
    results = lab.compare(BASELINES, {f"{name}, refined": refined(name) for name in BASELINES})
    lab.show(results, leads=False)
    lab.gains(results, {f"{name}, refined": name for name in BASELINES})
