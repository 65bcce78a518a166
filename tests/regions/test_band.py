import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from popout.regions import Band, band
from tests.scenes import disc, scene


def plainly(rgb, logits, count, scores):
    """Each doubtful cell's superpixel as (colour, place, prior), the links, and the blend."""
    shape, step = np.array(logits.shape), max(2, int(np.sqrt(logits.size / count)))
    cell = np.minimum(step, shape)
    pixel_cells = np.indices(shape).transpose(1, 2, 0) // cell
    inner = np.unique(pixel_cells[np.abs(logits) < 4], axis=0)
    if shape[1] > shape[0]:
        inner = inner[np.lexsort(inner.T)]
    grid = np.unique(pixel_cells.reshape(-1, 2), axis=0)
    cells = np.array([*inner, *(at for at in grid if np.abs(inner - at).sum(axis=1).min() == 1)])

    unit, prior = band._COMPACTNESS / step, band._PRIOR / (1 + np.exp(-logits))
    points = np.dstack([rgb @ band._OPPONENT.T, *(unit * np.indices(shape)), prior]).astype(float)
    offsets = (np.argwhere(np.ones((3, 3))) + 0.5) * cell // 3
    samples = points[tuple(np.minimum(cells[:, None] * cell + offsets, shape - 1).astype(int).T)]
    centres, far = samples.mean(axis=0), np.abs(cells[:, None] - cells).max(axis=2) > 1
    sizes = np.ones(len(cells))
    for _ in range(band._ITERATIONS):
        choice = (((samples[:, :, None] - centres) ** 2).sum(axis=3) + 1e9 * far).argmin(axis=2)
        sizes = np.bincount(choice.ravel(), minlength=len(cells))
        for k in np.flatnonzero(sizes):
            centres[k] = samples[choice == k].mean(axis=0)

    links = np.triu(np.linalg.norm(cells[:, None] - cells, axis=2) < 2.5, 1)[: len(inner)]
    scales = np.r_[band.SCALES[:3], [band.SCALES[3] * step * unit] * 2]
    apart = ((points[:, :, None, :5] - centres[:, :5]) / scales) ** 2
    weights = sizes / ((1 + apart[..., :3].sum(-1)) * (1 + apart[..., 3:].sum(-1))) ** 2
    weights *= np.abs(pixel_cells[:, :, None] - cells).max(axis=3) <= 1
    inside = (pixel_cells[:, :, None] == inner).all(axis=3).any(axis=2)
    blended = weights @ scores / weights.sum(axis=2).clip(min=1e-30)
    return centres, np.argwhere(links), np.where(inside, blended, -1)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(2, 40), st.integers(0, 9))
def test_it_agrees_with_the_method_written_out(height, width, count, seed):
    random = np.random.default_rng(seed)
    rgb = random.integers(90, 140, (height, width, 3), np.uint8)
    logits = random.choice(np.float32([-6, 6, 1]), (height, width), p=[0.495, 0.495, 0.01])
    logits[height // 2, width // 2] = 0
    found = Band(rgb, logits, 4, count)
    scores = random.random(len(found.priors))
    centres, edges, blended = plainly(rgb, logits, count, scores)
    assert sorted(found.edges.tolist()) == edges.tolist()
    # A sample that is as near one centre as another may go either way.
    assert np.median(np.abs(found.colours - centres[:, :3])) < 0.01
    assert np.median(np.abs(found.priors - centres[:, 5] / band._PRIOR)) < 0.001
    pasted = found.paste(found.blend(scores), np.full(logits.shape, -1, np.float32))
    assert np.array_equal(pasted == -1, blended == -1)
    assert np.median(np.abs(pasted - blended)[blended >= 0]) < 0.005


def test_only_the_outline_gets_superpixels_and_scores_follow_its_colours():
    truth = disc((400, 300), centre=(200, 150), radius=70)
    logits = 72 - np.hypot(*np.mgrid[-150:150, -200:200], dtype=np.float32)
    found = Band(scene(truth, (190, 70, 60), (70, 110, 90)), logits, 4, 1000)
    assert 50 < found.count < len(found.priors) < 250
    pasted = found.paste(found.blend(found.colours[:, 1] > 10), (logits > 0).astype(np.float32))
    assert np.abs(pasted - truth).max() < 0.1


def test_a_sure_map_has_none():
    assert Band(np.zeros((30, 40, 3), np.uint8), np.full((30, 40), 9, np.float32), 4, 50).count == 0
