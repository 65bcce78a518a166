import cv2
import numpy as np
import pytest

from popout.matting.gaps import with_gaps_cleared, without_smudges


def cleared(alpha, off, person=False, sure=0.99):
    rough = alpha / np.float32(255) * sure
    return with_gaps_cleared(alpha, off, rough, np.zeros_like(rough), lambda: person)


def test_a_half_open_slit_is_opened_to_its_tip_but_a_highlight_stays():
    off = np.zeros((100, 100), np.uint8)
    off[10:90, 10:90] = 150
    off[30:90, 30:33] = off[30:70, 60:63] = 2
    alpha = np.zeros_like(off)
    alpha[10:90, 10:90] = 255
    alpha[75:90, 30:33] = 0
    in_goods, in_person = cleared(alpha, off), cleared(alpha, off, person=True)
    alpha[68:90, 30:33] = 0
    assert np.array_equal(in_goods[69:], alpha[69:])
    assert in_goods[10:65, 10:90].min() == 255  # It may as well be a highlight on chrome.
    alpha[30:90, 30:33] = 0
    assert np.array_equal(in_person, alpha)


def body_with(mark):
    """A dark body on the backdrop, with ``mark`` drawn on it in the backdrop's colour."""
    off = np.zeros((1600, 1600), np.uint8)
    off[160:-160, 160:-160] = 200
    off = cv2.resize(mark(off), (400, 400), interpolation=cv2.INTER_AREA)
    return np.pad(np.full((320, 320), 255, np.uint8), 40), off


def lens(off, x=600):
    tips = [(x, 740), (x + 7, 800), (x, 860), (x - 7, 800)]
    return cv2.fillPoly(off, [np.array(tips)], 0)


def test_a_closed_sliver_is_opened_in_a_person_but_not_in_goods():
    alpha, off = body_with(lens)
    assert np.array_equal(cleared(alpha, off), alpha)
    found = cleared(alpha, off, person=True)
    assert not found[off < 20].any()
    assert np.array_equal(found[off == 200], alpha[off == 200])


@pytest.mark.parametrize(
    ("mark", "sure"),
    [
        (lambda off: cv2.rectangle(off, (600, 760), (611, 843), 0, -1), 0.99),
        (lambda off: np.min([lens(off.copy(), x) for x in range(400, 1200, 80)], axis=0), 0.99),
        (lambda off: np.maximum(lens(off.copy()), off // 10), 0.99),
        (lens, 1),
    ],
    ids=["blunt", "a pattern", "off-white", "where the map is sure"],
)
def test_print_on_a_person_stays(mark, sure):
    alpha, off = body_with(mark)
    assert np.array_equal(cleared(alpha, off, person=True, sure=sure), alpha)


def test_a_smudge_is_filled_but_a_hole_and_a_soft_outline_stay():
    alpha = np.pad(np.full((80, 80), 255, np.uint8), 10)
    alpha[20:30, 20:30] = 0
    alpha = cv2.blur(alpha, (5, 5))
    smudged = alpha.copy()
    smudged[50:60, 50:60] = 120
    assert np.array_equal(without_smudges(smudged), alpha)


def test_white_stripes_that_run_out_to_the_backdrop_stay():
    alpha, off = body_with(lambda off: off)
    off[200:260][np.arange(60) % 5 < 2] = 0
    alpha[200:260, 40:42][np.arange(60) % 5 < 2] = 0
    assert cleared(alpha, off, person=True)[200:260, 42:358].min() == 255
