"""A bounded, ordered map over local worker processes or a Dask cluster."""

from popout.runner.mapping import Attempt, each, run
from popout.runner.needs import Needs, how_many_fit
from popout.runner.work import WorkerLostError, reserve

__all__ = ["Attempt", "Needs", "WorkerLostError", "each", "how_many_fit", "reserve", "run"]
