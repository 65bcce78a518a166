import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

import popout
from popout.actions.seams import Seams
from tests.scenes import disc, scene

RED, BLUE = (220, 40, 30), (0, 0, 255)


def cost(energy, grey, forward, seam):
    """The energy crossed, plus the new edges made (Rubinstein, Shamir and Avidan)."""
    padded, total = np.pad(grey.astype(int), ((0, 0), (1, 1)), mode="edge"), 0
    for y, x in enumerate(seam):
        total += energy[y, x] + forward * abs(padded[y, x] - padded[y, x + 2])
        if y and seam[y - 1] != x:
            total += forward * abs(padded[y - 1, x + 1] - padded[y, seam[y - 1] + 1])
    return total


def first_seam(energy, grey, forward):
    seams = Seams(energy, grey, forward)
    seams.take()
    return seams.pixels().argmax(axis=1)


@given(st.integers(1, 5), st.integers(1, 5), st.sampled_from([0, 1]), st.integers(0, 999))
def test_the_seam_is_the_cheapest_of_all(height, width, forward, seed):
    energy, grey = np.random.default_rng(seed).integers(0, 256, (2, height, width), np.uint8)
    energy = energy.astype(int)
    every = itertools.product(range(width), repeat=height)
    connected = (seam for seam in every if np.abs(np.diff(seam)).max(initial=0) <= 1)
    found = first_seam(energy, grey, forward)
    assert np.abs(np.diff(found)).max(initial=0) <= 1
    assert cost(energy, grey, forward, found) == min(
        cost(energy, grey, forward, s) for s in connected
    )


@given(st.integers(1, 9), st.integers(2, 9), st.integers(0, 999))
def test_the_seam_costs_what_the_minimum_cut_does(height, width, seed):
    energy = np.random.default_rng(seed).integers(1, 256, (height, width))
    nodes = np.arange(height * (width + 1)).reshape(height, width + 1)
    source, sink, unbounded = nodes.size, nodes.size + 1, 10**6
    capacity = np.zeros((nodes.size + 2,) * 2, np.int32)
    capacity[nodes[:, :-1], nodes[:, 1:]] = energy
    capacity[nodes[:, 1:], nodes[:, :-1]] = unbounded  # One pixel in each row.
    capacity[nodes[1:, 1:], nodes[:-1, :-1]] = unbounded  # Connected, in both directions.
    capacity[nodes[:-1, 1:], nodes[1:, :-1]] = unbounded
    capacity[source, nodes[:, 0]] = capacity[nodes[:, -1], sink] = unbounded
    seam = first_seam(energy, np.zeros(energy.shape, np.uint8), 0)
    cut = maximum_flow(csr_array(capacity), source, sink).flow_value
    assert energy[np.arange(height), seam].sum() == cut


@given(st.integers(1, 40), st.integers(2, 40), st.sampled_from([2, 256]), st.integers(0, 99))
def test_many_seams_equal_one_at_a_time(height, width, levels, seed):
    random = np.random.default_rng(seed)
    energy, grey = random.integers(0, levels, (2, height, width), np.uint8)
    count = random.integers(1, width)
    energy = np.where(random.random(energy.shape) < 0.1, np.inf, energy)
    seams, columns = Seams(energy, grey, 1), np.tile(np.arange(width), (height, 1))
    while len(seams) < count and seams.take() is not None:
        stays = np.arange(energy.shape[1]) != first_seam(energy, grey, 1)[:, None]
        energy, grey, columns = (a[stays].reshape(height, -1) for a in (energy, grey, columns))
    assert len(seams) == count or Seams(energy, grey, 1).take() is None
    assert np.array_equal(np.nonzero(~seams.pixels())[1].reshape(height, -1), columns)


@given(*[st.integers(1, 40)] * 4, st.booleans(), st.sampled_from([3, 4]))
def test_any_size_is_reached(width, height, wide, tall, scale, channels):
    photo = np.random.default_rng(0).integers(0, 256, (height, width, channels), np.uint8)
    result = popout.carve(photo, saliency=disc((width, height)), size=(wide, tall), scale=scale)
    assert result.shape == (tall, wide, channels)


def count(picture, colour):
    return (picture == colour).all(axis=2).sum()


@pytest.mark.parametrize("energy", ["forward", "backward"])
@pytest.mark.parametrize("size", [(100, 120), (160, 80), (320, 120), (100, 200), (90, 80)])
def test_the_subject_and_the_kept_region_survive(energy, size):
    subject, kept = disc(radius=20), disc(centre=(25, 25), radius=9)
    photo = scene(subject, noise=9)
    photo[subject], photo[kept] = RED, BLUE
    result = popout.carve(photo, saliency=subject, keep=kept, size=size, energy=energy, scale=False)
    assert (count(result, RED), count(result, BLUE)) == (subject.sum(), kept.sum())


def test_when_both_sides_change_it_scales_first():
    mask = disc()
    result = popout.carve(scene(mask, noise=0), saliency=mask, size=(60, 60))
    rows, columns = np.nonzero(result[..., 0] > 150)
    assert abs(np.ptp(rows) - 29) <= 1 and abs(np.ptp(columns) - 29) <= 1


@pytest.mark.parametrize("size", [None, (100, 120), (160, 90), (200, 140)])
def test_an_object_is_removed_even_if_salient(size):
    unwanted, kept = disc(radius=12), disc(centre=(25, 25), radius=9)
    photo = scene(disc(radius=35), subject=(200, 200, 0))
    photo[unwanted], photo[kept] = RED, BLUE
    options = {"remove": unwanted, "keep": kept, "size": size, "scale": False}
    result = popout.carve(photo, saliency=disc(radius=35), **options)
    assert result.shape[1::-1] == (size or (160, 120))
    assert (count(result, RED), count(result, BLUE)) == (0, kept.sum())


def test_an_impossible_keep_is_an_error():
    with pytest.raises(popout.OptionError, match=r"^keep: "):
        popout.carve(scene(disc()), method="mr", size=(50, 120), keep=[(20, 0, 140, 5)])


def test_the_seam_picture_and_progress():
    photo, steps = scene(disc()), []
    options = {"saliency": disc(), "size": (150, 120)}
    shown = popout.carve(photo, seams=True, progress=lambda *step: steps.append(step), **options)
    red = (shown == (255, 0, 0)).all(axis=2)
    assert np.array_equal(photo[~red].reshape(120, 150, 3), popout.carve(photo, **options))
    assert steps == [(done, 10) for done in range(1, 11)]
