import numpy as np
import pytest

from popout.detectors.solidity import box_insides


def card(hole: float, margin: int = 40) -> np.ndarray:
    logits = np.full((200, 200), -8, np.float32)
    logits[margin : 200 - margin, margin : 200 - margin] = 8
    logits[90:110, 90:110] = hole
    return logits


@pytest.mark.parametrize(
    ("logits", "filled"), [(card(-1), True), (card(-8), False), (card(-8, margin=0), True)]
)
def test_only_a_sure_hole_before_a_backdrop_stays_open(logits, filled):
    insides = box_insides(logits, logits > 0)
    assert insides[60, 60] == 1 and insides[100, 100] == filled


def test_a_basket_and_an_l_are_no_boxes():
    logits = card(8)
    assert not box_insides(logits, np.indices(logits.shape)[0] % 4 == 0).any()
    logits[:100, :100] = -8
    assert not box_insides(logits, logits > 0).any()
