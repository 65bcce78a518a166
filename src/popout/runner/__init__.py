"""A bounded, ordered map over local worker processes or a Dask cluster."""

from popout.runner.mapping import Outcome, run
from popout.runner.work import WorkerLostError, reserve

__all__ = ["Outcome", "WorkerLostError", "reserve", "run"]
