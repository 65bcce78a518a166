import numpy as np
import pytest

import popout
from popout import DataError, OptionError
from popout.evaluation import evaluate, load_dataset, score
from tests.scenes import disc


def test_methods_folders_and_functions_are_scored_alike_and_saved_maps_repeat_it(discs, tmp_path):
    def redness(rgb):
        return rgb[..., 0]

    steps = []
    results = evaluate(
        discs,
        ["ft", redness],
        {"exact": tmp_path / "exact", "inverse": lambda sample: ~sample.mask()},
        save_maps=tmp_path / "saved",
        jobs=2,
        progress=lambda *step: steps.append(step),
    )
    ft, own, exact, inverse = results.methods.values()
    assert list(results.methods) == ["ft", "redness", "exact", "inverse"]
    assert (exact.summary["mae"], inverse.summary["mae"]) == (0, 1)
    assert inverse.leads["exact"]["mae"] == [1, 1]
    assert own.summary["max_f"] > 0.9
    assert steps == [(1, 3), (2, 3), (3, 3)]
    again = score(tmp_path / "saved/ft/b.png", discs / "masks/b.png")
    assert again == {name: values[1] for name, values in ft.scores.items()}


def test_maps_may_carry_an_ending_and_need_no_photos(discs, tmp_path):
    for path in list((tmp_path / "exact").iterdir()):
        path.rename(path.with_stem(f"{path.stem}_RC"))
    results = evaluate(discs / "masks", maps=tmp_path / "exact", jobs=1)
    assert results.methods["exact"].summary["max_f"] == 1


def test_a_map_of_another_size_is_an_error_unless_resized(discs, put, tmp_path):
    put("exact/a.png", disc((64, 48), (26, 24)).repeat(2, axis=0).repeat(2, axis=1))
    one = load_dataset(discs).subset(1)
    with pytest.raises(DataError, match=r"exact.a\.png: it is 128x96 but .* 64x48; .* resize"):
        evaluate(one, maps=tmp_path / "exact")
    assert evaluate(one, maps=tmp_path / "exact", resize=True).methods["exact"].summary["iou"] == 1


def test_a_photo_that_fails_for_one_method_is_left_out_for_all_and_listed(discs, put, tmp_path):
    (tmp_path / "exact/c.png").unlink()
    with pytest.raises(DataError, match=r"no map for c\.jpg"):
        evaluate(discs, maps=tmp_path / "exact")
    put("discs/images/a.jpg", "not a picture")
    with pytest.raises(DataError, match=r"a\.jpg: not a picture"):
        evaluate(load_dataset(discs).subset(1), "lc")
    results = evaluate(discs, "lc", tmp_path / "exact", keep_going=True, jobs=1)
    assert (results.photos, sorted(results.left_out)) == (["b"], ["a", "c"])
    assert all(len(method.scores["mae"]) == 1 for method in results.methods.values())
    assert results.notes() == ["2 photos left out of every mean: c, a"]


def test_masks_of_one_class_are_counted(discs, put, tmp_path):
    put("discs/masks/a.png", np.zeros((48, 64), bool))
    put("discs/masks/c.png", np.ones((48, 64), bool))
    results = evaluate(discs, maps=tmp_path / "exact", jobs=1)
    assert (results.empty_masks, results.full_masks) == (["a"], ["c"])
    assert np.isfinite(list(results.methods["exact"].summary.values())).all()


def test_saved_maps_never_replace_an_input(discs):
    with pytest.raises(OptionError, match="it is an input"):
        evaluate(discs, {"masks": "lc"}, save_maps=discs)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "at least one"),
        ({"methods": ["lc", "lc"]}, "twice"),
        ({"methods": "lc", "resise": True}, "resise"),
        ({"maps": "absent"}, "no such folder"),
    ],
)
def test_a_wrong_request_is_refused(discs, options, cause):
    with pytest.raises(popout.PopoutError, match=cause):
        evaluate(discs, **options)
