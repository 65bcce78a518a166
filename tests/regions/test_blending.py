import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from popout.image.colour import lab_planes
from popout.regions import Regions, blend, blending, slic


def plain_blend(regions, lab, scores):
    labels, count = regions.labels, regions.count
    linked = np.eye(count, dtype=bool)
    for a, b in regions.edges:
        linked[a, b] = linked[b, a] = True
    points = np.concatenate([lab, np.indices(labels.shape)]).astype(float).transpose(1, 2, 0)
    nodes = np.array([points[labels == k].mean(axis=0) for k in range(count)])
    place = blending.SCALES[3] * np.sqrt(labels.size / count)
    apart = ((points[:, :, None] - nodes) / [*blending.SCALES[:3], place, place]) ** 2
    weights = linked[labels] / ((1 + apart[..., :3].sum(-1)) * (1 + apart[..., 3:].sum(-1))) ** 2
    return weights @ scores / weights.sum(-1)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(2, 60), st.integers(0, 9))
def test_it_agrees_with_the_weighted_mean_written_out(height, width, count, seed):
    random = np.random.default_rng(seed)
    lab = lab_planes(random.integers(0, 256, (height, width, 3), np.uint8))
    regions = slic(lab, count)
    scores = random.normal(0, 1, regions.count).clip(0, 1).astype(np.float32)
    np.testing.assert_allclose(
        blend(regions, lab, regions.means(lab), scores),
        plain_blend(regions, lab, scores),
        atol=blending.TOLERANCE,
    )


def test_scores_follow_an_edge_that_the_regions_miss():
    rgb = np.full((20, 40, 3), 30, np.uint8)
    rgb[:, :22] = 220, 40, 40
    regions = Regions(np.tile(np.arange(40, dtype=np.int32) // 10, (20, 1)), 4)
    lab = lab_planes(rgb)
    blended = blend(regions, lab, regions.means(lab), np.array([1, 1, 0, 0], np.float32))
    assert blended[:, :22].min() > 0.9 and blended[:, 22:].max() < 0.1
