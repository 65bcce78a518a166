"""Ways to divide a picture, all giving one :class:`Regions` type."""

from popout.regions.blending import blend
from popout.regions.meanshift import mean_shift
from popout.regions.partition import Regions
from popout.regions.slic import slic

__all__ = ["Regions", "blend", "mean_shift", "slic"]
