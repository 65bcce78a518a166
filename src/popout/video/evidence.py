"""Two ways to weigh a guess at where the subject is: a closer look, and ranking."""

from __future__ import annotations

import cv2
import numpy as np

from popout._threads import one_blas_thread
from popout._types import Array, Bools, Box, Map, Pixels
from popout.analysis import Analysis, AnalysisOptions, detect
from popout.detectors import Detector
from popout.detectors.superpixel_graph import SuperpixelGraph
from popout.graph import Graph, Ranker, distances
from popout.image.read import Source
from popout.image.resample import fit_area, resize, size_of

_ROOM, _LEAST_ROOM = 0.25, 12
"""Around a closer look: a share of the thing's longer side, and pixels of the working copy."""
_DEFOCUS = 2.0
"""The σ of its blur, in fortieths of its side."""
_FEATURES, _SCORE = 0.2, 0.25
"""The differences in the network's features and in the map that weaken an edge to 1/e."""


def chances(analysis: Analysis) -> Map:
    """The working map, bent so that the subject begins at a half whatever the method."""
    if analysis.threshold == 0.5:
        return analysis.working_map
    return ramp(analysis.working_map, (0, analysis.threshold, 1), (0, 0.5, 1))


def ramp(values: Array, ends: tuple[float, ...], levels: tuple[float, ...] = (0, 1)) -> Map:
    """Interpolate linearly, and level off beyond the ``ends``."""
    return np.interp(values, ends, levels).astype(np.float32)


def overlap(first: Map, second: Map) -> float:
    """Soft IoU."""
    return float(np.minimum(first, second).sum() / (np.maximum(first, second).sum() + 1e-6))


def closer_look(
    analysis: Analysis, thing: Bools, method: Detector, focus: Map | None = None
) -> tuple[Map, Box]:
    """A method's map of only the surroundings of ``thing``, 0 elsewhere, and their box.

    There the thing has no rivals, and the network sees it larger. Where ``focus`` is 0 the picture
    is blurred, so that what stands right behind the thing passes for background.
    """
    left, top, width, height = cv2.boundingRect(thing.view(np.uint8))
    room = _LEAST_ROOM + int(_ROOM * max(width, height))
    box = Box(max(0, left - room), max(0, top - room), left + width + room, top + height + room)
    seen = np.zeros(thing.shape, np.float32)
    part = analysis.working[box.window]
    if focus is not None and (sharp := focus[box.window].copy()).min() < 1:
        part = cv2.blendLinear(part, _blurred(part, 1.001 - sharp), sharp, 1 - sharp)
    options = AnalysisOptions(method=method)
    seen[box.window] = resize(chances(detect(Source(part), options)), size_of(part))
    return seen, box


def _blurred(rgb: Pixels, weights: Map) -> Pixels:
    """Far out of focus, with no glow from where ``weights`` are 0."""
    planes = [plane * weights for plane in cv2.split(rgb)]
    small = resize(cv2.merge([*planes, weights]), fit_area(size_of(rgb), 40 * 40))
    sums = cv2.GaussianBlur(small, (0, 0), _DEFOCUS)
    return cv2.resize(cv2.convertScaleAbs(sums[..., :3] / sums[..., 3:]), size_of(rgb))


def support(
    analysis: Analysis, things: Map, wanted: Map, unwanted: Map, hold: float, colour: float
) -> Map:
    """Rank superpixels: the chance that a walk within ``things`` ends on a ``wanted`` query.

    ``hold`` is the odds that it ends at a query of either kind, and ``colour`` the difference in
    Lab that weakens an edge to 1/e.
    """
    window, rgb = analysis.content.window, analysis.findings.working.part(analysis.content)
    regions, edges, by_colour, by_features = SuperpixelGraph.of(rgb, analysis.detection)
    inside, good, bad = (
        regions.means(np.ascontiguousarray(each[window])) for each in (things, wanted, unwanted)
    )
    unlike = by_colour / colour + by_features / _FEATURES + distances(inside, edges) / _SCORE
    graph = Graph(regions.count, edges, np.exp(-unlike).clip(min=1e-8))
    firmness = hold * graph.degrees()
    with one_blas_thread:
        ranked = Ranker(graph, 1, anchors=firmness * (good + bad + 0.01)).rank(firmness * good)
    painted = np.zeros_like(things)
    painted[window] = regions.paint(ranked.clip(0, 1))
    return painted
