import pickle

import numpy as np
import onnx.parser
import pytest

import popout
from popout.inference import DEVICES, Model, Tensor, devices


def adder(batch="N", element="float"):
    tensor = f"{element}[{batch}, 2]"
    text = f"""<ir_version: 8, opset_import: ["" : 17], metadata_props: ["maker" : "us"]>
        adder ({tensor} a, {tensor} b) => ({tensor} total, {tensor} product)
        {{ total = Add(a, b)  product = Mul(a, b) }}"""
    return onnx.parser.parse_model(text).SerializeToString()


@pytest.mark.parametrize("batch", ["N", 1])
@pytest.mark.parametrize("element", ["float", "float16", "int64"])
def test_a_batch_of_named_inputs_gives_named_outputs(batch, element):
    a, b = np.arange(12.0).reshape(2, 3, 2)
    session = Model.of(adder(batch, element)).session()
    found = session.run({"b": b, "a": a})
    assert np.array_equal(found["total"], a + b) and np.array_equal(found["product"], a * b)
    assert list(session.run({"a": a, "b": b}, ["product"])) == ["product"]


def test_a_session_describes_its_model():
    session = Model.of(adder()).session(threads=2)
    assert session.inputs == dict.fromkeys("ab", Tensor((None, 2), "float32"))
    assert session.metadata == {"maker": "us"}


def test_a_model_that_was_read_needs_no_file_and_is_loaded_once(tmp_path):
    path = tmp_path / "adder.onnx"
    path.write_bytes(adder())
    assert list(Model.at(path).session().outputs) == ["total", "product"]
    sent = pickle.dumps(Model.read(path))
    path.unlink()
    assert pickle.loads(sent).session() is Model.of(adder()).session()


def test_failures_name_the_model(tmp_path):
    with pytest.raises(popout.ModelError, match=r"gone\.onnx: .*No such file"):
        Model.read(tmp_path / "gone.onnx")
    with pytest.raises(popout.ModelError, match=r"^cut: not a usable model"):
        Model.of(adder()[:30], "cut").session()
    with pytest.raises(popout.ModelError, match="dimensions"):
        Model.of(adder()).session().run(dict.fromkeys("ab", np.ones((1, 3))))


@pytest.mark.parametrize("device", list(DEVICES)[1:])
def test_a_missing_device_names_its_package(device, monkeypatch):
    monkeypatch.setattr(devices.runtime(), "get_available_providers", lambda: [DEVICES["cpu"][0]])
    with pytest.raises(popout.MissingExtraError, match=f"^device: .*needs {DEVICES[device][1]}"):
        Model.of(adder()).session(device)


def test_a_device_that_cannot_start_is_not_swapped_for_the_cpu(monkeypatch):
    runtime, (cuda, _) = devices.runtime(), DEVICES["cuda"]
    if cuda in runtime.get_available_providers():
        pytest.skip("CUDA is installed")
    monkeypatch.setattr(runtime, "get_available_providers", lambda: [cuda])
    with pytest.raises(popout.MissingExtraError, match="cannot start"), pytest.warns(UserWarning):
        Model.of(adder()).session("cuda")
