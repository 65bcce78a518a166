"""Where training runs, and in which number format."""

from __future__ import annotations

import functools
import timeit

import torch


def pick_device() -> torch.device:
    """The GPU if there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@functools.cache
def prefers_bfloat16() -> bool:
    """Whether bfloat16 is quicker here. A CPU that must emulate it trains 15 times slower."""

    def seconds(dtype: torch.dtype) -> float:
        square = torch.ones(768, 768, dtype=dtype, device=pick_device())
        return min(timeit.repeat(lambda: (square @ square)[0, 0].item(), number=1, repeat=5))

    return pick_device().type == "cuda" or seconds(torch.bfloat16) < seconds(torch.float32)
