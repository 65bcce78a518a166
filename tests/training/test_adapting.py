"""Adapting a network method to photos in which the salient thing is not the wanted one."""

import json
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from PIL import Image

import popout
from popout.batch import Job
from popout.cli import main
from popout.datasets import read_mask
from popout.detectors import guided
from popout.detectors.adapted import Adapted
from popout.detectors.adapted.cues import GRID, OWN_CUES, cues
from popout.detectors.mil import MultipleInstance
from popout.inference import graphs
from popout.training import train
from popout.training.perceptron import gradients
from popout.training.pixels import _at
from tests.inference import hubs
from tests.scenes import disc, encoded, iou, scene
from tests.training.test_training import fill
from tests.web.apps import picture, start

SAVED = Path(__file__).parent / "saved"


def photo(seed):
    """A small dark disc, which is wanted, and a large bright one, each on either side."""
    random = np.random.default_rng(seed)
    (x, y), side = random.integers(-12, 13, 2), random.choice([-1, 1])
    wanted = disc(centre=(80 + 50 * side, 60 + 3 * y), radius=15)
    rgb = scene(wanted, subject=(50, 70, 110), seed=seed)
    rgb[disc(centre=(80 - 15 * side + x, 60 + y), radius=30)] = 250, 30, 30
    return rgb, wanted


def write(folder, pairs):
    for index, (rgb, mask) in enumerate(pairs):
        for name, pixels in {"photos": rgb, "cutouts": np.dstack([rgb, 255 * mask])}.items():
            (folder / name).mkdir(exist_ok=True, parents=True)
            Image.fromarray(pixels.astype(np.uint8)).save(folder / name / f"{index}.png")
    return folder


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("set"), map(photo, range(15)))
    return train(folder, set_aside=0.34, jobs=1)


@pytest.fixture(scope="module")
def model(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "my.model"
    trained.save(path)
    return path


def test_the_error_is_halved_on_photos_set_aside(trained):
    errors = {name: 1 - found.summary["iou"] for name, found in trained.results.methods.items()}
    assert errors["trained"] < 0.15 and errors["guided"] > 0.6
    assert not set(trained.photos) & set(trained.results.photos)
    assert trained.verdict().startswith("The new model is better than guided")


def test_the_cutout_follows_the_adapted_map(model):
    rgb, wanted = photo(99)
    assert iou(popout.cutout(rgb, method=model)[..., 3] > 127, wanted) > 0.85


def test_a_small_faint_thing_that_the_head_finds_is_cut_out_whole(model, monkeypatch):
    wanted = disc((300, 220), radius=14)
    photo = np.random.default_rng(0).normal(140 - 5 * wanted, 3).astype(np.uint8)
    logits = cv2.GaussianBlur(np.where(wanted, 4, -8).astype(np.float32), (0, 0), 1)
    monkeypatch.setattr(Adapted, "infer", lambda *_: [{"logits": logits[None]}])
    assert iou(popout.mask(photo, method=model), logits > 0) > 0.85


def test_a_salient_thing_alone_on_a_plain_backdrop_stays_unwanted(model):
    assert not popout.mask(scene(disc(), subject=(250, 30, 30), noise=0), method=model).any()


@pytest.mark.parametrize("shape", [(1, 2), (3, 500), (1200, 60)])
@pytest.mark.parametrize("ranking", [False, True])
def test_any_shape_gives_a_finite_map(trained, shape, ranking):
    rgb = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    found = popout.saliency(rgb, method=trained.detector.replace(ranking=ranking))
    assert found.shape == shape and 0 <= found.min() <= found.max() <= 1


def test_it_works_with_hints_batches_and_the_service(model, tmp_path):
    rgb, wanted = photo(99)
    red = rgb[..., 0] == 250
    inside = tuple(int(axis.mean()) for axis in np.nonzero(red)[::-1])
    assert iou(popout.mask(rgb, method=model, include=inside), wanted | red) > 0.85
    expected, photos = popout.mask(rgb, method=model), write(tmp_path, [photo(99)] * 2) / "photos"
    for status in ("done", "skipped"):
        job = Job("mask", photos, tmp_path / "out", method=model, jobs=1)
        assert [outcome.status for outcome in job] == [status] * 2
    assert np.array_equal(read_mask(tmp_path / "out/1.png"), expected)
    response = start(model=[model]).post("/v1/mask?method=my.model", content=encoded(rgb))
    assert np.array_equal(picture(response) > 0, expected)


def test_the_file_needs_no_shipped_network_and_goes_by_any_name(
    trained, model, tmp_path, monkeypatch
):
    rgb, _ = photo(99)
    expected = popout.saliency(rgb, method=trained.detector)
    monkeypatch.setattr(guided, "SHIPPED", tmp_path / "gone.onnx")
    for name in ("a.onnx", "b"):
        loaded = pickle.loads(pickle.dumps(popout.detector(shutil.copy(model, tmp_path / name))))
        assert np.array_equal(popout.saliency(rgb, method=loaded), expected)
        assert all(isinstance(network.model.source, bytes) for network in loaded.networks)


def test_a_file_of_version_1_gives_the_map_that_it_gave():
    found = popout.saliency(SAVED / "photo.png", method=SAVED / "adapted-1.model")
    expected = np.asarray(Image.open(SAVED / "adapted-1.png")) / 255
    assert expected.std() > 0.1 and np.abs(found - expected).max() < 0.02


def test_a_damaged_or_newer_file_is_refused(model, tmp_path):
    data, path = model.read_bytes(), tmp_path / "bad.model"
    for damaged in (data[:-999], data[:9], data[:-9999] + bytes(99) + data[-9900:]):
        path.write_bytes(damaged)
        with pytest.raises(popout.ModelError, match=r"bad\.model: .*damaged"):
            popout.detector(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "popout-adapted", "version": 2}))
    with pytest.raises(popout.ModelError, match="newer Popout"):
        popout.detector(path)


def test_the_command_says_when_it_is_no_better_and_needs_no_scikit_learn(tmp_path):
    """The photos that it learns from are labelled wrongly, and the one set aside is not."""
    masks = [disc(centre=(70 + 5 * index, 60)) for index in range(3)]
    aside = np.random.RandomState(0).permutation(3).argmin()
    write(tmp_path, [(scene(m), m if k == aside else ~m) for k, m in enumerate(masks)])
    code = "import sys; sys.modules['sklearn'] = None; from popout.cli import run; run()"
    command = [sys.executable, "-c", code, "train", tmp_path, "-o", tmp_path / "m", "--jobs", "1"]
    said = subprocess.check_output(command, text=True)
    assert "no better than guided" in said and "Keep using guided" in said
    assert isinstance(popout.detector(tmp_path / "m"), Adapted)


@pytest.mark.parametrize(("kind", "flags"), [("boxes", []), ("masks", ["--set", "mu=0.1"])])
def test_boxes_or_a_learners_parameter_choose_a_learner(tmp_path, kind, flags):
    command = ["train", str(fill(tmp_path, kind)), "-o", str(tmp_path / "m"), "--jobs=1", *flags]
    assert main([*command, "--set-aside=0"]) == 0
    assert isinstance(popout.detector(tmp_path / "m"), MultipleInstance)
    assert main([*command, "--method", "guided"]) != 0


def test_a_method_with_a_backbone_is_adapted_without_storing_it(tmp_path, monkeypatch):
    graph = onnx.load_from_string(hubs.graph())
    graph.graph.node.append(onnx.helper.make_node("Relu", ["logits"], ["features"]))
    graph.graph.output.add(name="features")
    onnx.helper.set_model_props(graph, {"popout_format": "1", "side": "64"})
    base = hubs.Red(model=hubs.Model.of(graph.SerializeToString(), backbone=hubs.TINY))
    monkeypatch.setattr("popout.detectors.adapted.file.BACKBONES", [hubs.TINY])
    with hubs.serving(tmp_path, monkeypatch) as hub:
        found = train(write(tmp_path / "set", map(photo, range(6))), method=base, jobs=1)
        found.save(tmp_path / "my.model")
        loaded, (rgb, wanted) = popout.detector(tmp_path / "my.model"), photo(99)
        assert iou(popout.saliency(rgb, method=loaded) > 0.5, wanted) > 0.8
    assert list(found.results.methods) == ["guided", "base", "trained"]
    assert (loaded.backbones, len(loaded.networks), hub.downloads) == ((hubs.TINY,), 2, 1)


def test_a_network_that_gives_nan_is_refused(tmp_path):
    graph = onnx.load(guided.SHIPPED)
    name = next(node.input[1] for node in graph.graph.node if node.op_type == "Conv")
    tensor = next(tensor for tensor in graph.graph.initializer if tensor.name == name)
    tensor.CopyFrom(onnx.numpy_helper.from_array(np.full(tensor.dims, np.nan, np.float32), name))
    onnx.save(graph, tmp_path / "nan.onnx")
    with pytest.raises(popout.DataError, match=r"nan\.onnx: .*NaN"):
        train(write(tmp_path / "set", [photo(0)]), method=tmp_path / "nan.onnx", set_aside=0)


def test_the_head_is_a_perceptron_on_the_pixels_that_training_samples(trained):
    rgb, head = photo(0)[0], trained.detector.head
    planes = cues(rgb, [network.run(rgb) for network in trained.detector.networks])
    assert planes[0].shape == (GRID, GRID, OWN_CUES) and len(planes) > 4
    pixels = np.arange(0, GRID * GRID, 53)
    values = rows = np.hstack([_at(plane, pixels) for plane in planes]).astype(float)
    for index, (weights, bias) in enumerate(zip(head.weights, head.biases, strict=True)):
        values = (values.clip(min=0) if index else values) @ weights + bias
    expected = values[:, 0] + head.prior * rows[:, 0]
    assert np.allclose(head.logits(planes).ravel()[pixels], expected, atol=0.01)


def test_the_gradients_are_the_slopes_of_the_loss():
    random = np.random.default_rng(0)
    parameters = [random.normal(size=shape) for shape in [(4, 3), (3, 1), 3, 1, 1]]
    inputs, (prior, wanted, weights) = random.normal(size=(9, 4)), random.random((3, 9))

    def loss(first, second, first_bias, second_bias, share):
        logits = ((inputs @ first + first_bias).clip(min=0) @ second)[:, 0]
        logits = logits + second_bias + share * prior
        return np.mean(weights * (np.logaddexp(0, logits) - wanted * logits))

    slopes, before = gradients(parameters, inputs, prior, wanted, weights), loss(*parameters)
    for values, slope in zip(parameters, slopes, strict=True):
        for index in np.ndindex(values.shape):
            values[index] += 1e-6
            assert (loss(*parameters) - before) / 1e-6 == pytest.approx(slope[index], abs=1e-4)
            values[index] -= 1e-6


def test_graphs_are_read_and_extended_as_onnx_does():
    data = guided.SHIPPED.read_bytes()
    graph = onnx.load_from_string(data).graph
    assert list(graphs.nodes(data)) == [(n.op_type, n.input, n.output) for n in graph.node]
    extended = onnx.load_from_string(graphs.with_outputs(data, ["é", "x" * 300])).graph
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in ("é", "x" * 300))
    assert extended == graph


@pytest.mark.parametrize("colour", [(0, 0, 0), (20, 40, 90), (255, 255, 255)])
def test_a_cutout_is_its_own_mask_however_dark(colour):
    cutout = np.dstack([scene(disc(), subject=colour), 255 * disc()]).astype(np.uint8)
    assert np.array_equal(read_mask(encoded(cutout)), disc())


def test_a_mask_with_a_transparent_corner_is_still_a_mask():
    mask = cv2.cvtColor(255 * disc().view(np.uint8), cv2.COLOR_GRAY2RGBA)
    mask[:9, :9, 3] = 0
    assert np.array_equal(read_mask(encoded(mask)), disc())
