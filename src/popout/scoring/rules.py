"""The options of scoring."""

from __future__ import annotations

from popout._options import Options, flag, number, option
from popout.scoring.measures import fixations


class Rules(Options):
    """How maps and ground truth are treated before they are scored."""

    resize: bool = option(flag, "resize each map to its ground truth", default=False)
    keep_going: bool = option(
        flag, "leave out photos that cannot be scored, and list them", default=False
    )
    mattes: bool = option(
        flag, "read the masks as alpha, and score each method's cut-out too", default=False
    )
    blur: float = option(
        number(0, 1),
        "fixations: σ of the blur on a method's map, as a share of its longer side",
        default=fixations.BLUR,
    )
    sigma: float = option(
        number(0, ends=False),
        "fixations: σ in pixels that turns points into a density",
        default=fixations.SIGMA,
    )
    filter_fixations: bool = option(
        flag, "fixations: keep the 90% nearest to three k-means centres", default=False
    )
