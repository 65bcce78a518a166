"""``mask``: the subject in white on black."""

from __future__ import annotations

import numpy as np

from popout._types import Array
from popout.actions.base import Action, Result
from popout.analysis import Analysis
from popout.image.resample import size_of
from popout.image.write import Picture


class Mask(Action):
    """Separate the subject from the background."""

    def results(self, analysis: Analysis) -> list[Result]:
        return [
            Picture(mask(analysis).view(np.uint8) * np.uint8(255), credit=analysis.source.credit)
        ]


def mask(analysis: Analysis) -> Array:
    """Where the cut-out is over half opaque. A ready map at full size is only thresholded."""
    from popout.actions.matting import matte

    if analysis.given is not None and size_of(analysis.given) == analysis.size:
        return analysis.saliency > analysis.threshold
    return matte(analysis)[..., 3] > 127
