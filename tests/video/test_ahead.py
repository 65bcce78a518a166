import threading

import pytest

from popout import video
from popout.video import ahead
from tests.video.films import animation, redness, rolling


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(ahead, "thread_count", lambda: 2)


def test_items_and_then_the_error_come_in_order():
    def failing():
        yield from range(5)
        raise ValueError("damaged")

    seen = []
    with pytest.raises(ValueError, match="damaged"):
        seen.extend(ahead.read_ahead(failing(), 3))
    assert seen == [0, 1, 2, 3, 4]


def test_leaving_early_stops_the_reader_and_closes_its_source():
    made, before = [], threading.active_count()

    def endless():
        try:
            while True:
                made.append(threading.current_thread())
                yield 1
        finally:
            made.append("closed")

    items = ahead.read_ahead(endless(), 3)
    next(items)
    items.close()
    assert made[0] is not threading.current_thread() and made[-1] == "closed" and len(made) <= 5
    assert threading.active_count() == before


def test_a_second_core_changes_no_result(tmp_path, monkeypatch):
    (path := tmp_path / "in.gif").write_bytes(animation(rolling(range(40, 140, 5))[0]))
    boxes = list(video.crop_box(path, aspect="9:16", method=redness))
    monkeypatch.setattr(ahead, "thread_count", lambda: 1)
    assert list(video.crop_box(path, aspect="9:16", method=redness)) == boxes
