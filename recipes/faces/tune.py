"""Fine-tune the converted BlazeFace on DUTS-TR's model-labelled faces: four minutes on one core.

    pip install torch onnx opencv-python-headless pillow
    python recipes/faces/tune.py broad blaze.onnx DATA/DUTS-TR broad.onnx
    python recipes/faces/tune.py strict broad.onnx DATA/DUTS-TR faces.onnx

The broad stage teaches smaller, turned and tilted faces, and boxes that reach the top of the brow.
The labeller's doubtful faces are often animals, wheels or fruit, so the strict stage unlearns them.
Every fifth photo is left out, for validation.
"""

from __future__ import annotations

import argparse
import collections
import csv
import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from PIL import Image
from torch.nn import functional

CELL = 4
FROZEN = 9
"""The first convolutions, which work at half size. They are the dearest to train."""
BATCHES = [(64, 48, (7, 22)), (96, 24, (8, 45)), (128, 14, (9, 70)), (192, 7, (30, 190))]
"""A patch's side, the patches in a batch, and the range of its face's height."""
Photo = tuple[np.ndarray, np.ndarray]
"""RGB, and a row of left, top, right, bottom and score for each face."""


class Stage(NamedTuple):
    steps: int
    rate: float
    """Against each layer's own scale."""
    faceless: float
    """The share of patches from photos without a face."""
    wanted: tuple[tuple[float, float], tuple[float, float]]
    """Two of the labeller's scores, and ours for them."""
    box_scale: tuple[float, float]
    """From BlazeFace's squares to the labels' narrower, taller boxes."""
    others: int
    """Which sixth of the photos without a face it sees."""
    share: float
    """How much of its change to the weights is kept."""


STAGES = {
    "broad": Stage(2000, 4e-3, 0.2, ((0.6, 0.88), (0.25, 1)), (0.91, 1.17), 1, 1),
    "strict": Stage(480, 1.5e-3, 0.4, ((0.7, 0.86), (0, 1)), (1, 1), 2, 0.5),
}


class Network(torch.nn.Module):
    """Runs the ONNX graph, with its weights as parameters."""

    def __init__(self, model: onnx.ModelProto, box_scale: tuple[float, float]) -> None:
        super().__init__()
        self.model, self.weights = model, torch.nn.ParameterDict()
        stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
        casts = [node for node in model.graph.node if node.op_type == "Cast"]
        for index, node in enumerate(casts):
            values = torch.tensor(stored[node.input[0]].astype(np.float32))
            self.weights[node.input[0]] = torch.nn.Parameter(values, index >= 2 * FROZEN)
        with torch.no_grad():
            for node in casts[-2:]:
                cells = self.weights[node.input[0]].view(4, 4, -1)
                cells *= torch.tensor([1, 1, *box_scale])[:, None]

    def forward(self, image: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        known = {"image": image, **self.weights}
        for node in self.model.graph.node:
            x, *others = (known.get(name) for name in node.input)
            given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            if node.op_type == "Conv":
                x = functional.conv2d(
                    x, *others, given["strides"], given["pads"][:2], groups=given["group"]
                )
            elif node.op_type == "Relu":
                x = x.relu()
            elif node.op_type == "Add":
                x = x + others[0]
            elif node.op_type == "Resize":
                x = functional.interpolate(x, scale_factor=2, mode="bilinear")
            elif node.op_type == "DepthToSpace":
                x = functional.pixel_shuffle(
                    x.unflatten(1, (4, -1)).transpose(1, 2).flatten(1, 2), 2
                )
            known[node.output[0]] = x
        return known["logits"], known["boxes"]

    def save(self, path: str, share: float) -> None:
        for tensor in self.model.graph.initializer:
            if tensor.name in self.weights:
                values = self.weights[tensor.name].detach().half().numpy()
                values = share * values + (1 - share) * numpy_helper.to_array(tensor)
                tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
        note = " Fine-tuned on DUTS-TR."
        self.model.doc_string = self.model.doc_string.removesuffix(note) + note
        onnx.save(self.model, path)


def load(folder: Path, others: int) -> tuple[list[Photo], list[Photo]]:
    """The training photos with faces, and a part of those without."""
    faces = collections.defaultdict(list)
    with (folder / "faces.csv").open(newline="") as file:
        for name, *numbers in list(csv.reader(file))[1:]:
            faces[name].append(list(map(float, numbers)))
    photos = [
        (np.asarray(Image.open(path).convert("RGB")), np.reshape(faces[path.name], (-1, 5)))
        for index, path in enumerate(sorted((folder / "images").iterdir()))
        if index % 5 and (faces[path.name] or index % 6 == others)
    ]
    return [each for each in photos if len(each[1])], [each for each in photos if not len(each[1])]


def patch(photo: Photo, side: int, heights: tuple[int, int], random: np.random.Generator) -> Photo:
    """A turned, scaled and relit square, around one of the faces if there are any."""
    rgb, faces = photo
    scale, centre = random.uniform(0.3, 0.9), random.uniform(0.2, 0.8, 2) * rgb.shape[1::-1]
    if len(faces):
        face = faces[random.integers(len(faces))]
        scale = min(1.5, math.exp(random.uniform(*np.log(heights))) / (face[3] - face[1]))
        centre = (face[:2] + face[2:4]) / 2
    if scale < 0.7:
        shrink = 1.25 * scale
        rgb = cv2.resize(rgb, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        scale, centre, faces = 0.8, centre * shrink, faces * [shrink, shrink, shrink, shrink, 1]
    angle = random.uniform(-100, 100) if random.random() < 0.2 else random.normal(0, 8)
    turn = cv2.getRotationMatrix2D((0, 0), angle, scale)[:, :2] * [random.choice([-1, 1]), 1]
    shift = random.uniform(0.2, 0.8, 2) * side - turn @ centre
    matrix = np.column_stack([turn, shift + (turn.sum(axis=1) - 1) / 2])
    pixels = cv2.warpAffine(rgb, matrix, (side, side), borderValue=(128,) * 3) / np.float32(255)
    if random.random() < 0.08:
        pixels[:] = pixels.mean(axis=2, keepdims=True)
    gains = (random.uniform(0.65, 1.2) * random.uniform(0.92, 1.08, 3)).astype(np.float32)
    pixels = (pixels ** math.exp(random.normal(0, 0.25)) * gains).clip(0, 1)
    centres = (faces[:, :2] + faces[:, 2:4]) / 2 @ turn.T + shift
    sizes = np.sqrt((faces[:, 2:4] - faces[:, :2]) ** 2 @ (turn**2).T)
    return 2 * pixels - 1, np.column_stack([centres, sizes, faces[:, 4]])


def targets(faces: np.ndarray, side: int, stage: Stage) -> np.ndarray:
    """For each cell: the wanted score, its weight, the box's weight, and the box's four numbers."""
    y, x = (np.mgrid[: side // CELL, : side // CELL] + 0.5) * CELL
    wanted = np.zeros((7, *x.shape), np.float32)
    wanted[1] = 1
    for across, down, width, height, score in faces:
        distance, reach = np.hypot(x - across, y - down), max(3, 0.08 * height)
        wanted[1, (distance < max(5.5, 0.25 * height)) & (wanted[2] == 0)] = 0
        near = distance < reach
        if near.any() and height > 5:
            wanted[0, near] = np.interp(score, *stage.wanted)
            wanted[1:3, near] = 3 / near.sum()
            wanted[3, near], wanted[4, near] = across - x[near], down - y[near]
            wanted[5, near], wanted[6, near] = width, height
    return wanted


def loss(logits: torch.Tensor, boxes: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """Quality focal loss for the scores, and each box's error against its size."""
    logits, score = logits[:, 0], wanted[:, 0]
    missed = functional.binary_cross_entropy_with_logits(logits, score, reduction="none")
    missed = missed * (logits.sigmoid() - score).abs() * wanted[:, 1]
    off = (boxes - wanted[:, 3:]).abs().sum(1) / wanted[:, 5:].mean(1).clamp(min=10)
    return (missed.sum() + (off * wanted[:, 2] * score).sum()) / (3 * len(logits))


def tune(network: Network, folder: Path, stage: Stage) -> None:
    random, (people, others) = np.random.default_rng(0), load(folder, stage.others)
    # With batch normalisation folded in, the layers' scales differ a hundredfold.
    trained = [weights for weights in network.parameters() if weights.requires_grad]
    rates = [stage.rate * weights.detach().square().mean().sqrt().item() for weights in trained]
    optimiser = torch.optim.Adam([{"params": [weights]} for weights in trained], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, stage.steps, pct_start=0.1)
    recent = collections.deque(maxlen=100)
    for step in range(stage.steps):
        side, count, heights = BATCHES[step % len(BATCHES)]
        pools = [others if random.random() < stage.faceless else people for _ in range(count)]
        made = [patch(pool[random.integers(len(pool))], side, heights, random) for pool in pools]
        images = torch.from_numpy(np.stack([pixels for pixels, _ in made])).permute(0, 3, 1, 2)
        wanted = torch.from_numpy(np.stack([targets(faces, side, stage) for _, faces in made]))
        error = loss(*network(images), wanted)
        optimiser.zero_grad()
        error.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        schedule.step()
        recent.append(error.item())
        if step % 100 == 99:
            print(f"step {step + 1}: loss {np.mean(recent):.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("output")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    tuned = Network(onnx.load(arguments.model), STAGES[arguments.stage].box_scale)
    tune(tuned, arguments.data, STAGES[arguments.stage])
    tuned.save(arguments.output, STAGES[arguments.stage].share)
