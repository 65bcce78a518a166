"""Speed and accuracy beside the peers. Importing this package sets one thread for all."""

import os

for _name in (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "VIPS_CONCURRENCY",
):
    os.environ[_name] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # For commands that import it without Popout.
