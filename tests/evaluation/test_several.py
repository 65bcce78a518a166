"""Several data sets in one run."""

import csv
import shutil

import pytest

from popout import DataError, OptionError
from popout.evaluation import (
    Results,
    evaluate,
    evaluate_all,
    load_results,
    save_results,
    save_scores,
    table,
)
from tests.scenes import disc


@pytest.fixture
def sets(discs, put, tmp_path):
    """Two of one name, whose photos share their names too."""
    other = shutil.copytree(discs, tmp_path / "other" / "discs")
    put("other/discs/masks/a.png", ~disc((64, 48), (26, 24)))
    return [shutil.copytree(discs, tmp_path / "one" / "discs"), other]


def test_each_is_scored_as_it_is_alone_and_its_maps_stay_apart(sets, tmp_path):
    steps = []
    both = evaluate_all(
        sets, "ft", save_maps=tmp_path / "out", jobs=1, progress=lambda *s: steps.append(s)
    )
    assert [one.dataset for one in both] == ["one/discs", "other/discs"]
    assert steps == [(done, 6) for done in range(1, 7)]
    again = evaluate_all(sets, maps=tmp_path / "out/ft", jobs=1)
    for folder, first, second in zip(sets, both, again, strict=True):
        alone = evaluate(folder, "ft", jobs=1).methods["ft"].summary
        assert first.methods["ft"].summary == second.methods["ft"].summary == alone
    assert both[0].methods["ft"].summary["mae"] < both[1].methods["ft"].summary["mae"]


def test_one_table_and_one_file_hold_sets_of_different_kinds(discs, put, tmp_path):
    shutil.copytree(discs / "images", tmp_path / "gaze")
    put("gaze/points.csv", "image,x,y\na,26,24\nb,32,24\nc,38,24\n")
    both = evaluate_all([discs, tmp_path / "gaze"], ["ft", "lc"], mattes=True, jobs=1)
    nss = both[1].methods["ft"].summary["nss"]
    header, rule, *rows = table(both, "markdown", ["soft_iou", "nss"]).replace("*", "").splitlines()
    assert (header, rule) == (
        "| data set | method | soft IoU | NSS |",
        "| --- | --- | ---: | ---: |",
    )
    assert (len(rows), rows[2]) == (4, f"| gaze | ft |  | {nss:.3f} |")
    assert table(both).count("minus ft") == 1
    row = list(csv.DictReader(table(both, "csv").splitlines()))[2]
    assert (row["dataset"], row["mae"], float(row["nss"])) == ("gaze", "", nss)
    save_scores(both, tmp_path / "s.csv")
    assert len((tmp_path / "s.csv").read_text().splitlines()) == 1 + 2 * 3 * 2

    save_results(both, tmp_path / "r.json")
    assert load_results(tmp_path / "r.json") == both
    with pytest.raises(DataError, match="several data sets"):
        Results.load(tmp_path / "r.json")


def test_doubt_is_refused(sets, tmp_path):
    with pytest.raises(DataError, match="has none named one/discs"):
        evaluate_all(sets, maps=tmp_path / "exact")
    with pytest.raises(OptionError, match="twice"):
        evaluate_all([sets[0], sets[0]], "ft")
