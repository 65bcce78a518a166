"""Any action over many photos, on local cores or a Dask cluster, safe to stop and run again."""

from popout.batch.job import Job
from popout.batch.lists import read_list
from popout.batch.outcome import Outcome

__all__ = ["Job", "Outcome", "read_list"]
