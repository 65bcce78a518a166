"""What each measure is called in tables, and which way is better."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from popout.errors import OptionError


class Measure(NamedTuple):
    """A column of a table."""

    title: str
    definition: str
    usual: bool = False
    """Whether tables show it unasked."""
    lower_is_better: bool = False


_OBJECTS = {
    "max_f": Measure("max F", "the peak of the mean of each photo's F curve, β² = 0.3", True),
    "max_f_of_means": Measure("max F(P,R)", "the peak F of mean precision and mean recall", True),
    "mean_f": Measure("mean F", "F averaged over the 256 thresholds"),
    "adaptive_precision": Measure("adp P", "precision at twice the map's mean"),
    "adaptive_recall": Measure("adp R", "recall at twice the map's mean"),
    "adaptive_f": Measure("adp F", "the mean of each photo's F at twice the map's mean", True),
    "adaptive_f_of_means": Measure("adp F(P,R)", "F of the mean adaptive precision and recall"),
    "adaptive_f_05": Measure("adp F0.5", "adp F with a weight of 0.5 in place of 0.3"),
    "adaptive_f_05_of_means": Measure("adp F0.5(P,R)", "adp F(P,R) with a weight of 0.5"),
    "weighted_f": Measure("wF", "weighted F, β² = 1", True),
    "auc": Measure("AUC", "the area under the mean ROC curve", True),
    "mean_auc": Measure("mean AUC", "the mean of each photo's ROC area"),
    "mae": Measure("MAE", "the mean absolute error; lower is better", True, True),
    "s_measure": Measure("S", "the structure measure, α = 0.5", True),
    "max_e": Measure("max E", "the peak of the mean enhanced-alignment curve", True),
    "mean_e": Measure("mean E", "E averaged over the 256 thresholds"),
    "adaptive_e": Measure("adp E", "E at twice the map's mean"),
    "iou": Measure("IoU", "the overlap with the unstretched map above 0.5", True),
}
_FIXATIONS = {
    "auc_judd": Measure("AUC-Judd", "the ROC area of fixated against other pixels", True),
    "shuffled_auc": Measure("sAUC", "the ROC area against other photos' fixations", True),
    "nss": Measure("NSS", "the standardised map's mean at the fixations", True),
    "similarity": Measure("SIM", "the overlap of the map and the density", True),
    "cc": Measure("CC", "the correlation of the map and the density", True),
    "kl": Measure("KL", "the map's divergence from the density; lower is better", True, True),
}
MATTES = {
    "soft_iou": Measure("soft IoU", "Σ min / Σ max of the cut-out's alpha and the true one", True),
    "edge_error": Measure(
        "edge error", "the mean alpha error near true edges; lower is better", True, True
    ),
}
MEASURES = _OBJECTS | MATTES | _FIXATIONS


def measures_of(kind: str) -> list[str]:
    """The measures that this kind of ground truth can give."""
    return list({"masks": _OBJECTS | MATTES, "boxes": _OBJECTS, "fixations": _FIXATIONS}[kind])


def columns(available: Sequence[str], wanted: Sequence[str] | None = None) -> list[str]:
    """The ``wanted`` measures, checked; by default the usual ones among those available."""
    known = [name for name in MEASURES if name in available]
    for name in wanted or ():
        if name not in known:
            raise OptionError(f"measures: expected some of {', '.join(known)}, got {name!r}")
    return list(wanted or (name for name in known if MEASURES[name].usual))
