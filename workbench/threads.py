"""One thread for every library, so that times compare and models repeat."""

import os


def use_one_thread() -> None:
    """Call before NumPy, OpenCV or libvips is imported."""
    for name in (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
        "VIPS_CONCURRENCY",
    ):
        os.environ[name] = "1"
