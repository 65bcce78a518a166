import shutil
import subprocess
import sys

import pytest

from popout.cli import main
from popout.evaluation import Results


@pytest.fixture
def run(discs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(text):
        return main(["eval", *text.split()]), *capsys.readouterr()

    return command


def test_one_run_writes_every_output_and_its_json_gives_the_table_again(run, tmp_path):
    status, printed, _ = run(
        "discs --method lc --method sr --set sigma=2 --maps exact --jobs 1 --json out/r.json "
        "--report out/r.html --table out/t.md --table out/t.tex --scores out/s.csv --save-maps out"
    )
    assert status == 0
    assert "discs: 3 photos with masks" in printed
    assert "minus lc" in printed
    written = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert written == ["lc", "r.html", "r.json", "s.csv", "sr", "t.md", "t.tex"]
    assert Results.load("out/r.json").methods["sr"].parameters["sigma"] == 2
    assert run("out/r.json")[:2] == (0, printed)


def test_a_missing_mask_stops_it_or_is_reported(run, discs):
    (discs / "masks/b.png").unlink()
    status, printed, said = run("discs --maps exact")
    assert (status, printed, said.count("\n")) == (1, "", 1)
    assert "b.jpg" in said
    status, printed, said = run("discs --maps exact --keep-going --limit 1")
    assert status == 0
    assert "b.jpg: it has no ground truth" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--json discs/masks/a.png", "it is an input"),
        ("--limit 1 --json exact/../exact/c.png", "it is an input"),
        ("--json same --scores same", "another output"),
        ("--json discs", "a folder"),
        ("--table t.xlsx", "must end in"),
        ("--measures nss", "measures"),
        ("--limit 0", "limit"),
        ("--method lc --set sigma=2", "none of the methods"),
    ],
)
def test_wrong_options_are_refused_before_any_work(run, options, cause):
    status, printed, said = run(f"discs --maps exact {options}")
    assert (status, printed) == (2, "")
    assert cause in said


def test_help_loads_no_heavy_library():
    code = (
        "import sys, contextlib, popout.cli\n"
        "with contextlib.suppress(SystemExit): popout.cli.main(['eval', '--help'])\n"
        "sys.exit(bool({'matplotlib', 'sklearn', 'onnxruntime'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "--save-maps" in done.stdout


@pytest.mark.parametrize(
    ("option", "file"),
    [
        ("--scores notes.csv", "notes.csv"),
        ("--table notes.csv", "notes.csv"),
        ("--json notes.txt", "notes.txt"),
        ("--report notes.html", "notes.html"),
        ("--save-maps out", "out/lc/b.png"),
    ],
)
def test_a_users_file_is_kept_unless_overwrite_and_ours_is_remade(run, put, tmp_path, option, file):
    path, command = put(file, "mine"), f"discs --method lc --jobs 1 {option}"
    status, printed, said = run(command)
    assert (status, printed, path.read_bytes()) == (1, "", b"mine")
    assert "--overwrite" in said
    assert not (tmp_path / "out/lc/a.png").exists()
    assert run(f"{command} --overwrite")[0] == run(command)[0] == 0
    assert path.read_bytes() != b"mine"


def test_several_data_sets_with_mattes_make_one_table_that_their_json_repeats(run, discs, tmp_path):
    shutil.copytree(discs, tmp_path / "more")
    options = "--measures soft_iou,edge_error"
    status, printed, _ = run(f"discs more --method ft --jobs 1 --json r.json {options}")
    rows = [line.split()[:2] for line in printed.splitlines() if " ft " in line]
    assert (status, rows) == (0, [["discs", "ft"], ["more", "ft"]])
    assert printed.count("soft IoU") == 1
    assert run(f"r.json {options}")[:2] == (0, printed)
    assert "--overwrite" in run("discs --method ft --json r.json")[2]
