import io
import json
import subprocess

import numpy as np
import pytest
from PIL import Image

import popout
from popout.cli import main
from tests.programs import POPOUT
from tests.scenes import disc, encoded, scene

PHOTO = scene(disc(centre=(60, 60)))


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").write_bytes(encoded(PHOTO))

    def run(line):
        return main(line.split()), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("mask", lambda: popout.mask(PHOTO) * 255),
        (
            "map --method ranking --set alpha=0.9 --set two-hop=no",
            lambda: np.rint(
                255
                * popout.saliency(
                    PHOTO, method=popout.detector("ranking", alpha=0.9, two_hop=False)
                )
            ),
        ),
        (
            "cutout --trim --margin 3 --include 60,60 --exclude 0,0,50,120",
            lambda: popout.cutout(
                PHOTO, trim=True, margin=3, include=[(60, 60)], exclude=[(0, 0, 50, 120)]
            ),
        ),
        ("crop --size 30x50 --zoom", lambda: popout.crop(PHOTO, size=(30, 50), zoom=True)),
        ("carve --size 99x99 --no-scale", lambda: popout.carve(PHOTO, size=(99, 99), scale=False)),
    ],
)
def test_the_command_gives_what_the_function_does(command, line, expected):
    assert command(f"{line} a.png -o out.png")[:2] == (0, "")
    assert np.array_equal(Image.open("out.png"), expected())


def test_data_goes_to_standard_output(command):
    listed = json.loads(command("subjects a.png")[1])
    assert listed["input"].endswith("a.png")
    assert listed["subjects"][0]["box"] == list(popout.subjects(PHOTO)[0].box)
    crops = json.loads(command("crop a.png --size 9x9 --aspect 2:1 --box-only")[1])["crops"]
    assert [crop["size"] for crop in crops] == [[9, 9], [160, 80]]
    assert crops[0]["box"] == list(popout.crop_box(PHOTO, size=(9, 9)))


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("map missing.jpg -o out.png", 1, "missing.jpg: cannot be read: No such file"),
        ("map junk.jpg -o out.png", 1, "junk.jpg: not a picture"),
        ("map a.png -o a.png --overwrite", 1, "is an input"),
        ("map a.png -o junk.jpg", 1, "--overwrite"),
        ("map a.png -o out.png --max-pixels 9", 1, "limit"),
        ("map a.png -o out.png --include 999,9", 1, "outside"),
        ("map a.png -o out.png --log a.png", 2, "log: "),
        ("map a.png -o out.xyz", 2, "format: "),
        ("map a.png -o out.png --format jpg", 2, "format: "),
        ("map a.png -o out.png --method what", 2, "method: "),
        ("map a.png -o out.png --set what=1", 2, "what: "),
        ("map a.png -o out --jobs 0", 2, "jobs: "),
        ("map a.png junk.jpg -o out.png", 2, "need a folder"),
        ("map a.png junk.jpg -o -", 2, "only one"),
        ("map a.png", 2, "output: "),
        ("crop a.png -o out.png --size 0x9", 2, "size: "),
    ],
)
def test_an_error_is_one_line_and_leaves_nothing(command, tmp_path, line, status, words):
    (tmp_path / "junk.jpg").write_text("junk")
    found, out, error = command(line)
    assert (found, out, error.count("\n")) == (status, "", 1)
    assert words in error
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "junk.jpg"]
    assert (tmp_path / "a.png").read_bytes() == encoded(PHOTO)


def test_it_says_what_a_user_should_know(command):
    frames = [Image.new("RGB", (20, 20), colour) for colour in ("red", "blue")]
    frames[0].save("\x1b[2J.gif", save_all=True, append_images=frames[1:])
    status, _, error = command("mask \x1b[2J.gif -o out.jpg")
    assert status == 0
    assert "nothing stands out" in error and "2 frames" in error and "\x1b" not in error


def test_a_list_a_log_and_a_dry_run(command, tmp_path):
    (tmp_path / "b.png").write_text("junk")
    (tmp_path / "list.txt").write_bytes(b'\xef\xbb\xbfa.png\r\n\r\n"b.png"\r\n')
    assert command("mask --files-from list.txt -o out --dry-run --jobs 1")[1].count(" -> ") == 2
    assert not (tmp_path / "out").exists()
    status, _, error = command("mask --files-from list.txt -o out --log log.jsonl --jobs 1")
    assert status == 1 and "b.png" in error
    good, bad = map(json.loads, (tmp_path / "log.jsonl").read_text().splitlines())
    assert (good["format"], good["status"], bad["status"]) == (1, "done", "failed")
    assert good["confidence"] > 0.8 and "not a picture" in bad["error"]


def test_pipes():
    line = [*POPOUT, "crop", "-", "-o", "-", "--size", "20x30"]
    done = subprocess.run(line, input=encoded(PHOTO, "JPEG"), capture_output=True, check=True)
    result = Image.open(io.BytesIO(done.stdout))
    assert (result.format, result.size) == ("JPEG", (20, 30))


def test_a_list_in_another_encoding_is_refused(command, tmp_path):
    (tmp_path / "café.png").write_bytes(encoded(PHOTO))
    (tmp_path / "list.txt").write_text("a.png\ncafé.png\n", encoding="cp1252")
    status, _, error = command("mask --files-from list.txt -o out")
    assert status == 2 and "line 2 is not UTF-8" in error
    assert not (tmp_path / "out").exists()


def test_a_name_that_the_console_cannot_show_is_spelt_out(command, tmp_path, monkeypatch):
    (tmp_path / "猫.png").write_bytes(encoded(PHOTO))
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", console)
    assert command("mask 猫.png -o out.png --dry-run")[0] == 0
    assert rb"\u732b.png" in console.buffer.getvalue()


def test_later_hints_win(command):
    for order, expected in (
        ("--exclude 60,60 --include 60,60", 255),
        ("--include=60,60 --exclude 60,60", 0),
    ):
        assert command(f"mask a.png -o out.png {order}")[0] == 0
        assert Image.open("out.png").getpixel((60, 60)) == expected


def test_a_soft_mask_is_the_alpha(command):
    assert command("mask a.png -o out.png --soft")[0] == 0
    assert np.array_equal(Image.open("out.png"), np.rint(255 * popout.alpha(PHOTO)))


@pytest.mark.parametrize("name", ["none", "[1]", "{}", "@a", "\udcff", "a=b,c", "1"])
def test_a_name_is_taken_as_it_is(command, tmp_path, name):
    (tmp_path / f"{name}.png").write_bytes(encoded(PHOTO))
    assert main(["mask", f"{name}.png", "-o", f"{name}", "--format", "png"]) == 0
    assert (tmp_path / name).is_file()


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("crop a.png -o out.png --sise 9x9", 2, "--sise"),
        ("crop a.png -o out.png --size", 2, "--size"),
        ("frop a.png", 2, "frop"),
        ("crop junk.jpg -o out.webp --size 17000x9", 2, "format: WEBP holds at most"),
        ("crop junk.jpg -o out.png --size 90000x90000", 1, "size: "),
        ("mask junk.jpg -o out.png --device directml", 1, "device: directml is not installed"),
        ("mask a.png -o b.png --saliency b.png --overwrite", 1, "is an input"),
    ],
)
def test_what_can_be_refused_early_is(command, tmp_path, line, status, words):
    (tmp_path / "junk.jpg").write_text("junk")
    (tmp_path / "b.png").write_bytes(encoded(disc()))
    found, out, error = command(line)
    assert (found, out, error.count("\n")) == (status, "", 1) and words in error
