import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import popout
from tests.scenes import disc, encoded, scene


def box_for(mask, **options):
    return popout.crop_box(scene(mask), saliency=mask, **options)


@given(*[st.integers(1, 90)] * 2, *[st.integers(1, 200)] * 2, st.booleans(), st.integers(0, 99))
def test_any_size_comes_from_a_box_inside_the_photo(width, height, wide, tall, zoom, seed):
    random = np.random.default_rng(seed)
    mask = disc((width, height), tuple(random.random(2) * (width, height)))
    analysis = popout.analyse(scene(mask), saliency=mask)
    box = popout.crop_box(analysis, size=(wide, tall), zoom=zoom)
    assert all(type(edge) is int for edge in box)
    assert 0 <= box.left < box.right <= width and 0 <= box.top < box.bottom <= height
    assert abs(box.size[0] * tall - box.size[1] * wide) <= max(wide, tall)
    assert zoom or box.size[0] == width or box.size[1] == height
    assert popout.crop(analysis, size=(wide, tall), zoom=zoom).shape == (tall, wide, 3)


def test_a_subject_that_fits_is_centred():
    assert box_for(disc((400, 100), (279.5, 50)), size=(1, 1)) == (230, 0, 330, 100)
    assert box_for(disc((400, 100), (30, 50)), aspect="1:1") == (0, 0, 100, 100)


def test_of_two_distant_subjects_the_larger_is_kept_whole():
    mask = disc((400, 100), (60, 50), 20) | disc((400, 100), (300, 50), 35)
    np.testing.assert_allclose(box_for(mask, aspect=1), (250, 0, 350, 100), atol=2)


def test_spare_room_goes_to_what_may_be_subject():
    sure, likely = disc((400, 100), (200, 50), 20), disc((400, 100), (255, 50), 15)
    box = popout.crop_box(scene(sure), saliency=sure + 0.4 * likely, aspect=1)
    assert box.left <= 181 and box.right >= 268


def test_the_main_subject_is_not_cut_to_reach_a_lesser_one():
    mask = disc((200, 400), (100, 330), 60) | disc((200, 400), (100, 120), 30)
    assert box_for(mask, aspect=1).bottom >= 390


@pytest.mark.parametrize("aspect", ["1:1", "16:9", "3:1"])
def test_a_standing_person_keeps_their_head(aspect):
    person = disc((200, 500), (100, 75), 25)
    person[100:290, 50:150] = person[290:480, 65:135] = True
    box = box_for(person, aspect=aspect)
    assert 20 <= box.top < 50 and box.bottom >= 100


def test_zoom_closes_in_but_does_not_enlarge():
    mask = disc((400, 300), (299.5, 99.5), 25)
    assert box_for(mask, aspect=1, zoom=True) == (270, 70, 330, 130)
    assert box_for(mask, size=(100, 100), zoom=True) == (250, 50, 350, 150)


def test_a_region_must_stay():
    mask = disc((400, 100), (300, 50))
    assert box_for(mask, aspect=1, keep=[(200, 0, 210, 10)]) == (200, 0, 300, 100)
    with pytest.raises(popout.OptionError, match="does not fit"):
        box_for(mask, aspect=1, keep=[(5, 5), (200, 5)])


def test_a_crop_is_the_pixels_of_its_box():
    mask = disc((1600, 800), (1100, 400))
    photo = np.dstack([scene(mask), np.full(mask.shape, 200, np.uint8)])
    box = popout.crop_box(photo, saliency=mask, aspect=1)
    assert np.array_equal(popout.crop(photo, saliency=mask, aspect=1), photo[box.window])
    thumbnail = popout.crop(encoded(photo[..., :3], "JPEG"), saliency=mask, size=(50, 50))
    expected = photo[box.window][..., :3].reshape(50, 16, 50, 16, 3).mean(axis=(1, 3))
    assert np.abs(thumbnail - expected).mean() < 2


@pytest.mark.parametrize(
    "options", [{}, {"size": (0, 5)}, {"size": "big"}, {"aspect": "1:0"}, {"size": (10**5, 10**5)}]
)
def test_bad_requests_are_refused(options):
    with pytest.raises(popout.PopoutError, match=r"^(size|aspect): "):
        popout.crop(scene(disc()), method="mr", **options)


@pytest.mark.parametrize("method", [None, "quick"])
def test_a_photo_and_a_shape_give_one_box_at_any_size(method):
    photo = scene(disc((600, 400), (430, 200))).repeat(4, axis=0).repeat(4, axis=1)
    boxes = {popout.crop_box(photo, size=(side, 2 * side), method=method) for side in (64, 700)}
    assert boxes == {popout.crop_box(popout.analyse(photo, method=method), aspect="1:2")}
    np.testing.assert_allclose(boxes.pop(), (1320, 0, 2120, 1600), atol=24)
