"""Shadows under a cut-out, and its place on the canvas."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import popout
from popout.actions import Cutout
from tests.scenes import disc

RED = (220, 40, 30)


def block(width, height):
    """A red block on white, analysed with its exact matte."""
    matte = np.zeros((300, 400), np.float32)
    matte[40 : 40 + height, 60 : 60 + width] = 1
    return popout.analyse(np.where(matte[..., None], RED, 255).astype(np.uint8), saliency=matte)


def subject_box(result):
    return Image.fromarray((result[..., 0] > 110) & (result[..., 3] > 127)).getbbox()


def rim(result):
    alpha = result[..., 3]
    return np.r_[alpha[0], alpha[-1], alpha[:, 0], alpha[:, -1]]


@pytest.mark.parametrize(
    ("align", "shape", "box"),
    [
        ("bottom", (200, 50), (10, 145, 190, 190)),
        ("top", (200, 50), (10, 10, 190, 55)),
        ("left", (50, 200), (10, 10, 55, 190)),
        ("bottom-right", (50, 200), (145, 10, 190, 190)),
        ("center", (50, 200), (77, 10, 122, 190)),
    ],
)
def test_alignment(align, shape, box):
    assert subject_box(popout.cutout(block(*shape), size=(200, 200), margin=10, align=align)) == box


@pytest.mark.parametrize("shadow", [None, "contact", "drop", "original"])
@pytest.mark.parametrize("place", [{"align": "bottom"}, {"baseline": "20%"}])
def test_a_row_of_products_stands_level(shadow, place):
    row = [block(200, 30), block(30, 200), block(90, 90)]
    results = [popout.cutout(one, size=(300, 200), shadow=shadow, **place) for one in row]
    (line,) = {subject_box(result)[3] for result in results}
    assert line == 160 if "baseline" in place else line > 180


def test_a_subject_stands_on_what_is_solid():
    matte = np.zeros((300, 400), np.float32)
    matte[40:140, 60:260], matte[140:150, 60:260] = 1, 0.05
    photo = np.full((300, 400, 3), RED, np.uint8)
    result = popout.cutout(photo, saliency=matte, size=(200, 200), baseline=30)
    assert subject_box(result)[3] == 170


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.tuples(st.integers(1, 300), st.integers(1, 250)),
    st.sampled_from(["contact", "drop"]),
    st.floats(0.25, 4),
    st.sampled_from([{"trim": True}, {"margin": 2}, {"size": (150, 900), "align": "bottom-left"}]),
)
def test_no_shadow_is_clipped_or_larger_than_promised(shape, shadow, spread, layout):
    options = {"shadow": shadow, "shadow_size": spread, **layout}
    result = popout.cutout(block(*shape), **options)
    outside = rim(result)[rim(result[..., [0, 0, 0, 0]]) == 0]  # The subject may touch the rim.
    assert outside.max(initial=0) <= (2 if max(shape) * spread > 100 else 40)
    ((most, _),) = Cutout(**options).result_sizes((400, 300))
    assert result.shape[1] <= most[0] and result.shape[0] <= most[1]


@pytest.mark.parametrize("shadow", ["contact", "drop"])
def test_a_clear_canvas_holds_the_same_shadow_as_a_coloured_one(shadow):
    options = {"shadow": shadow, "size": (200, 200)}
    clear = popout.cutout(block(100, 100), **options)
    flat = Image.new("RGBA", (200, 200), "#80c0ff")
    flat.alpha_composite(Image.fromarray(clear))
    coloured = popout.cutout(block(100, 100), background="#80c0ff", **options)
    assert np.abs(coloured.astype(int) - flat).max() <= 1
    left, top, right, bottom = subject_box(clear)
    assert (clear[top:bottom, left:right] == (*RED, 255)).all()
    assert clear[bottom, 100, 3] > 60 > clear[top - 1, 100, 3] and not clear[bottom, 100, :3].any()
    weaker = popout.cutout(block(100, 100), shadow_strength=0.5, **options)
    assert weaker[bottom, 100, 3] == pytest.approx(clear[bottom, 100, 3] / 2, abs=1)


def test_a_contact_shadow_is_darkest_under_the_feet():
    table = np.zeros((300, 400), np.float32)
    table[50:80, 50:350] = table[50:250, 50:80] = table[50:230, 320:350] = 1  # One leg is further.
    photo = np.full((300, 400, 3), RED, np.uint8)
    alpha = popout.cutout(photo, saliency=table, shadow="contact")[..., 3]
    assert min(alpha[250, 65], alpha[230, 335]) > 100
    assert alpha[80:180, 100:300].max() == 0 and alpha[200:, 120:280].max() < 10


def lit_scene():
    """A ball on an unevenly lit, grainy backdrop with a speck of dust; and its true shadow."""
    ball, shadow = disc((400, 300), (180, 150), 60), np.zeros((300, 400), np.float32)
    cv2.ellipse(shadow, (230, 205), (90, 16), 0, 0, 360, 0.5, -1)
    shadow = cv2.GaussianBlur(shadow, (0, 0), 5)
    light = np.linspace(0.85, 1, 400) * (1 - shadow)
    light[20:26, 20:26] = 0.3
    photo = np.where(ball[..., None], RED, light[..., None] * (240, 230, 215))
    photo += np.random.default_rng(0).normal(0, 1.5, photo.shape)
    return popout.analyse(photo.clip(0, 255).astype(np.uint8), saliency=ball), shadow


def test_the_photos_own_shadow_is_kept_and_nothing_else():
    analysis, truth = lit_scene()
    alpha = popout.cutout(analysis, shadow="original")[..., 3] / 255
    around = ~disc((400, 300), (180, 150), 63)
    error = np.abs(alpha - truth)
    assert (
        error[around & (truth > 0.3)].max() < 0.05 and error[around & (truth > 0.01)].mean() < 0.04
    )
    assert not alpha[around & (truth < 0.001)].any()


@pytest.mark.parametrize("layout", [{"trim": True}, {"size": (200, 200)}])
def test_trimming_makes_room_for_the_photos_own_shadow(layout):
    result = popout.cutout(lit_scene()[0], shadow="original", **layout)
    left, _, right, _ = subject_box(result)
    assert result[..., 3].any(axis=0).sum() > 1.5 * (right - left)
    assert not result[:, -1, 3].any()


def test_a_busy_backdrop_has_no_shadow_to_keep(samples):
    with pytest.raises(popout.PopoutError, match=r"^shadow: original needs a plain backdrop"):
        popout.cutout(samples / "coffee.jpg", saliency=disc((600, 400)), shadow="original")


@pytest.mark.parametrize("shadow", ["contact", "drop", "original"])
@pytest.mark.parametrize("side", [1, 40])
def test_nothing_casts_no_shadow(shadow, side):
    assert not popout.cutout(np.full((side, side), 255, np.uint8), shadow=shadow, trim=True).any()


@pytest.mark.parametrize(
    "options",
    [
        {"align": "bottom"},
        {"baseline": 5},
        {"baseline": 5, "align": "top", "size": (99, 99)},
        {"baseline": "100%", "size": (99, 99)},
        {"align": "middle", "size": (99, 99)},
        {"shadow": "drop", "size": (2, 2)},
        {"shadow": None, "shadow_size": 2},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(popout.PopoutError, match=f"^{next(iter(options))}: "):
        Cutout(**options)


@pytest.mark.parametrize("shadow", ["contact", "drop", "original"])
def test_frames_that_share_their_bounds_share_one_layout(shadow):
    action, bounds = Cutout(trim=True, shadow=shadow), popout.Box(20, 20, 300, 260)
    frames = [action.result(one, bounds).pixels for one in (block(90, 90), lit_scene()[0])]
    assert frames[0].shape == frames[1].shape and not rim(frames[1]).any()
