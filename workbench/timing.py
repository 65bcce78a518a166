"""Timing several ways to do one job."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any


def race(
    runners: Mapping[str, Callable[[Any], object]], inputs: Sequence[Any], rounds: int = 3
) -> dict[str, float]:
    """Mean seconds for one input. The runners take turns, and each one's median round counts."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for run in runners.values():
        run(inputs[0])
    for _ in range(rounds):
        for name, run in runners.items():
            started = time.perf_counter()
            for item in inputs:
                run(item)
            times[name].append((time.perf_counter() - started) / len(inputs))
    return {name: statistics.median(found) for name, found in times.items()}
