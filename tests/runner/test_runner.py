import importlib
import itertools
import os
import time

import pytest

import popout
from popout import runner


def test_results_are_ordered_and_each_failure_stands_alone():
    def work(item):
        if item == 3:
            os._exit(1)
        return 12 // (item - 5)

    outcomes = list(runner.run(work, range(8), jobs=2))
    assert [outcome.value for outcome in outcomes] == [-3, -3, -4, None, -12, None, 12, 6]
    assert isinstance(outcomes[3].error, runner.WorkerLostError)
    with pytest.raises(popout.PopoutError, match="ZeroDivisionError"):
        outcomes[5].result()


def test_it_reads_only_a_bounded_way_ahead():
    items = itertools.count()
    outcomes = runner.run(abs, items, jobs=2)
    assert [outcome.value for outcome in itertools.islice(outcomes, 5)] == [0, 1, 2, 3, 4]
    outcomes.close()
    assert next(items) < 80


def test_huge_items_take_turns(tmp_path):
    def work(item):
        runner.reserve(10**10)
        (tmp_path / "room").mkdir()  # Fails if another is inside.
        time.sleep(0.05)
        (tmp_path / "room").rmdir()
        return item

    assert [outcome.result() for outcome in runner.run(work, range(6), jobs=3)] == list(range(6))


def test_workers_have_one_thread_for_each_library():
    def threads(_):
        import cv2
        import numpy  # noqa: F401
        import threadpoolctl

        return {cv2.getNumThreads(), *(p["num_threads"] for p in threadpoolctl.threadpool_info())}

    assert [outcome.result() for outcome in runner.run(threads, range(2), jobs=1)] == [{1}, {1}]


def test_a_job_that_workers_cannot_load_stops_at_once():
    class Unloadable:
        def __reduce__(self):
            return importlib.import_module, ("missing_" + "x" * 100_000,)

    with pytest.raises(popout.PopoutError, match="cannot run this job: No module named"):
        list(runner.run(Unloadable(), range(1000), jobs=2))


def test_each_reports_progress_and_hands_over_errors():
    steps, failed = [], []
    options = {"jobs": 1, "progress": lambda *step: steps.append(step)}
    pairs = runner.each(int, ["1", "x", "3"], on_error=lambda i, _: failed.append(i), **options)
    assert list(pairs) == [("1", 1), ("3", 3)]
    assert (failed, steps) == (["x"], [(1, 3), (2, 3), (3, 3)])
    with pytest.raises(popout.PopoutError, match="ValueError"):
        list(runner.each(int, ["x"]))
