"""``mask``: the subject in white on black."""

from __future__ import annotations

import numpy as np

from popout._options import flag, option
from popout._types import Bools
from popout.actions.base import Action
from popout.analysis import Analysis
from popout.image.write import Picture


class Mask(Action):
    """Separate the subject from the background."""

    soft: bool = option(flag, "give the cut-out's alpha, in shades of grey", default=False)

    def results(self, analysis: Analysis) -> list[Picture]:
        levels = analysis.matte.alpha if self.soft else mask(analysis) * np.uint8(255)
        return [Picture(levels, credit=analysis.source.credit)]


def mask(analysis: Analysis) -> Bools:
    """Where the cut-out is over half opaque."""
    return analysis.matte.alpha > 127
