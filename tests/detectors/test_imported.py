"""Small models with the inputs and outputs of U²-Net, IS-Net and BiRefNet."""

import numpy as np
import onnx.parser
import pytest

import popout
from tests.scenes import disc, encoded, iou, scene

TRUTH = disc((320, 240), (110, 120), 50)
PHOTO = scene(TRUTH, (200, 40, 30), (70, 120, 80))
IMAGENET = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def redness(path, side, outputs, sigmoid=True, gain=6.0):
    """Its first output is how far red exceeds green; the others say the opposite."""
    last, names = "Sigmoid" if sigmoid else "Identity", [f"out{k}" for k in range(outputs)]
    declared = ", ".join(f"float[1, 1, {side}, {side}] {name}" for name in names)
    text = f"""<ir_version: 8, opset_import: ["" : 17]>
        redness (float[1, 3, {side}, {side}] picture) => ({declared})
        <float[1, 3, 1, 1] weights = {{{gain}, {-gain}, 0.0}}> {{
            logits = Conv(picture, weights)  opposite = Neg(logits)  out0 = {last}(logits)
            {" ".join(f"{name} = {last}(opposite)" for name in names[1:])}
        }}"""
    path.write_bytes(onnx.parser.parse_model(text).SerializeToString())
    return path


MODELS = {
    "u2net": ({"side": 320, "outputs": 7}, lambda c: (c / 200 - IMAGENET[0]) / IMAGENET[1]),
    "u2net, one output": (
        {"side": 320, "outputs": 1},
        lambda c: (c / 200 - IMAGENET[0]) / IMAGENET[1],
    ),
    "isnet": ({"side": 1024, "outputs": 12, "gain": 24.0}, lambda c: c / 255 - 0.5),
    "isnet, one output": ({"side": 1024, "outputs": 1, "gain": 24.0}, lambda c: c / 255 - 0.5),
    "birefnet": (
        {"side": 1024, "outputs": 1, "sigmoid": False},
        lambda c: (c / 255 - IMAGENET[0]) / IMAGENET[1],
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_each_layout_is_recognised_and_prepared_as_its_authors_do(name, tmp_path):
    shape, standard = MODELS[name]
    method, colour = popout.detector(redness(tmp_path / "m.onnx", **shape)), np.array([200, 90, 9])
    (prepared,) = method.prepare(np.full((30, 40, 3), colour, np.uint8)).values()
    assert prepared.shape == (1, 3, shape["side"], shape["side"])
    np.testing.assert_allclose(prepared[0, :, 5, 5], standard(colour), atol=1e-5)

    analysis = popout.analyse(PHOTO, method=method)
    assert list(analysis.stages) == ["network", "ranked", "final"]
    assert iou(popout.mask(analysis), TRUTH) > 0.97
    assert popout.mask(analysis, exclude=(110, 120)).sum() < TRUTH.sum() / 20


def test_a_large_model_sees_more_than_the_usual_working_copy(tmp_path):
    model = redness(tmp_path / "m.onnx", 1024, 6, gain=24.0)
    photo = np.full((1000, 1000, 3), (70, 120, 80), np.uint8)
    photo[300:700, 200:500] = photo[500:502, 500:900] = (200, 40, 30)
    assert popout.mask(photo, method=model)[500:502, 510:890].all()


def test_an_ambiguous_layout_is_asked_for(tmp_path):
    model = redness(tmp_path / "m.onnx", "S", 1)
    with pytest.raises(popout.ModelError, match="set the parameter layout"):
        popout.mask(PHOTO, method=model)
    assert iou(popout.mask(PHOTO, method=popout.detector(model, layout="u2net")), TRUTH) > 0.97


def test_a_model_of_another_kind_is_refused(tmp_path):
    text = '<ir_version: 8, opset_import: ["" : 17]> f (float[2] a) => (float[2] b) { b = Neg(a) }'
    (tmp_path / "m.onnx").write_bytes(onnx.parser.parse_model(text).SerializeToString())
    with pytest.raises(popout.ModelError, match=r"m\.onnx: .*\(N, 3, H, W\)"):
        popout.detector(tmp_path / "m.onnx")


def test_batches_and_evaluation_take_one(tmp_path):
    model = redness(tmp_path / "m.onnx", 320, 7)
    for folder, picture in (("images", PHOTO), ("masks", TRUTH)):
        (tmp_path / "set" / folder).mkdir(parents=True)
        for name in "ab":
            (tmp_path / "set" / folder / f"{name}.png").write_bytes(encoded(picture))
    job = popout.batch.Job("mask", tmp_path / "set/images", tmp_path / "out", method=model, jobs=2)
    assert [(outcome.status, outcome.confidence > 0.9) for outcome in job] == [("done", True)] * 2
    results = popout.evaluation.evaluate(tmp_path / "set", {"theirs": model}, jobs=1)
    assert max(results.methods["theirs"].scores["mae"]) < 0.02
