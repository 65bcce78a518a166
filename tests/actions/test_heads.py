"""Crops and seams around faces, avatars, padding, and sizes with one side."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import popout
from popout.actions import Crop, framing
from tests.scenes import disc, encoded, portrait, scene


def inside(face, box):
    sides = np.minimum(face[2:], box[2:]) - np.maximum(face[:2], box[:2])
    return sides.clip(min=0).prod() / np.subtract(face[2:], face[:2]).prod()


def everything(photo):
    return popout.analyse(photo, saliency=np.ones(photo.shape[:2], bool))


def with_faces(size, *boxes, score=0.95):
    """An analysis in which all is subject, and these are the faces."""
    analysis = everything(np.zeros((*size[::-1], 3), np.uint8))
    vars(analysis)["faces"] = [popout.Face(popout.Box(*box), score) for box in boxes]
    return analysis


@pytest.mark.parametrize("aspect", ["1:1", "9:16", "3:1"])
def test_a_head_low_and_off_centre_is_kept_with_room_above(aspect):
    photo, (face,) = portrait((600, 400), (520, 310, 70))
    box = popout.crop_box(everything(photo), aspect=aspect)
    assert inside(face, box) == 1 and box.top <= face[1] - 25


@given(st.lists(st.integers(0, 560), min_size=1, max_size=4), st.booleans())
def test_main_faces_that_can_all_fit_do(starts, upright):
    boxes = [(start, 80, start + 40, 120) for start in starts]
    boxes = [(top, left, bottom, right) for left, top, right, bottom in boxes] if upright else boxes
    box = popout.crop_box(with_faces((300, 600) if upright else (600, 300), *boxes), aspect=1)
    shares = [inside(face, box) for face in boxes]
    assert (min if max(starts) - min(starts) <= 260 else max)(shares) >= 0.95


def test_where_not_all_fit_the_rest_are_left_out_whole():
    boxes = [(100, 50, 160, 130), (190, 50, 250, 130), (300, 50, 360, 130), (520, 50, 550, 85)]
    box = popout.crop_box(with_faces((600, 200), *boxes), aspect=1)
    assert sorted(inside(face, box) for face in boxes[:3]) == [0, 1, 1]


def test_a_faint_face_does_not_take_the_crop_from_the_top_of_the_subject():
    low = (80, 500, 120, 550)
    assert popout.crop_box(with_faces((200, 600), low, score=0.25), aspect=1).top == 0
    assert inside(low, popout.crop_box(with_faces((200, 600), low), aspect=1)) == 1


def test_a_faint_face_is_kept_where_that_costs_nothing():
    aside = (20, 60, 70, 120)
    analysis = popout.analyse(
        np.zeros((200, 600), np.uint8), saliency=disc((600, 200), (160, 99), 30)
    )
    vars(analysis)["faces"] = [popout.Face(popout.Box(*aside), 0.6)]
    analysis.options = popout.analysis.AnalysisOptions()  # As if a method had found the disc.
    assert inside(aside, popout.crop_box(analysis, aspect=1)) == 1


def test_a_crowd_of_doubtful_faces_does_not_take_the_crop_from_the_subject():
    mask = disc((600, 200), (499.5, 100))
    analysis = popout.analyse(np.zeros((200, 600), np.uint8), saliency=mask)
    crowd = [(x, y, x + 20, y + 25) for x in range(10, 190, 30) for y in range(10, 170, 40)]
    vars(analysis)["faces"] = [popout.Face(popout.Box(*box), 0.62) for box in crowd]
    analysis.options = popout.analysis.AnalysisOptions()
    assert popout.crop_box(analysis, aspect=1) == (400, 0, 600, 200)


def test_a_face_off_the_chosen_subject_does_not_draw_the_crop():
    photo, _ = portrait((600, 200), (90, 100, 80))
    chosen = disc((600, 200), (449.5, 100))
    assert popout.crop_box(photo, saliency=chosen, aspect=1) == (350, 0, 550, 200)


def test_a_prior_moves_the_crop_also_in_a_preview():
    photo, (face,) = portrait((600, 200), (90, 100, 80))
    marked, values = (500, 60, 560, 140), np.zeros((200, 600), np.float32)
    values[60:140, 500:560] = 1
    assert inside(face, popout.crop_box(photo, aspect=1)) == 1
    assert inside(marked, popout.crop_box(photo, aspect=1, prior=values)) == 1
    analysis = popout.analyse(photo, prior=[marked])
    assert inside(marked, popout.crop_box(analysis, aspect=1)) == 1
    preview = analysis.with_source(popout.analyse(photo[::2, ::2]).source)
    assert inside(np.divide(marked, 2), popout.crop_box(preview, aspect=1)) == 1


def test_the_box_is_where_the_scores_are_highest():
    analysis = with_faces((600, 200), (480, 50, 540, 130))
    scores = framing.position_scores(analysis, (200, 200), 0)
    assert len(scores) == 401 and scores.argmax() == popout.crop_box(analysis, aspect=1).left
    assert scores[310] < scores[200] < scores[400]  # Sliced, left out, whole.


@pytest.mark.parametrize("face", [(300, 200, 45), (70, 90, 80), (320, 210, 230)])
def test_avatars_are_alike(face):
    photo, _ = portrait((640, 420), face)
    found = popout.faces(popout.crop(photo, size=(200, 200), avatar=True))
    np.testing.assert_allclose(found[0].box, (67, 54, 133, 134), atol=14)
    box = popout.crop_box(photo, avatar=True, fit="crop")
    assert box.size[0] == box.size[1] and inside(box, (0, 0, 640, 420)) == 1


def test_an_avatar_without_a_face_closes_in_on_the_subject():
    mask = disc((400, 300), (299.5, 99.5), 25)
    assert popout.crop_box(scene(mask), saliency=mask, avatar=True) == (270, 70, 330, 130)


def bar():
    mask = np.zeros((100, 400), bool)
    mask[30:70, 100:300] = True
    return scene(mask), mask


def test_padding_keeps_the_whole_subject_and_says_so():
    photo, mask = bar()
    analysis = popout.analyse(photo, saliency=mask)
    assert Crop(aspect=1).boxes(analysis)[0].kept == 0.5
    (crop,) = Crop(aspect=1, fit="pad").boxes(analysis)
    assert crop.kept == 1 and crop.box == (92, -58, 308, 158)
    padded = popout.crop(analysis, aspect=1, fit="pad", background="blue")
    assert np.array_equal(padded[58:158], photo[:, 92:308])
    assert (padded[:58] == (0, 0, 255)).all() and (padded[158:] == (0, 0, 255)).all()
    blurred = popout.crop(analysis, aspect=1, fit="pad")
    assert np.array_equal(blurred[58:158], padded[58:158])
    assert np.abs(blurred[0] - np.array([70, 120, 80])).max() < 6
    assert np.abs(np.diff(blurred[:58].astype(int), axis=0)).max() < 6
    assert popout.crop_box(analysis, aspect=3, fit="pad") == popout.crop_box(analysis, aspect=3)


def test_a_transparent_photo_is_padded_with_nothing():
    photo, mask = bar()
    photo = np.dstack([photo, mask * np.uint8(255)])
    padded = popout.crop(photo, saliency=mask, aspect=1, fit="pad")
    assert np.count_nonzero(padded[..., 3]) == mask.sum()


@given(*[st.integers(1, 90)] * 2, *[st.integers(1, 200)] * 2, st.booleans(), st.integers(0, 99))
def test_any_size_can_be_padded_to(width, height, wide, tall, zoom, seed):
    mask = disc((width, height), tuple(np.random.default_rng(seed).random(2) * (width, height)))
    analysis = popout.analyse(scene(mask), saliency=mask)
    (made,) = Crop(size=(wide, tall), zoom=zoom, fit="pad").pictures(analysis)
    assert made.pixels.shape == (tall, wide, 3) and made.kept == 1


def test_a_batch_tells_what_each_crop_kept_also_when_it_skips(tmp_path):
    photo, mask = bar()
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "bar.png").write_bytes(encoded(photo))
    for status in ("done", "skipped"):
        job = popout.batch.Job("crop", tmp_path / "in", tmp_path / "out", aspect=1, saliency=mask)
        (outcome,) = job
        assert outcome.status == status and '"kept": 0.5' in outcome.as_json()


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ({"size": "200x"}, (50, 200)),
        ({"size": (None, 25)}, (25, 100)),
        ({"size": "x90", "aspect": "16:9"}, (90, 160)),
        ({"size": (64, None), "avatar": True}, (64, 64)),
    ],
)
def test_a_size_with_one_side(options, shape):
    photo, mask = bar()
    assert popout.crop(photo, saliency=mask, **options).shape[:2] == shape


@pytest.mark.parametrize(
    "options",
    [
        {"size": "x"},
        {"size": (None, None)},
        {"size": "x900000"},
        {"aspect": 1e8, "fit": "pad"},
        {"avatar": True, "keep": [(1, 1)]},
    ],
)
def test_bad_requests_are_refused(options):
    photo, mask = bar()
    with pytest.raises(popout.PopoutError, match=r"^(size|aspect|keep): "):
        popout.crop(photo, saliency=mask, **options)


@pytest.mark.parametrize("width", [150, 520])
def test_seams_go_round_a_head(width):
    photo, (face,) = portrait((300, 160), (150, 80, 70))
    photo[:, :90] = photo[:, 210:] = np.random.default_rng(0).integers(0, 256, (160, 90, 3))
    shown = popout.carve(everything(photo), size=(width, None), seams=True)
    window = popout.Box(*map(round, face)).window
    assert (shown != photo).any() and np.array_equal(shown[window], photo[window])


def test_a_head_can_be_removed_and_does_not_block_a_size():
    photo, (face,) = portrait((300, 160), (150, 80, 70))
    left = popout.faces(popout.carve(photo, remove=[face], saliency=np.zeros((160, 300))))
    assert all(found.box.size[1] < 35 for found in left)  # The hair may pass for a small face.
    assert popout.carve(everything(photo), size="30x").shape == (160, 30, 3)
