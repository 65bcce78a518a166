"""The shortcuts for large pictures, brought down to small ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import popout
from popout.actions import corridors, excerpts
from popout.actions.corridors import Corridors
from tests.actions.test_carve import BLUE, RED, cost, count, first_seam
from tests.scenes import disc, scene


def without(array, seam):
    return array[np.arange(array.shape[1]) != seam[:, None]].reshape(len(array), -1)


@given(st.integers(2, 5), st.integers(5, 30), st.integers(20, 50), st.integers(0, 999))
def test_corridors_give_connected_seams_that_cross_nothing_kept(side, height, width, seed):
    random = np.random.default_rng(seed)
    energy, grey = random.integers(0, 256, (2, height, width), np.uint8)
    energy = np.where(random.random(energy.shape) < 0.01, np.inf, energy).astype(np.float32)
    seams, columns = Corridors(energy.copy(), grey, 1, side), np.indices(energy.shape)[1]
    while seams.take() is not None:
        assert np.abs(np.diff(seams.found[-1])).max() <= 1
        columns = without(columns, seams.found[-1])
    assert not np.isinf(energy[seams.pixels()]).any()
    assert np.array_equal(np.nonzero(~seams.pixels())[1].reshape(height, -1), columns)


@given(st.integers(2, 5), st.integers(5, 20), st.integers(0, 999))
def test_the_first_seam_of_a_corridor_is_its_cheapest(side, height, seed):
    energy, grey = np.random.default_rng(seed).integers(0, 256, (2, height, 3 * side), np.uint8)
    energy = energy.astype(np.float32)
    seams = Corridors(energy.copy(), grey.copy(), 1, side)
    seams.take()
    least = cost(energy, grey, 1, first_seam(energy, grey, 1))
    assert cost(energy, grey, 1, seams.found[0]) == least


@pytest.mark.parametrize("size", [(100, 120), (160, 80), (320, 120), (62, 120)])
def test_the_subject_and_the_kept_region_survive_corridors(monkeypatch, size):
    monkeypatch.setattr(corridors, "_CELLS", 1200)
    subject, kept = disc(radius=20), disc(centre=(25, 25), radius=9)
    photo = scene(subject, noise=9)
    photo[subject], photo[kept] = RED, BLUE
    result = popout.carve(photo, saliency=subject, keep=kept, size=size)
    assert result.shape[1::-1] == size
    assert (count(result, RED), count(result, BLUE)) == (subject.sum(), kept.sum())


def test_gaps_narrower_than_a_cell_are_still_found(monkeypatch):
    monkeypatch.setattr(corridors, "_CELLS", 1200)
    photo, kept = scene(disc(), noise=9), np.indices((120, 160))[1] % 4 != 0
    result = popout.carve(photo, saliency=disc(), keep=kept, size=(120, 120))
    assert np.array_equal(result, photo[kept].reshape(120, 120, 3))


@pytest.mark.parametrize("turned", [False, True])
def test_a_panorama_keeps_far_subjects_and_never_grows_whole(monkeypatch, turned):
    monkeypatch.setattr(excerpts, "_WORK", 10**6)
    photo = np.random.default_rng(0).integers(90, 110, (40, 6000, 3), np.uint8)
    subject, kept = np.zeros((2, 40, 6000), bool)
    subject[10:30, 200:220] = subject[10:30, 5500:5520] = kept[5:15, 3000:3010] = True
    photo[subject], photo[kept] = RED, BLUE
    size = (80, 200) if turned else (200, 80)
    if turned:
        photo, subject, kept = (array.swapaxes(0, 1) for array in (photo, subject, kept))
    steps = []
    options = {"saliency": subject, "size": size, "max_pixels": subject.size}
    result = popout.carve(photo, keep=kept, progress=lambda *step: steps.append(step), **options)
    assert result.shape[1::-1] == size and steps[-1] == (200, 200)
    assert (result[..., 0] > 160).sum() == pytest.approx(4 * subject.sum(), rel=0.05)
    assert (result[..., 2] > 180).sum() == pytest.approx(4 * kept.sum(), rel=0.05)
    with pytest.raises(popout.OptionError, match=r"^keep: "):
        popout.carve(photo, keep=np.ones_like(kept), **options)
