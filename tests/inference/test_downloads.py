"""Fetching backbones, from a hub of our own on loopback."""

import errno
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import popout
from popout import inference, runner
from popout.batch import Job
from popout.cli import main
from popout.detectors import needs, registry, usable_methods
from popout.errors import DownloadError
from popout.inference import Model, fetch, locate, weights
from popout.inference.hub import own_folder, shared_copy
from popout.warming import warm
from tests.inference import hubs
from tests.inference.hubs import TINY, WEIGHTS, Red
from tests.programs import cluster, free_port, running, wait_until
from tests.scenes import disc, encoded, iou, scene
from tests.web.apps import BODY, start

ROOT = Path(__file__).parents[2]
DAMAGED = WEIGHTS[:-1] + b"x"
FETCH = [sys.executable, "-c", f"from popout.inference import *; print(fetch({TINY!r}))"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_registered", {"red": Red()})
    monkeypatch.setattr(inference, "BACKBONES", (TINY,))
    with hubs.serving(tmp_path, monkeypatch) as hub:
        yield hub


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    for name in "abc":
        (tmp_path / "photos" / f"{name}.png").write_bytes(encoded(scene(disc())))
    return tmp_path / "photos"


def kept():
    return [p.name for p in own_folder().rglob("*") if p.is_file() and p.name != ".lock"]


def test_the_first_use_downloads_and_later_ones_need_no_network(hub):
    popout.mask(scene(disc()))
    method = pickle.loads(pickle.dumps(Red()))
    assert method.backbones == (TINY,) and not hub.requests
    assert iou(popout.mask(scene(disc()), method=method), disc()) > 0.95
    assert hub.downloads == 1 and kept() == ["model.safetensors"]
    assert not any("agent/" in agent or "torch/" in agent for *_, agent in hub.requests)
    hub.requests.clear()
    assert Path(subprocess.check_output(FETCH, text=True).strip()).read_bytes() == WEIGHTS
    assert not hub.requests


def test_a_shipped_graph_pickles_small():
    model = Model.shipped("popout.detectors", "models/guided.onnx")
    assert len(pickle.dumps(model)) < 500
    assert "logits" in pickle.loads(pickle.dumps(model)).session().outputs


def test_a_file_is_hashed_again_only_when_it_has_changed(hub, monkeypatch):
    path = fetch(TINY)
    weights._matches.cache_clear()
    with monkeypatch.context() as patch:
        patch.setattr(weights, "_digest", None)
        assert locate(TINY) == path
    path.write_bytes(DAMAGED)
    os.utime(path, (1, 1))
    assert locate(TINY) is None
    assert fetch(TINY).read_bytes() == WEIGHTS and hub.downloads == 2


@pytest.mark.parametrize("content", [WEIGHTS, DAMAGED], ids=["sound", "damaged"])
def test_another_programs_copy_is_used_if_sound_and_never_changed(hub, content):
    shared_copy(TINY).parent.mkdir(parents=True)
    shared_copy(TINY).write_bytes(content)
    assert fetch(TINY).read_bytes() == WEIGHTS
    assert hub.downloads == (content != WEIGHTS) and shared_copy(TINY).read_bytes() == content


def test_a_mirror_with_only_the_main_branch(hub):
    hub.serves = ["main"]
    assert fetch(TINY).read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("damaged", "SHA-256"),
        ("cut off", "complete|size"),
        ("gone", "404"),
        ("no network", "refused"),
        ("offline mode", "offline mode"),
        ("full disk", "no room"),
        ("filling disk", "No space left"),
    ],
)
def test_a_failure_is_named_and_leaves_nothing(hub, monkeypatch, fault, message):
    def fill(url, file, **_):
        file.write(WEIGHTS[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    nowhere = f"http://127.0.0.1:{free_port()}/{{filename}}"
    changes = {
        "damaged": (hub, "body", DAMAGED),
        "cut off": (hub, "body", WEIGHTS[:100]),
        "gone": (hub, "serves", []),
        "no network": ("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", nowhere),
        "offline mode": ("huggingface_hub.constants.HF_HUB_OFFLINE", True),
        "full disk": (shutil, "disk_usage", lambda _: SimpleNamespace(free=100)),
        "filling disk": ("huggingface_hub.file_download.http_get", fill),
    }
    with monkeypatch.context() as patch:
        patch.setattr("time.sleep", lambda _: None)
        patch.setattr(*changes[fault])
        with pytest.raises(DownloadError, match=f"maker/tiny cannot be fetched.*({message})"):
            fetch(TINY)
    assert kept() == []
    assert fetch(TINY).read_bytes() == WEIGHTS


def test_a_killed_download_is_cleared_by_the_next(hub):
    hub.delay = 60
    with running(FETCH):
        wait_until(lambda: hub.downloads)
    hub.delay = 0
    assert locate(TINY) is None
    assert fetch(TINY).read_bytes() == WEIGHTS and kept() == ["model.safetensors"]


def test_eight_processes_download_once(hub):
    hub.delay = 1.5
    started = [subprocess.Popen(FETCH, stdout=subprocess.DEVNULL) for _ in range(8)]
    assert [process.wait() for process in started] == [0] * 8
    assert hub.downloads == 1 and locate(TINY)


def test_a_named_folder_works_offline_and_without_the_extra(hub, tmp_path, monkeypatch, capsys):
    assert main(["models"]) == 0 and not hub.requests
    assert capsys.readouterr().out.split()[-6:] == ["maker/tiny", "0", "MB", "MIT", "red", "no"]
    assert main(["models", "--fetch", "--method", "guided"]) == 0 and not hub.requests
    assert main(["models", "--fetch", "--folder", str(tmp_path / "modèles")]) == 0
    assert "modèles" in capsys.readouterr().out
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(popout.MissingExtraError, match=r"\[large\]"):
        fetch(TINY)
    monkeypatch.setenv("POPOUT_MODELS", str((tmp_path / "modèles").rename(tmp_path / "moved")))
    assert popout.mask(scene(disc()), method="red").any() and hub.downloads == 1


def test_other_weights_in_a_named_folder_are_not_replaced(hub, tmp_path):
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny/model.safetensors").write_bytes(DAMAGED)
    with pytest.raises(popout.ModelError, match="not the weights of maker/tiny"):
        fetch(TINY, str(tmp_path))
    assert (tmp_path / "tiny/model.safetensors").read_bytes() == DAMAGED


def test_warming_never_downloads(hub, monkeypatch):
    monkeypatch.setattr(registry, "_BUILT_IN", {"guided": "guided:Guided"})
    warm()
    with pytest.raises(DownloadError, match="popout models --fetch"):
        warm(["red"])
    assert not hub.requests and usable_methods() == ["guided"]


def test_a_client_cannot_start_a_download(hub):
    client = start()
    assert "red" not in client.get("/v1/methods").json()
    assert client.post("/v1/mask?method=red", content=BODY).status_code == 422
    path, client = fetch(TINY), start()
    assert "red" in client.get("/v1/methods").json()
    hidden = path.rename(path.with_name("hidden"))
    assert "not here" in client.post("/v1/mask?method=red", content=BODY).json()["detail"]
    hidden.rename(path)
    assert client.post("/v1/mask?method=red", content=BODY).status_code == 200
    assert hub.downloads == 1


def test_a_batch_fetches_before_its_workers_start_and_only_for_work(hub, photos, tmp_path):
    def statuses(**options):
        job = Job("mask", photos, tmp_path / "out", method="red", jobs=2, **options)
        return {outcome.status for outcome in job}

    assert statuses(dry_run=True) == {"planned"} and not hub.requests
    hub.body = DAMAGED
    with pytest.raises(DownloadError):
        statuses()
    hub.body = WEIGHTS
    assert statuses() == {"done"} and hub.downloads == 2
    locate(TINY).unlink()
    assert statuses() == {"skipped"} and hub.downloads == 2


def test_a_cluster_fetches_for_itself(hub, photos, tmp_path):
    theirs = os.environ | {"POPOUT_MODELS": str(tmp_path / "theirs")}
    with cluster(theirs, ROOT) as (address, _):
        hub.body = DAMAGED
        with pytest.raises(DownloadError):
            list(Job("mask", photos, method="red", scheduler=address))
        hub.body = WEIGHTS
        done = list(Job("mask", photos, method="red", scheduler=address))
    assert [outcome.status for outcome in done] == ["done"] * 3
    assert hub.downloads == 2 and locate(TINY) is None


@pytest.mark.parametrize(("free", "jobs", "workers"), [(1, None, 1), (5, None, 2), (1, 3, 3)])
def test_workers_are_sized_to_the_methods_memory(monkeypatch, free, jobs, workers):
    monkeypatch.setattr("loky.cpu_count", lambda: 8)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=free * 10**8))
    wanted = needs(SimpleNamespace(backbones=(), memory=16 * 10**7))
    done = runner.run(lambda _: os.getpid(), range(8), jobs=jobs, needs=wanted)
    assert len({attempt.result() for attempt in done}) == workers


def test_the_catalogue_matches_what_the_makers_publish(backbones):
    for backbone, path in backbones.items():
        assert weights._digest(path) == backbone.sha256
