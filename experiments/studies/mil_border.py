"""MIL saliency, Fig. 4: μ, the share of a segment's outline allowed on the border"""

from experiments.bagged import Lessons, compare
from experiments.lab import Lab

SHARES = (0.04, 0, 0.02, 0.08, 0.16, 0.32, 1)


def run(lab: Lab) -> None:
    trained = Lessons(lab).detector()
    changed = {f"μ = {mu}": trained.replace(mu=mu) for mu in SHARES}
    compare(lab, changed | {"no smoothing": trained.replace(smoothing=0)})
