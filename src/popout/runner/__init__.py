"""A bounded, ordered map over local worker processes or a Dask cluster."""

from popout.runner.mapping import Attempt, each, run
from popout.runner.work import WorkerLostError, reserve

__all__ = ["Attempt", "WorkerLostError", "each", "reserve", "run"]
