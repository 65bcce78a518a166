import numpy as np
import pytest
from PIL import Image

import popout
from tests.scenes import disc, iou, scene

RED, GREEN = (220, 40, 30), (40, 200, 60)
MASK = disc(centre=(50, 70), radius=20)


def cut(**options):
    return popout.cutout(scene(MASK, RED, GREEN, noise=0), saliency=MASK, **options)


@pytest.mark.parametrize("size", [(404, 303), (2400, 1800)])
def test_the_edge_follows_the_photo_and_has_no_fringe(size):
    rows, columns = np.mgrid[: size[1], : size[0]] - np.array(size[::-1])[:, None, None] / 2
    radius = size[1] / 4 * (1 + 0.012 * np.sin(40 * np.arctan2(rows, columns)))
    alpha = np.clip((radius - np.hypot(rows, columns)) / 2 + 0.5, 0, 1)[..., None]
    photo = np.rint(alpha * RED + (1 - alpha) * GREEN).astype(np.uint8)
    result = popout.cutout(photo, saliency=disc((400, 300)))  # Knows nothing of the ripples.
    soft = (result[..., 3] > 0) & (result[..., 3] < 255)
    assert soft.sum() > size[1]
    assert iou(result[..., 3] > 127, alpha[..., 0] > 0.5) > 0.997
    assert np.abs(result[soft][:, :3].astype(int) - RED).mean() < 8


def test_doubt_is_not_transparency_and_crumbs_go():
    truth = disc((400, 300))
    doubtful = np.where(truth, 0.7, 0.3)
    doubtful[20:23, 20:23], doubtful[150:152, 200:202], doubtful[0, 0] = 1, 0.3, 0
    alpha = popout.cutout(scene(truth), method=lambda _: doubtful)[..., 3]
    assert alpha[disc((400, 300), radius=72)].min() == 255
    assert not alpha[~disc((400, 300), radius=78)].any()


def test_the_inside_is_untouched_and_the_background_is_gone():
    photo = scene(MASK)
    result, core = popout.cutout(photo, saliency=MASK), disc(centre=(50, 70), radius=14)
    assert np.array_equal(result[core], np.c_[photo[core], np.full(core.sum(), 255)])
    assert not result[result[..., 3] == 0].any()


def test_the_photos_own_alpha_is_kept():
    photo = np.dstack([scene(MASK), np.full(MASK.shape, 200, np.uint8)])
    assert popout.cutout(photo, saliency=MASK)[70, 50, 3] == 200


def test_trim_and_margin():
    assert cut(trim=True).shape == (39, 39, 4)
    assert cut(trim=True, margin="10%").shape == (47, 47, 4)
    wide = cut(trim=True, margin=60)  # Further than the photo reaches.
    assert np.array_equal(wide[60:-60, 60:-60], cut(trim=True))


def test_a_canvas_centres_and_scales():
    placed = Image.fromarray(cut(size=(300, 200), margin=20))
    assert placed.size == (300, 200)
    assert placed.getchannel("A").getbbox() == (70, 20, 230, 180)


@pytest.mark.parametrize(
    ("background", "corner"),
    [
        ("white", (255, 255, 255)),
        ("#102030", (16, 32, 48)),
        ((0, 0, 0), (0, 0, 0)),
        (np.full((7, 9, 3), 99, np.uint8), (99, 99, 99)),
        ("blur", GREEN),
    ],
)
@pytest.mark.parametrize("layout", [{}, {"size": (90, 90), "margin": 9}])
def test_backgrounds(background, corner, layout):
    result = cut(background=background, **layout)
    assert tuple(result[0, 0]) == (*corner, 255)
    assert tuple(result[(45, 45) if layout else (70, 50)]) == (*RED, 255)


def test_the_subject_does_not_glow_into_a_blurred_background():
    assert np.abs(cut(background="blur")[70, 73, :3].astype(int) - GREEN).max() <= 3


def test_trimming_nothing_gives_a_clear_picture():
    assert not popout.cutout(np.zeros((9, 9), np.uint8), trim=True).any()


@pytest.mark.parametrize(
    "options",
    [
        {"background": "reddish"},
        {"background": (0, 0, 256)},
        {"margin": -1},
        {"margin": 10**5},
        {"margin": "1e308%"},
        {"margin": 50, "size": (100, 100)},
        {"margin": "50%", "size": (100, 300)},
        {"size": "64000000x1"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(popout.PopoutError, match=f"^{next(iter(options))}: "):
        cut(**options)


@pytest.mark.parametrize("background", [None, "blur", np.zeros((9, 9), np.uint8)])
def test_the_longest_canvas_can_be_made(background):
    assert cut(size=(1_000_000, 1), background=background).shape == (1, 1_000_000, 4)


@pytest.mark.parametrize("colour", ["#0000ff80", (0, 0, 255, 128), "rgba(0, 0, 255, 128)"])
def test_a_background_colour_may_have_alpha(colour):
    photo, matte = scene(MASK, RED, RED, noise=0), MASK * np.float32(0.6)
    result = popout.cutout(photo, saliency=matte, background=colour)
    assert tuple(result[0, 0]) == (0, 0, 255, 128)
    over = (0.6 * np.array(RED) + 0.2 * np.array((0, 0, 255))) / 0.8
    np.testing.assert_allclose(result[70, 50], (*over, 204), atol=1.5)


def test_a_supplied_matte_is_used_as_it_is_and_its_edge_is_cleaned():
    rows, columns = np.mgrid[:120, :160]
    matte = np.clip((40 - np.hypot(rows - 60, columns - 80)) / 5, 0, 1).astype(np.float32)
    matte[:8, :8] = 0.39
    photo = np.rint(matte[..., None] * RED + (1 - matte[..., None]) * GREEN).astype(np.uint8)
    result = popout.cutout(photo, saliency=matte)
    assert np.abs(result[..., 3] - 255 * matte).max() <= 0.5
    assert np.abs(popout.alpha(photo, saliency=matte) - matte).max() <= 0.5 / 255 + 1e-6
    edge = (matte > 0.4) & (matte < 1)
    assert np.abs(result[edge][:, :3] - RED).mean() < np.abs(photo[edge] - RED).mean() / 3


def test_alpha_and_mask_are_the_cut_outs():
    analysis = popout.analyse(scene(MASK))
    levels, alpha = popout.cutout(analysis)[..., 3], popout.alpha(analysis)
    assert alpha.dtype == np.float32 and np.array_equal(np.rint(alpha * 255), levels)
    assert np.array_equal(popout.mask(analysis), alpha > 0.5)
