import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data as skimage_data

import popout
from popout.detectors import guided
from tests.scenes import disc, iou, scene


@pytest.fixture(scope="module")
def cup(samples):
    photo = np.asarray(Image.open(samples / "coffee.jpg"))
    return photo, popout.mask(photo)


def empty_scenes():
    random = np.random.default_rng(0)
    sky = np.linspace((60, 110, 200), (190, 215, 240), 300)[:, None].repeat(400, axis=1)
    yield sky.astype(np.uint8)
    yield random.integers(0, 256, (300, 400, 3), np.uint8)
    yield from (skimage_data.grass(), skimage_data.brick(), skimage_data.gravel())


@pytest.mark.parametrize("photo", list(empty_scenes()))
def test_texture_sky_and_noise_hold_no_object(photo):
    analysis = popout.analyse(photo)
    assert analysis.saliency.mean() < 0.02
    assert popout.subjects(analysis) == []


def test_the_cup_is_found_in_colour_and_in_grey(cup):
    photo, mask = cup
    assert mask[150, 290] and mask[300, 200] and not mask[20:380, 520:].any()
    assert iou(popout.mask(Image.fromarray(photo).convert("L")), mask) > 0.85


@pytest.mark.parametrize(
    ("size", "places"),
    [((800, 600), [(620, 450)]), ((800, 300), [(60, 80), (560, 120)]), ((3000, 150), [(2200, 25)])],
)
def test_small_several_and_panoramic_subjects(cup, size, places):
    cut = Image.fromarray(popout.cutout(cup[0], trim=True)).resize((110, 100))
    canvas, truth = Image.new("RGB", size, "white"), Image.new("L", size)
    for place in places:
        canvas.paste(cut, place, cut)
        truth.paste(cut.getchannel("A"), place)
    analysis = popout.analyse(canvas)
    assert len(popout.subjects(analysis)) == len(places)
    assert iou(popout.mask(analysis), np.asarray(truth) > 127) > 0.9


def test_ranking_keeps_a_thin_part_that_the_prior_has():
    prior = np.zeros((300, 400), np.float32)
    prior[60:150, 150:250] = prior[150:280, 198:202] = 0.7
    photo = np.random.default_rng(0).integers(100, 120, (300, 400, 3), np.uint8)
    refined = popout.saliency(photo, saliency=prior, refine=True)
    assert refined[160:275, 199:201].min() > 0.5


def test_ranking_pulls_a_blurred_and_shifted_prior_to_the_edge():
    truth = disc((400, 300), centre=(200, 150), radius=70)
    photo = scene(truth, (190, 70, 60), (70, 110, 90))
    prior = cv2.GaussianBlur(np.roll(truth, 5, axis=1).astype(np.float32), (0, 0), 8)
    assert iou(prior > 0.5, truth) < 0.92
    assert iou(popout.saliency(photo, saliency=prior, refine=True) > 0.5, truth) > 0.99


def test_a_doubtful_subject_of_one_colour_is_kept_beside_a_sure_one():
    photo, prior = np.full((300, 400, 3), 240, np.uint8), np.zeros((300, 400), np.float32)
    photo[50:250, 30:170], prior[50:250, 30:170] = (200, 30, 30), 1
    photo[50:250, 230:370], prior[50:250, 230:370] = (20, 40, 160), 0.7
    refined = popout.saliency(photo, saliency=prior, refine=True)
    assert iou(refined > 0.5, prior > 0.5) > 0.99


def test_a_model_file_is_a_method(cup, tmp_path):
    shipped = guided.SHIPPED.read_bytes()
    assert len(shipped) <= 8_000_000
    (tmp_path / "mine.onnx").write_bytes(shipped)
    own = popout.saliency(cup[0], method=tmp_path / "mine.onnx")
    alone = popout.detector("guided", second_opinion=False)
    assert np.array_equal(own, popout.saliency(cup[0], method=alone))

    newer = shipped.replace(b"popout_format\x12\x011", b"popout_format\x12\x012")
    for content, cause in [(newer, "newer"), (shipped[:999], "usable"), (b"", "empty")]:
        (tmp_path / "bad.onnx").write_bytes(content)
        with pytest.raises(popout.ModelError, match=rf"bad\.onnx: .*{cause}"):
            popout.detector(tmp_path / "bad.onnx")


def test_a_batch_gives_what_each_picture_gives(cup):
    method, photos = popout.detector("guided"), [cup[0], cup[0][::-1].copy()]
    outputs = method.infer([method.prepare(photo) for photo in photos])
    for photo, output in zip(photos, outputs, strict=True):
        np.testing.assert_allclose(
            method.finish(photo, output).map, method.detect(photo).map, atol=1e-3
        )
