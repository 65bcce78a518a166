"""Any action over many photos, on local cores or a Dask cluster, safe to stop and run again."""

from popout.batch.job import Job
from popout.batch.task import Outcome

__all__ = ["Job", "Outcome"]
