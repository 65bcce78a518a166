import numpy as np

from popout.matting.gaps import with_gaps_cleared


def test_a_half_open_slit_is_opened_to_its_tip_but_a_highlight_stays():
    off = np.zeros((100, 100), np.uint8)
    off[10:90, 10:90] = 150
    off[30:90, 30:33] = off[30:70, 60:63] = 2
    alpha = np.zeros_like(off)
    alpha[10:90, 10:90] = 255
    alpha[75:90, 30:33] = 0
    found = with_gaps_cleared(alpha, off)
    alpha[30:90, 30:33] = 0
    assert np.array_equal(found, alpha)
