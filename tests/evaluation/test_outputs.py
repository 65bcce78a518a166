import base64
import csv
import dataclasses
import html.parser
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from popout import DataError
from popout.evaluation import Results, evaluate, load_dataset, save_report, save_scores, table

SAVED = Path(__file__).parent / "saved" / "results-1.json"
AWKWARD = "=_<script>|$x^{$ & 100%\\input\n*é"


@pytest.fixture
def results(discs, tmp_path):
    for folder in ("discs/images", "discs/masks", "exact"):
        for path in (tmp_path / folder).glob("a.*"):
            path.rename(path.with_stem("+a&'b"))
    return evaluate(load_dataset(discs).subset(1), "lc", {AWKWARD: tmp_path / "exact"})


def test_results_come_back_from_json(results, tmp_path):
    results.save(tmp_path / "r.json")
    assert Results.load(tmp_path / "r.json") == results


def test_a_file_of_version_1_still_loads():
    saved = Results.load(SAVED)
    assert saved.photos == ["a", "b", "c"]
    assert "| exact | **1.000** | **0.000** |" in table(saved, "markdown", ["max_f", "mae"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "version 3"),
        ({"format": "other"}, "not a file of Popout's"),
        ({"methods": {"a": {}}}, "damaged"),
        ({"methods": {}}, "damaged"),
    ],
)
def test_other_files_are_refused(put, change, cause):
    with pytest.raises(DataError, match=cause):
        Results.load(put("r.json", json.dumps(json.loads(SAVED.read_text()) | change)))


def test_names_stay_text_in_every_table(results, tmp_path):
    shown = ["mae"]
    assert table(results, "markdown", shown).splitlines()[-1] == (
        r"| =\_\<script\>\|\$x^{\$ \& 100%\\input\\n\*é | **0.000** |"
    )
    assert table(results, "latex", shown).splitlines()[-3] == (
        r"=\_\textless{}script\textgreater{}\textbar{}\$x\textasciicircum{}\{\$ \& 100\%"
        r"\textbackslash{}input\textbackslash{}n{*}é & \textbf{0.000} \\"
    )
    first, second = csv.DictReader(table(results, "csv").splitlines())
    assert second["method"].startswith("'=")
    assert float(first["mae"]) == results.methods["lc"].summary["mae"]
    save_scores(results, tmp_path / "s.csv")
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text("utf-8").splitlines()))
    assert [(row["photo"], float(row["iou"])) for row in rows][1:] == [("'+a&'b", 1)]


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += text


def test_the_report_is_one_file_in_which_names_stay_text(results, tmp_path):
    save_report(results, tmp_path / "r.html")
    page, name = Page(tmp_path / "r.html"), AWKWARD.replace("\n", "\\n")
    assert "script" not in page.tags
    assert name in page.text
    kinds = [link.partition(";")[0] for link in page.links]
    assert kinds == ["data:image/svg+xml"] * 3 + ["data:image/jpeg"] * 8
    plot = ElementTree.fromstring(base64.b64decode(page.links[0].partition(",")[2]))
    assert name[-20:] in "".join(plot.itertext())

    save_report(dataclasses.replace(results, pictures=None), tmp_path / "r.html")
    assert len(Page(tmp_path / "r.html").links) == 3


def test_the_report_shows_each_methods_worst_photo_beside_the_others_maps(discs, tmp_path):
    def failing_on(name):
        return lambda sample: sample.mask() ^ (sample.name == name)

    results = evaluate(discs, maps={"one": failing_on("b"), "two": failing_on("c")}, jobs=1)
    save_report(results, tmp_path / "r.html")
    text = re.sub(r"\s+", " ", Page(tmp_path / "r.html").text)
    assert re.search(r"Worst photos for one, by wF b photo ground truth one: 0\.\d+ two: 1", text)
    assert re.search(r"Worst photos for two, by wF c photo ground truth one: 1\.000 two: 0", text)
