"""Clips: the quality and steadiness of masks and crops, reframing's speed, and memory."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

import popout
from benchmarks import staged_clips
from benchmarks.common import pairs, run_parts, table, timed
from popout import video
from popout.video.write_clip import encoding
from tests.programs import POPOUT
from workbench.data import DATA
from workbench.timing import race

CLIPS = sorted((DATA / "DAVIS").glob("*.mp4"))
SHAKE, SHAKEN_FRAMES = 6, 36


def frames(path: Path) -> Iterator[np.ndarray]:
    with av.open(str(path)) as container:
        yield from (frame.to_ndarray(format="rgb24") for frame in container.decode(video=0))


def write(path: Path, pictures: Iterable[np.ndarray], rate: int = 24) -> Path:
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", rate, {"crf": "20", "preset": "veryfast"})
        for index, pixels in enumerate(pictures):
            if not index:
                stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        output.mux(stream.encode())
    return path


def iou(first: np.ndarray, second: np.ndarray) -> float:
    either = np.count_nonzero(first | second)
    return np.count_nonzero(first & second) / either if either else 1.0


def crop_scores(boxes: list[popout.Box], truths: list[np.ndarray]) -> tuple[float, float]:
    """The percentage of the subject lost against each frame's best box, and the acceleration."""
    lost = []
    for box, truth in zip(boxes, truths, strict=True):
        if truth.any():
            best = np.convolve(truth.sum(axis=0), np.ones(box.size[0]), "valid").max()
            lost.append(1 - truth[box.window].sum() / best)
    return 100 * np.mean(lost), np.abs(np.diff([box.left for box in boxes], 2)).mean()


def scores(masks: Iterable[np.ndarray], boxes: list[popout.Box], truths: list[np.ndarray]) -> list:
    overlaps = [iou(mask, truth) for mask, truth in zip(masks, truths, strict=True)]
    return [np.mean(overlaps), np.abs(np.diff(overlaps)).mean(), *crop_scores(boxes, truths)]


def davis(folder: Path) -> None:
    """DAVIS: each frame alone, then as a clip"""
    rows = []
    for clip in CLIPS:
        truths = [truth for _, truth in staged_clips.davis(clip.stem)]
        analyses = map(popout.analyse, frames(clip))
        results = [(popout.mask(each), popout.crop_box(each, aspect="9:16")) for each in analyses]
        alone = scores(*zip(*results, strict=True), truths)
        steady = scores(video.mask(clip), list(video.crop_box(clip, aspect="9:16")), truths)
        rows.append(list(itertools.chain(*zip(alone, steady, strict=True))))
    names = [clip.stem for clip in CLIPS] + ["mean"]
    measures = ("IoU", "its change", "% lost at 9:16", "acceleration")
    table(
        ["", *(f"{measure}{how}" for measure in measures for how in (", alone", ""))],
        [[name, *row] for name, row in zip(names, [*rows, np.mean(rows, axis=0)], strict=True)],
    )


def staged(folder: Path) -> None:
    """Six staged clips of each kind: the map's IoU, and the percentage lost at 9:16"""

    def measured(kind: staged_clips.Kind, name: str) -> list[float]:
        # The method was tuned on those of seed 0.
        pictures, truths = zip(*staged_clips.staged(kind, name, seed=1), strict=True)
        path, some = write(folder / "staged.mp4", pictures), truths[4::8]
        alone = [popout.analyse(frame) for frame in list(frames(path))[4::8]]
        boxes = [popout.crop_box(each, aspect="9:16") for each in alone]
        return [
            np.mean([iou(a.saliency > 0.5, t) for a, t in zip(alone, some, strict=True)]),
            np.mean([iou(m > 0.5, t) for m, t in zip(video.saliency(path), truths, strict=True)]),
            crop_scores(boxes, some)[0],
            crop_scores(list(video.crop_box(path, aspect="9:16")), truths)[0],
        ]

    rows = (
        [kind.__name__, *np.mean([measured(kind, name) for name in staged_clips.NAMES], axis=0)]
        for kind in staged_clips.KINDS
    )
    table(["", "IoU, alone", "IoU", "% lost, alone", "% lost"], rows)


def shaken(folder: Path) -> None:
    """A shaken, noisy still: the percentage of the mask that changes from frame to frame"""
    rows = []
    stills = {clip.stem: next(frames(clip)) for clip in CLIPS}
    stills |= {f"ECSSD {k}": photo for k, (photo, _) in enumerate(pairs("ECSSD", 6), 1)}
    for name, still in stills.items():
        random = np.random.default_rng(0)
        height, width = (side // 2 * 2 - 2 * SHAKE for side in still.shape[:2])
        shifts = random.integers(0, 2 * SHAKE + 1, (SHAKEN_FRAMES, 2))
        views = (still[y : y + height, x : x + width] for x, y in shifts)
        noisy = ((v + random.normal(0, 2, v.shape)).clip(0, 255).astype(np.uint8) for v in views)
        path, row = write(folder / "shaken.mp4", noisy), []
        for masks in (map(popout.mask, itertools.islice(frames(path), 8)), video.mask(path)):
            aligned = (
                mask[2 * SHAKE - y : height - y, 2 * SHAKE - x : width - x]
                for mask, (x, y) in zip(masks, shifts, strict=False)
            )
            row.append(100 - 100 * np.mean([iou(*pair) for pair in itertools.pairwise(aligned)]))
        rows.append([name, *row])
    table(["", "alone", "as a clip"], [*rows, ["mean", *np.mean([r[1:] for r in rows], axis=0)]])


def fixed_crop(source: Path, output: Path) -> None:
    """PyAV's own decoding, crop and encoding, with Popout's settings."""
    size = 608, 1080
    codec, pixels, options = encoding("mp4", "yuv420p", size)
    with av.open(str(source)) as reading, av.open(str(output), "w") as writing:
        given = reading.streams.video[0]
        made = writing.add_stream(codec, Fraction(30), options)
        coder = made.codec_context
        (coder.width, coder.height), coder.pix_fmt = size, pixels
        coder.thread_type = given.codec_context.thread_type = "AUTO"
        graph = av.filter.Graph()
        ends = graph.add_buffer(template=given), graph.add("buffersink")
        graph.link_nodes(ends[0], graph.add("crop", "{}:{}".format(*size)), ends[1]).configure()
        for frame in reading.decode(given):
            frame.pict_type = 0
            graph.push(frame)
            writing.mux(made.encode(graph.pull()))
        writing.mux(made.encode())


def speed(folder: Path) -> None:
    """Reframing 1080p at 30 frames a second to 9:16, on the cores that this process may use"""
    enlarged = (
        cv2.resize(frame, (1920, 1080), interpolation=cv2.INTER_CUBIC)
        for clip in CLIPS[2:4]
        for frame in itertools.islice(frames(clip), 45)
    )
    source, output = write(folder / "in.mp4", enlarged, 30), folder / "out.mp4"
    runners = {
        "PyAV, with a fixed crop": lambda path: fixed_crop(path, output),
        "Popout": lambda path: video.save("crop", path, output, aspect="9:16"),
    }
    times = race(runners, [source], rounds=2)
    first = next(iter(times.values()))
    table(["", "seconds", "ratio"], [[name, t, t / first] for name, t in times.items()])


def memory(folder: Path) -> None:
    """The command's peak memory in MB, on 256×144 at one frame a second"""
    small = [cv2.resize(f, (256, 144), interpolation=cv2.INTER_AREA) for f in frames(CLIPS[1])]
    rows = []
    for seconds in (2, 10, 600):  # The first only fills the compile cache.
        endless = itertools.cycle(small + small[::-1])
        source = write(folder / f"{seconds}.mp4", itertools.islice(endless, seconds), 1)
        crop = timed(*POPOUT, "crop", source, "-o", folder / f"a{seconds}.mp4", "--aspect", "9:16")
        cutout = timed(*POPOUT, "cutout", source, "-o", folder / f"b{seconds}.mp4")
        rows.append([seconds, crop[1], cutout[1]])
    table(["seconds", "crop", "cutout"], rows[1:])


if __name__ == "__main__":
    run_parts(__doc__, davis, staged, shaken, speed, memory)
