"""The manual's examples run as written, and its reference is complete."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import popout
from popout.actions import ACTIONS
from popout.analysis import AnalysisOptions
from popout.cli import main
from popout.detectors import registry
from tests.scenes import disc, encoded, scene
from tests.video import clips
from tests.video.films import rolling

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def desk(tmp_path, samples, monkeypatch):
    """The files that the examples name, in the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_registered", {})
    shutil.copy(samples / "coffee.jpg", "photo.jpg")
    shutil.copy(samples / "rocket.jpg", "backdrop.jpg")
    shutil.copytree(samples, "photos")
    clips.write(Path("clip.mp4"), rolling([60, 64, 68])[0])
    for index in range(12):
        mask = disc(centre=(60 + 3 * index, 60))
        files = {f"ECSSD/images/{index}.jpg": encoded(scene(mask, seed=index), "JPEG")}
        files |= {f"{name}/{index}.png": encoded(mask) for name in ("ECSSD/masks", "their_maps")}
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
    shutil.copytree("ECSSD", "my_photos")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLES.search(text(p))], ids=lambda p: p.name
)
def test_examples_run(page, desk):
    names = {}
    for language, code in EXAMPLES.findall(text(page)):
        if language == "python":
            exec(code, names)
        for words in (
            shlex.split(line, comments=True) for line in code.splitlines() if language == "sh"
        ):
            if words[:1] == ["popout"] and words[1] != "serve":
                assert main(words[1:]) == 0, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", text(page)):
        assert (page.parent / target).exists(), target


def test_every_option_and_parameter_is_documented():
    for kind in (*ACTIONS.values(), AnalysisOptions):
        assert all(f"`{o.name}`" in text(ROOT / "docs/reference.md") for o in kind.options())
    for method in ("guided", "ranking"):
        options = popout.detector(method).options()
        assert all(f"`{o.name}`" in text(ROOT / "docs/methods.md") for o in options)
