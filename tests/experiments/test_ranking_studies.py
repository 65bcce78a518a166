import pytest
from PIL import Image

from experiments.__main__ import main
from tests.scenes import disc, scene


@pytest.mark.parametrize(
    ("study", "line"),
    [
        ("baselines", "| gbvs |"),
        ("design", "| sides together |"),
        ("features", "| lab,drfi |"),
        ("fixations", "| centre |"),
        ("refinement", "| sr, refined |"),
        ("relevance", "1 of 1 photos"),
        ("stages", "AUC changes by"),
        ("timing", "| itti |"),
    ],
)
def test_a_study_runs_on_any_data_set(tmp_path, study, line):
    folder, out = tmp_path / "set", tmp_path / "out"
    folder.mkdir()
    Image.fromarray(scene(disc())).save(folder / "a.jpg")
    Image.fromarray(disc()).save(folder / "a.png")
    (folder / "gaze.csv").write_text("image,x,y\na,80,60\na,70,55\n")
    options = f"--dataset={folder}", f"--fixations={folder}", f"--output={out}"
    assert main([study, *options]) == 0
    assert line in (out / f"{study}.md").read_text("utf-8")


def test_missing_data_is_reported(tmp_path, capsys):
    assert main(["stages", f"--dataset={tmp_path / 'absent'}", f"--output={tmp_path}"]) == 1
    assert "absent" in capsys.readouterr().err
