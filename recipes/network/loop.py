"""The training loop of every network: a budget in minutes, checkpoints, and averaged weights."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from hardware import pick_device, prefers_bfloat16
from torch import Tensor, nn

CHECKPOINTS = 10
_WARM_UP = 150


def train(
    network: nn.Module,
    groups: list[dict],
    loss: Callable[..., Tensor],
    batches: Callable[[int], Iterator[Sequence[np.ndarray]]],
    report: Callable[[nn.Module], str],
    checkpoint: Path,
    minutes: float,
    compiled: bool = True,
) -> nn.Module:
    """Return the averaged network after ``minutes``, continuing from ``checkpoint`` if it exists.

    ``groups`` are AdamW's, with their highest rates. ``batches(seed)`` yields the arrays, each
    (N, H, W, C), that ``loss(network, *tensors)`` gets as (N, C, H, W).
    """
    device, half = pick_device(), prefers_bfloat16()
    network.to(device, memory_format=torch.channels_last)
    average, rates = copy.deepcopy(network).eval(), [group["lr"] for group in groups]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.03, fused=True)
    parts = {"network": network, "average": average, "optimiser": optimiser}
    step, spent = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        step, spent = saved["step"], saved["spent"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    # On a CPU only the time that it really got counts, so other work does not cut training short.
    alone = device.type == "cpu" and torch.get_num_threads() == 1
    clock = time.process_time if alone else time.monotonic
    examples, loss = batches(step), torch.compile(loss, dynamic=False) if compiled else loss
    while spent < 60 * minutes:
        stop, losses = min(spent + 60 * minutes / CHECKPOINTS, 60 * minutes), []
        while spent < stop:
            started, progress = clock(), spent / (60 * minutes)
            pace = min(1, (step + 1) / _WARM_UP) * min(1, 0.01 + (1 - progress) / 0.75)
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * pace
            batch = (torch.from_numpy(a).to(device).permute(0, 3, 1, 2) for a in next(examples))
            with torch.autocast(device.type, torch.bfloat16, enabled=half):
                value = loss(network, *batch)
            optimiser.zero_grad()
            value.backward()
            optimiser.step()
            if step % 4 == 0:
                _follow(average, network, step // 4)
            losses.append(value.item())
            step, spent = step + 1, spent + min(clock() - started, 5)  # Compiling is not training.
        state = {name: part.state_dict() for name, part in parts.items()}
        torch.save({**state, "step": step, "spent": spent}, checkpoint.with_suffix(".partial"))
        checkpoint.with_suffix(".partial").replace(checkpoint)
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=half):
            found = report(average)
        print(f"{spent / 60:.0f} min, step {step}: loss {np.mean(losses):.4f}; {found}", flush=True)
    return average.to("cpu", memory_format=torch.contiguous_format)


@torch.no_grad()
def _follow(average: nn.Module, network: nn.Module, count: int) -> None:
    """A moving average with a short memory at first, so that a brief run forgets its start."""
    pairs = zip(average.state_dict().values(), network.state_dict().values(), strict=True)
    for old, new in pairs:
        if old.is_floating_point():
            old.lerp_(new, max(0.005, 9 / (count + 9)))
