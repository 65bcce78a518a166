import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import popout
from popout.detectors.ranking import Scene
from popout.image.colour import lab_planes
from tests.detectors import ranking_reference
from tests.scenes import disc, iou, scene

OPTIONS = [
    ("ranking", {}),
    ("mr", {}),
    ("ranking", {"normalised": True, "operator": "sum"}),
    ("ranking", {"two_hop": False, "operator": "min", "layers": (20,)}),
    ("ranking", {"closed_loop": False, "operator": "max", "gamma": 0.5}),
    ("ranking", {"separate_sides": False, "zero_diagonal": False}),
    ("ranking", {"alpha": 0.9, "sigma2": 0.2, "region_sigma2": 0.5}),
]


@pytest.mark.parametrize(("name", "parameters"), OPTIONS)
def test_every_stage_matches_the_papers_equations(samples, name, parameters):
    rgb = np.asarray(Image.open(samples / "coffee.jpg").reduce(3))
    method = popout.detector(name, **parameters)
    built = Scene(method, rgb)
    labels = built.superpixels.labels
    layers = [labels, *(groups[labels] for groups in built.graph.groups)]
    assert [layer.max() + 1 for layer in layers[1:]] == list(method.layers)

    lab = lab_planes(rgb).transpose(1, 2, 0).astype(float)
    expected = ranking_reference.stages(layers, lab, method, single_scale=name == "mr")
    found = method.detect(rgb)
    maps = [*(paint() for paint in found.stages.values()), found.map]
    for stage, scores in zip(maps, expected, strict=True):
        np.testing.assert_allclose(stage, scores[labels], atol=1e-3)


@pytest.mark.parametrize("method", ["ranking", "mr", "guided"])
def test_refining_sharpens_a_rough_map(method):
    truth = disc()
    rough = ndimage.gaussian_filter(np.roll(truth, 5, axis=1).astype(float), 6).clip(0, 1)
    refined = popout.saliency(scene(truth), saliency=rough, refine=True, method=method)
    assert iou(refined > 0.5, truth) > iou(rough > 0.5, truth) + 0.05


@pytest.mark.parametrize(("method", "gain"), [("ranking", 0.4), ("mr", 0.1)])
def test_a_prior_favours_its_box(method, gain):
    strong, faint = disc(centre=(45, 60), radius=20), disc(centre=(115, 60), radius=20)
    photo = np.where(faint[..., None], scene(faint, subject=(70, 120, 130)), scene(strong))
    plain = popout.saliency(photo, method=method)
    helped = popout.saliency(photo, method=method, prior=[(100, 45, 130, 75)])
    assert helped[faint].mean() > plain[faint].mean() + gain


def test_a_frame_scores_nothing():
    framed = np.pad(scene(disc((240, 180))), ((12, 12), (12, 12), (0, 0)), constant_values=255)
    framed[:6] = np.random.default_rng(0).integers(200, 256, framed[:6].shape)  # Not a plain bar.
    analysis = popout.analyse(framed, method="ranking")
    assert not analysis.saliency[:12].any()
    assert iou(popout.mask(analysis), np.pad(disc((240, 180)), 12)) > 0.95


@pytest.mark.parametrize(
    "parameters", [{"alpha": 1}, {"operator": "xor"}, {"sigma": 1}, {"layers": "9," * 20}]
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(popout.OptionError, match=f"^{next(iter(parameters))}:"):
        popout.detector("ranking", **parameters)


def test_parameters_parse_from_text():
    assert popout.detector(
        "ranking", alpha="0.9", layers="40,20", two_hop="off"
    ) == popout.detector("ranking", alpha=0.9, layers=[40, 20], two_hop=False)
