import pytest
from hypothesis import given
from hypothesis import strategies as st

import popout
from popout.actions import configure
from tests.scenes import disc, scene


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("map", {}),
        ("mask", {"soft": True}),
        ("cutout", {"background": "red"}),
        ("cutout", {"margin": "30%"}),
        ("cutout", {"size": "50x20"}),
        ("crop", {"size": ["9x7", "9x7", "3x4"], "aspect": ["16:9", 0.3]}),
        ("crop", {"aspect": 2, "zoom": True}),
        ("carve", {"size": "30x25"}),
        ("carve", {"size": "30x25", "seams": True}),
    ],
)
@given(st.integers(20, 70), st.integers(20, 70))
def test_sizes_are_known_before_the_work(name, options, width, height):
    _, action = configure(name, **options)
    mask = disc((width, height))
    results = action.results(popout.analyse(scene(mask), saliency=mask))
    for result, (size, exact) in zip(results, action.result_sizes((width, height)), strict=True):
        made = result.pixels.shape[1::-1]
        assert made == size if exact else made[0] <= size[0] and made[1] <= size[1]
    assert set(action.result_sizes(None)) <= set(action.result_sizes((width, height)))
