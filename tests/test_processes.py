"""Threads, forks, read-only installs and start-up."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import threadpoolctl

import popout
from popout._cores import thread_count

METHODS = ["guided", "ranking", "mil", popout.detector("guided", threads=2)]


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def results(photo):
    return [popout.cutout(photo, method=method) for method in METHODS]


def test_threads_get_the_same_results_and_leave_blas_as_it_was(samples):
    expected, before = results(samples / "coffee.jpg"), threadpoolctl.threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(results, [samples / "coffee.jpg"] * 6):
            assert np.array_equal(found, expected)
    assert threadpoolctl.threadpool_info() == before


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_after_a_first_call_gets_the_same_results(samples):
    expected = results(samples / "coffee.jpg")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(results, [samples / "coffee.jpg"]).get(60), expected)
        assert pool.apply(thread_count) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
def test_a_forked_child_can_load_other_models_and_exit(samples):
    code = f"""
import os, signal, sys, popout
from popout.inference import model
def detect():
    popout.saliency({str(samples / "coffee.jpg")!r}, method=popout.detector("guided", threads=2))
detect()
if not os.fork():
    signal.alarm(30)
    detect()
    model._session.cache_clear()  # As when many other models are loaded.
    sys.exit()
print(os.wait()[1])
"""
    assert python(code).split() == ["0"]


def test_it_works_where_no_cache_can_be_written():
    code = """
import numba.core.caching, numpy as np
def refuse(self): raise PermissionError
numba.core.caching._CacheLocator.ensure_cache_path = refuse
from popout.image import colour
lab = colour.lab_planes(np.full((1, 1, 3), 255, np.uint8))
print(round(lab[0, 0, 0]), colour._lab.stats.cache_path)
"""
    assert python(code).split() == ["100", "None"]


@pytest.mark.parametrize("arguments", [["--help"], ["cutout", "--help"]])
def test_import_and_help_load_nothing_heavy(arguments):
    code = f"""
import contextlib, sys, popout, popout.cli
with contextlib.suppress(SystemExit):
    popout.cli.main({arguments})
print("loaded:", *{{"numba", "scipy", "sklearn", "onnxruntime"}} & set(sys.modules))
"""
    assert python(code).splitlines()[-1] == "loaded:"


def test_a_missing_extra_names_its_command():
    code = """
import sys, popout.cli
sys.modules["fastapi"], sys.stderr = None, sys.stdout
popout.cli.main(["serve"])
"""
    assert "pip install '.[web]'" in python(code)


def test_nothing_is_written_to_the_home_folder(samples, tmp_path, monkeypatch):
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(name, raising=False)
    photo = str(samples / "coffee.jpg")
    python(f"import popout; popout.saliency({photo!r}, method='network')", HOME=str(tmp_path))
    assert not list(tmp_path.iterdir())
