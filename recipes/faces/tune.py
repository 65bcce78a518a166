"""Fine-tune the converted YuNet on DUTS-TR's model-labelled faces, in two minutes on one core.

    pip install torch onnx opencv-python-headless pillow
    python recipes/faces/tune.py yunet.onnx DATA/DUTS-TR faces.onnx

It learns the labeller's scores from shrunken, turned and relit photos. So it comes to see
smaller and tilted faces, and gives a middling score to the heads of animals and those turned away.
Every fifth photo is left out, for validation.
"""

from __future__ import annotations

import argparse
import collections
import csv
import math
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from PIL import Image
from torch import Tensor
from torch.nn import functional

STEPS, RATE = 1500, 4e-3
"""The rate is against each layer's own scale."""
SHARE = 0.75
"""How much of the change to the weights is kept. With all of it, YuNet forgets too much."""
FROZEN = 7
"""The first convolutions, which work on the most pixels. They are the dearest to train."""
BATCHES = [(96, 32, (9, 24)), (128, 20, (12, 48)), (128, 20, (20, 80)), (224, 7, (50, 200))]
"""A patch's side, the patches in a batch, and the range of its face's height."""
FACELESS, TURNED = 0.3, 0.35
"""The shares of patches from photos without a face, and of those turned by up to 100 degrees."""
WANTED = (0.6, 0.78, 0.88), (0.35, 0.65, 0.95)
"""The labeller's scores, and ours for them. Its doubtful faces are often wheels or fruit."""
CELLS, ANSWERING = (8, 16, 32), 4
"""The sides of the outputs' cells, and how many cells answer for a face."""
Photo = tuple[np.ndarray, np.ndarray]
"""RGB, and a row of left, top, right, bottom and score for each face."""


class Network(torch.nn.Module):
    """Runs the ONNX graph, with its weights as parameters."""

    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__()
        self.model, self.weights = model, torch.nn.ParameterDict()
        stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
        for index, node in enumerate(n for n in model.graph.node if n.op_type == "Conv"):
            for name in node.input[1:]:
                self.weights[name] = torch.nn.Parameter(torch.tensor(stored[name]), index >= FROZEN)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each cell's score (N, cells), its box's edges (N, cells, 4), and its middle and side."""
        known = {"image": image, **self.weights}
        for node in self.model.graph.node:
            x, *others = (known.get(name) for name in node.input)
            given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            if node.op_type == "Conv":
                stride, padding = given.get("strides", 1), given.get("pads", [0])[0]
                x = functional.conv2d(x, *others, stride, padding, groups=given.get("group", 1))
            elif node.op_type == "Relu":
                x = x.relu()
            elif node.op_type == "Add":
                x = x + others[0]
            elif node.op_type == "MaxPool":
                x = functional.max_pool2d(x, 2)
            else:
                x = functional.interpolate(x, scale_factor=2)
            known[node.output[0]] = x
        values = torch.cat([known[f"cells_{cell}"].flatten(2) for cell in CELLS], 2).mT
        side = image.shape[2]
        grid = [(x, y, n) for n in CELLS for y in range(0, side, n) for x in range(0, side, n)]
        corners, sides = torch.tensor(grid, dtype=torch.float32).split(2, 1)
        centres, halves = corners + values[..., 2:4] * sides, values[..., 4:].exp() * sides / 2
        scores = (functional.logsigmoid(values[..., :2]).sum(2) / 2).exp()
        edges = torch.cat([centres - halves, centres + halves], 2)
        return scores, edges, torch.cat([corners + sides / 2, sides], 1)

    def save(self, path: str) -> None:
        for tensor in self.model.graph.initializer:
            if tensor.name in self.weights:
                values = self.weights[tensor.name].detach().numpy()
                values = SHARE * values + (1 - SHARE) * numpy_helper.to_array(tensor)
                tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
        self.model.doc_string += " Fine-tuned on DUTS-TR."
        onnx.save(self.model, path)


def load(folder: Path) -> tuple[list[Photo], list[Photo]]:
    """The training photos with faces, and a third of those without."""
    faces = collections.defaultdict(list)
    with (folder / "faces.csv").open(newline="") as file:
        for name, *numbers in list(csv.reader(file))[1:]:
            faces[name].append(list(map(float, numbers)))
    photos = [
        (np.asarray(Image.open(path).convert("RGB")), np.reshape(faces[path.name], (-1, 5)))
        for index, path in enumerate(sorted((folder / "images").iterdir()))
        if index % 5 and (faces[path.name] or index % 3 == 0)
    ]
    return [each for each in photos if len(each[1])], [each for each in photos if not len(each[1])]


def patch(photo: Photo, side: int, heights: tuple[int, int], random: np.random.Generator) -> Photo:
    """A turned, scaled and relit square, around one of the faces if there are any."""
    rgb, faces = photo
    scale, centre = random.uniform(0.3, 0.9), random.uniform(0.2, 0.8, 2) * rgb.shape[1::-1]
    if len(faces):
        face = faces[random.integers(len(faces))]
        scale = math.exp(random.uniform(*np.log(heights))) / (face[3] - face[1])
        scale, centre = np.clip(scale, 0.18, 1.3), (face[:2] + face[2:4]) / 2
    if scale < 0.7:
        shrink = 1.25 * scale
        rgb = cv2.resize(rgb, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        scale, centre, faces = 0.8, centre * shrink, faces * [shrink, shrink, shrink, shrink, 1]
    angle = random.uniform(-100, 100) if random.random() < TURNED else random.normal(0, 8)
    turn = cv2.getRotationMatrix2D((0, 0), angle, scale)[:, :2] * [random.choice([-1, 1]), 1]
    shift = random.uniform(0.15, 0.85, 2) * side - turn @ centre
    matrix = np.column_stack([turn, shift + (turn.sum(axis=1) - 1) / 2])
    pixels = cv2.warpAffine(rgb, matrix, (side, side))
    if random.random() < 0.08:
        pixels[:] = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None]
    gains = random.uniform(0.65, 1.2) * random.uniform(0.92, 1.08, 3)
    levels = np.linspace(0, 255 ** (1 / (power := math.exp(random.normal(0, 0.25)))), 256) ** power
    pixels = cv2.LUT(pixels, np.float32(levels[:, None, None] * gains).clip(0, 255))
    centres = (faces[:, :2] + faces[:, 2:4]) / 2 @ turn.T + shift
    halves = np.sqrt((faces[:, 2:4] - faces[:, :2]) ** 2 @ (turn**2).T) / 2
    return pixels, np.c_[centres - halves, centres + halves, np.interp(faces[:, 4], *WANTED)]


def overlap(first: Tensor, second: Tensor) -> Tensor:
    """The IoU of boxes, whose edges are the last axis."""
    sides = first[..., 2:].minimum(second[..., 2:]) - first[..., :2].maximum(second[..., :2])
    shared = sides.clamp(min=0).prod(-1)
    areas = sum((boxes[..., 2:] - boxes[..., :2]).prod(-1) for boxes in (first, second))
    return shared / (areas - shared)


def loss(scores: Tensor, edges: Tensor, cells: Tensor, faces: list[np.ndarray]) -> Tensor:
    """Quality focal loss for the scores, and the IoU of the cells that best fit each face."""
    owners = torch.tensor([index for index, found in enumerate(faces) for _ in found], dtype=int)
    boxes, labels = torch.from_numpy(np.concatenate(faces)).float()[:, None].split(4, 2)
    with torch.no_grad():
        fits, sizes = overlap(edges[owners], boxes), boxes[..., 2:] - boxes[..., :2]
        away = (cells[:, :2] - (boxes[..., :2] + boxes[..., 2:]) / 2).abs()
        near = (away < (sizes / 2).clamp(min=6)).all(2) & (away.amax(2) < 1.5 * cells[:, 2])
        merits, best = (near * fits**3 * (scores[owners] + 0.05)).topk(ANSWERING)
        face, rank = ((merits > 0.1 * merits[:, :1]) & (sizes.amax(2) > 7)).nonzero(as_tuple=True)
        chosen = owners[face], best[face, rank]
        # Other cells that see a labelled face are neither right nor wrong.
        counts = (torch.zeros_like(scores).index_add(0, owners, (fits > 0.3).float()) == 0).float()
        wanted = torch.zeros_like(scores)
        wanted[chosen], counts[chosen] = labels[face, 0, 0], 2
    missed = functional.binary_cross_entropy(scores.clamp(1e-6, 1 - 1e-6), wanted, reduction="none")
    missed = missed * (scores - wanted).abs() ** torch.where(wanted > 0, 1, 2) * counts
    off = (1 - overlap(edges[chosen], boxes[face, 0])) ** 2 * wanted[chosen] ** 2
    return (missed.sum() + 2 * off.sum()) / (ANSWERING * len(scores))


def tune(network: Network, people: list[Photo], others: list[Photo], steps: int) -> None:
    random, recent = np.random.default_rng(0), collections.deque(maxlen=200)
    # With batch normalisation folded in, the layers' scales differ a hundredfold.
    trained = [weights for weights in network.parameters() if weights.requires_grad]
    rates = [RATE * weights.detach().square().mean().sqrt().item() for weights in trained]
    optimiser = torch.optim.Adam([{"params": [weights]} for weights in trained], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, steps, pct_start=0.1)
    for step in range(steps):
        side, count, heights = BATCHES[step % len(BATCHES)]
        pools = [others if random.random() < FACELESS else people for _ in range(count)]
        made = [patch(pool[random.integers(len(pool))], side, heights, random) for pool in pools]
        images = torch.from_numpy(np.stack([pixels for pixels, _ in made])).permute(0, 3, 1, 2)
        error = loss(*network(images), [faces for _, faces in made])
        optimiser.zero_grad()
        error.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        schedule.step()
        recent.append(error.item())
        if step % 200 == 199:
            print(f"step {step + 1}: loss {np.mean(recent):.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("output")
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    tuned = Network(onnx.load(arguments.model))
    tune(tuned, *load(arguments.data), arguments.steps)
    tuned.save(arguments.output)
