"""Training on photos in which the wanted thing is not the one that the shipped model picks."""

import numpy as np
import pytest
from PIL import Image

import popout
from popout.cli import main
from popout.detectors.mil import em_dd
from popout.detectors.mil.bags import BagMaker
from popout.evaluation import Sample, load_dataset
from popout.mil import BagSVM
from popout.training import Training, train
from popout.training.examples import ExampleMaker
from tests.scenes import disc, encoded, iou, scene


def photo(seed):
    """A faint disc on the left, which is wanted, and a bright one in the middle, which is not."""
    x, y = np.random.default_rng(seed).integers(-4, 5, 2)
    wanted = disc(centre=(28 + x, 60 + y), radius=16)
    rgb = scene(wanted, subject=(60, 90, 150), seed=seed)
    rgb[disc(centre=(90 + y, 60 + x), radius=20)] = 250, 30, 30
    return rgb, wanted, (12 + x, 44 + y, 45 + x, 77 + y)


def fill(folder, kind="masks", count=8):
    rows = ["image,left,top,right,bottom"]
    for seed in range(count):
        rgb, mask, box = photo(seed)
        for name, pixels in {"images": rgb, "masks": mask}.items():
            if name in ("images", kind):
                (folder / name).mkdir(exist_ok=True)
                Image.fromarray(pixels).save(folder / name / f"{seed}.png")
        rows.append(",".join(map(str, (f"{seed}.png", *box))))
    if kind == "boxes":
        (folder / "boxes.csv").write_text("\n".join(rows))
    return folder


def overlap(method):
    rgb, mask, _ = photo(99)
    return iou(popout.saliency(rgb, method=method) > 0.5, mask)


@pytest.mark.parametrize(
    ("learner", "kind"),
    [("apr", "masks"), ("bag-svm", "boxes"), ("inst-svm", "masks"), ("emdd", "boxes")],
)
def test_it_learns_what_the_user_marked(tmp_path, learner, kind):
    trained = train(fill(tmp_path, kind), learner=learner, set_aside=0, jobs=1)
    assert (trained.results, len(trained.photos)) == (None, 8)
    assert overlap("mil") < 0.5 < 0.9 < overlap(trained.detector)


def test_the_command_saves_what_python_trains_and_scores_the_photos_set_aside(tmp_path, capsys):
    model, steps = tmp_path / "out" / "my.model", []
    settings = ["--set", "kernel=linear", "--set", "C=2", "--set", "mu=0.1", "--jobs", "1"]
    arguments = [str(fill(tmp_path)), "-o", str(model), "--learner", "bag-svm"]
    assert main(["train", *arguments, *settings]) == 0
    out, errors = capsys.readouterr()
    assert "2 photos" in out
    assert "masks of 6 photos" in errors

    learner = BagSVM(kernel="linear", C=2)
    trained = train(tmp_path, learner=learner, mu=0.1, jobs=1, progress=lambda *s: steps.append(s))
    assert popout.detector(model) == trained.detector
    assert trained.detector.mu == 0.1
    assert not hasattr(learner, "concept_")
    assert steps == [(done, 8) for done in range(1, 9)]
    assert sorted(trained.photos + trained.results.photos) == list("01234567")
    scores = {name: found.summary["iou"] for name, found in trained.results.methods.items()}
    assert scores["trained"] > scores["mil"] + 0.3
    assert f"{scores['trained']:.3f}" in out
    with pytest.raises(popout.OptionError, match="it is an input"):
        trained.save(tmp_path / "masks" / "0.png")


def test_ground_truth_follows_a_large_photo_into_its_bars(tmp_path):
    rgb, mask, box = photo(0)
    for name, pixels in {"a.png": rgb, "mask.png": mask}.items():
        large = pixels.repeat(5, axis=0).repeat(5, axis=1)
        bars = [(100, 100)] + [(0, 0)] * (large.ndim - 1)
        Image.fromarray(np.pad(large, bars)).save(tmp_path / name)
    box = popout.Box(*(5 * np.array(box) + [0, 100, 0, 100]))
    maker = ExampleMaker(BagMaker(), em_dd().model.cues)
    for truth in ({"mask_file": tmp_path / "mask.png"}, {"boxes": ((box,),)}):
        example = maker(Sample("a", "a.png", tmp_path / "a.png", **truth))
        on_the_left = example.segments.instances[:, 0] < 0.35
        assert np.mean(example.marked == on_the_left) > 0.97
        labels = {(bool(bag[:, 0].mean() < 0.35), label) for bag, label in example.labelled()}
        assert labels == {(True, True), (False, False)}


@pytest.mark.parametrize("learner", [None, "emdd"])
def test_a_photo_that_cannot_be_used_is_reported(tmp_path, learner):
    (fill(tmp_path) / "masks" / "0.png").unlink()
    with pytest.raises(popout.DataError, match=r"without ground truth: 0\.png"):
        train(tmp_path)
    (tmp_path / "images" / "1.png").write_bytes(b"no picture")
    Image.new("L", (9, 7)).save(tmp_path / "masks" / "2.png")
    trained = train(tmp_path, learner=learner, keep_going=True, set_aside=0, jobs=1)
    assert (sorted(trained.left_out), trained.photos) == (list("012"), list("34567"))
    assert "2.png: it is 160x120 but its mask is 9x7" in trained.left_out["2"]
    with pytest.raises(popout.DataError, match=r"1\.png: "):
        train(load_dataset(tmp_path, keep_going=True), limit=1, set_aside=0)


def test_too_little_to_learn_from_is_explained(tmp_path):
    with pytest.raises(popout.DataError, match="one photo cannot be both"):
        train(fill(tmp_path, count=1))
    Image.new("L", (160, 120)).save(tmp_path / "masks" / "0.png")
    with pytest.raises(popout.DataError, match="no object away from the border"):
        train(tmp_path, learner="emdd", set_aside=0)
    with pytest.raises(popout.DataError, match="no object to learn from"):
        train(tmp_path, set_aside=0)


@pytest.mark.parametrize(("share", "aside"), [(0, 0), (0.01, 1), (0.4, 2), (0.9, 4)])
def test_the_split_leaves_photos_on_both_sides(tmp_path, share, aside):
    parts = Training(set_aside=share).split(load_dataset(fill(tmp_path, count=5)))
    assert list(map(len, parts)) == [5 - aside, aside]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--learner", "forest"], "learner: expected one of emdd"),
        (["--set", "C=1"], "C: not a parameter"),
        (["--set", "starts=0"], "starts: expected"),
        (["--set", "mu=2"], "mu: expected"),
        (["--method", "ranking"], "only Popout's own networks"),
        (["--method", "guided", "--learner", "apr"], "cannot be combined"),
        (["-o", "images/0.png"], "it is an input"),
    ],
)
def test_a_wrong_option_stops_the_command_first(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(fill(tmp_path, count=2))
    assert main(["train", ".", "-o", "my.model", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "my.model").exists()


def test_products_on_a_plain_background_teach_a_learner(tmp_path):
    for index in range(6):
        mask = disc(centre=(60 + 5 * index, 60))
        (tmp_path / f"{index}.jpg").write_bytes(encoded(scene(mask, seed=index), "JPEG"))
        (tmp_path / f"{index}.png").write_bytes(encoded(mask))
    detector = popout.training.train(tmp_path, learner="emdd", set_aside=0, jobs=1).detector
    assert detector.mu == 0.04
    assert iou(popout.mask(scene(disc()), method=detector), disc()) > 0.9


def test_the_model_replaces_a_users_file_only_with_overwrite(tmp_path, capsys):
    (tmp_path / "set").mkdir()
    holiday = tmp_path / "holiday.jpg"
    holiday.write_bytes(b"mine")
    command = ["train", str(fill(tmp_path / "set", count=1)), "-o", str(holiday), "--set-aside=0"]
    assert (main(command), holiday.read_bytes()) == (1, b"mine")
    assert "fitting" not in capsys.readouterr().err
    assert main([*command, "--overwrite"]) == main(command) == 0
    assert overlap(holiday) > 0.5
