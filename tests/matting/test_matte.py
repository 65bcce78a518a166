"""Mattes of drawn scenes, whose alpha is known exactly."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

import popout
from popout.matting import refining
from popout.matting.surroundings import sampled, surroundings
from popout.scoring.measures.mattes import score_matte

SIZE = 1200, 900


def drawn(draw):
    """Alpha in 0..1, from drawing at twice the size."""
    canvas = Image.new("L", (2 * SIZE[0], 2 * SIZE[1]))
    draw(ImageDraw.Draw(canvas))
    return np.asarray(canvas.reduce(2)) / np.float32(255)


def laid(alpha, front, back):
    return np.rint(alpha[..., None] * front + (1 - alpha[..., None]) * back).astype(np.uint8)


def soft_iou(found, truth):
    return score_matte(found, truth)["soft_iou"]


def rack(pen):
    pen.ellipse((600, 300, 1800, 1500), outline=255, width=30)
    for offset in range(-500, 501, 100):
        half = (590**2 - offset**2) ** 0.5
        pen.line((1200 + offset, 900 - half, 1200 + offset, 900 + half), 255, 10)


def cable(pen):
    pen.rounded_rectangle((400, 900, 1000, 1400), 60, 255)
    along = np.linspace(0, 1, 200)
    path = np.c_[950 + 1000 * along, 1000 - 500 * along + 200 * np.sin(9 * along)]
    pen.line(path.ravel().tolist(), 255, 10, joint="curve")


def lettering(pen):
    pen.text((300, 700), "Harbour & Co", 255, ImageFont.load_default(280))


@pytest.mark.parametrize("thing", [rack, cable, lettering])
@pytest.mark.parametrize("back", [(255, 255, 255), (205, 220, 210)])
def test_threads_are_kept_and_holes_are_cleared(thing, back):
    truth = drawn(thing)
    found = popout.alpha(laid(truth, (90, 40, 20), back))
    assert soft_iou(found, truth) > 0.9
    assert found[truth == 1].mean() > 0.97


def test_a_printed_box_is_opaque_also_where_its_print_is_the_backdrops_white(samples):
    page = Image.new("RGB", SIZE, "white")
    pen = ImageDraw.Draw(page)
    pen.rectangle((350, 100, 849, 799), "white", (60, 60, 70), 12)
    pen.text((390, 140), "Fresh roast", (150, 20, 20), ImageFont.load_default(72))
    page.paste(Image.open(samples / "coffee.jpg").resize((476, 480)), (362, 308))
    alpha = popout.alpha(page)
    assert alpha[125:775, 375:825].min() == 1
    assert alpha.sum() == pytest.approx(500 * 700, rel=0.01)


def test_hair_is_soft_and_holds_none_of_the_old_background():
    random, brown = np.random.default_rng(0), (70, 40, 20)

    def head(pen):
        pen.ellipse((750, 450, 1650, 1350), 255)
        for angle in random.uniform(0, 2 * np.pi, 500):
            turn = angle + random.normal(0, 0.3)
            root = np.array([1200, 900]) + 440 * np.array([np.cos(angle), np.sin(angle)])
            tip = root + random.uniform(40, 160) * np.array([np.cos(turn), np.sin(turn)])
            pen.line((*root, *tip), 255, 2)

    truth = drawn(head)
    photo = laid(truth, brown, (90, 220, 120))
    result = popout.cutout(photo)
    alpha, hair = result[..., 3] / np.float32(255), (truth > 0.1) & (truth < 0.9)
    assert np.abs(alpha - truth)[hair].mean() < 0.2
    cleaned, raw = (np.mean(alpha[hair] * np.abs(rgb[hair, 1] - 40.0)) for rgb in (result, photo))
    assert cleaned < raw / 2


def test_colours_under_transparent_pixels_change_nothing():
    shown = drawn(cable) > 0.5
    results = [
        popout.alpha(np.dstack([laid(shown, (20, 90, 160), hidden), shown * np.uint8(255)]))
        for hidden in [(0, 0, 0), (250, 30, 30)]
    ]
    assert np.array_equal(*results)
    assert soft_iou(results[0], shown) > 0.97


@given(st.integers(1, 200), st.integers(1, 200), st.floats(1.01, 3.2), st.integers(0, 99))
def test_every_soft_pixel_is_in_a_tile_that_is_refined(width, height, factor, seed):
    small = np.zeros((height, width), np.uint8)
    spots = np.random.default_rng(seed).integers((height, width), size=(3, 2))
    small[*spots.T] = 255
    size = int(np.ceil(width * factor)), int(np.ceil(height * factor))
    rough = cv2.resize(small, size)
    soft = (rough > 0) & (rough < 255)
    for top, left in refining._unsettled_tiles(small, size):
        soft[top : top + refining._TILE, left : left + refining._TILE] = False
    assert not soft.any()


def test_each_sides_colour_is_carried_across_the_outline():
    alpha = np.zeros((64, 96), np.uint8)
    alpha[:, :40] = 255
    near = surroundings(laid(alpha / 255, (200, 10, 10), (0, 0, 90)), alpha)
    found = sampled(near, np.array([1.0, 40, 95]), np.array([5.0, 30, 63]), (96, 64))
    np.testing.assert_allclose(found, [[200, 10, 10, 0, 0, 90]] * 3, atol=1)


@pytest.mark.parametrize(
    ("name", "least"),
    [(name, 0.9) for name in ("necklace", "basket", "signature", "logo")]
    + [("package", 0.98), ("hair", 0.97)],
)
def test_the_studio_cases(data, name, least):
    folder = data.parent / "cases" / "studio"
    if not folder.is_dir():
        pytest.skip("the studio cases are absent")
    found = popout.alpha(folder / "images" / f"{name}.jpg")
    assert soft_iou(found, folder / "masks" / f"{name}.png") >= least


def test_a_crisp_grain_around_the_subject_is_not_taken_for_hair(samples):
    cup = Image.fromarray(popout.cutout(samples / "coffee.jpg", trim=True))
    streaks = np.random.default_rng(0).normal(0, 22, (SIZE[1], 24)).astype(np.float32)
    wood = cv2.resize(streaks, SIZE)[..., None] + (205, 180, 130)
    page, truth = Image.fromarray(wood.clip(0, 255).astype(np.uint8)), Image.new("L", SIZE)
    page.paste(cup, (350, 250), cup)
    truth.paste(cup.getchannel("A"), (350, 250))
    alpha, near = popout.alpha(page), cv2.dilate(np.asarray(truth), np.ones((41, 41))) > 0
    assert alpha[np.asarray(truth) == 255].mean() > 0.98
    assert alpha[~near].max() == 0
