"""A floor under each main method, on 40 photos of ECSSD."""

import numpy as np
import pytest
from PIL import Image

import popout
from tests.scenes import iou

FLOORS = {"guided": 0.91, "network": 0.91, "quick": 0.81, "ranking": 0.5, "mr": 0.5, "mil": 0.5}
"""Mean IoU of the mask, about 0.015 under what each method scores."""


@pytest.mark.parametrize("method", FLOORS)
def test_masks_are_as_good_as_they_were(data, method):
    samples = popout.evaluation.load_dataset(data / "ECSSD").subset(40)
    overlaps = [
        iou(
            popout.mask(sample.photo, method=method),
            np.array(Image.open(sample.mask_file).convert("L")) > 127,
        )
        for sample in samples
    ]
    assert np.mean(overlaps) >= FLOORS[method]
