import functools
import io
import multiprocessing
import threading

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

import popout
from popout._cores import bands, map_threads, one_thread, thread_count
from popout.image.read import Source


@pytest.fixture
def four_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(cv2, "getNumThreads", lambda: 4)


def test_the_count_obeys_workers_and_the_environment(four_cores, monkeypatch):
    with one_thread():
        assert thread_count() == 1
    assert thread_count() == 4
    for asked, count in {"2": 2, "64": 4, "0": 1, "many": 4}.items():
        monkeypatch.setenv("OMP_NUM_THREADS", asked)
        assert thread_count() == count


def test_items_run_at_once_each_on_one_thread_and_come_back_in_order(four_cores):
    meeting, before = threading.Barrier(4), threading.active_count()

    def work(item):
        meeting.wait(30)
        return item, thread_count()

    assert map_threads(work, range(12)) == [(item, 1) for item in range(12)]
    assert threading.active_count() <= before


def test_the_earliest_error_is_raised(four_cores):
    later_failed = threading.Event()

    def work(item):
        if item == 1:
            later_failed.wait(30)
        elif item == 2:
            later_failed.set()
        if item:
            raise ValueError(item)

    with pytest.raises(ValueError, match="1"):
        map_threads(work, range(50))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_it_works_after_a_fork(four_cores):
    map_threads(abs, range(9))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(map_threads, (abs, [-1, -2, -3])).get(60) == [1, 2, 3]


@pytest.mark.parametrize(("height", "width"), [(0, 5), (1, 1), (7, 30), (100, 9), (3, 1000)])
def test_bands_hold_each_row_once(height, width):
    rows = [row for band in bands(height, width, 100) for row in range(band.start, band.stop)]
    assert rows == list(range(height))


def test_a_png_is_the_same_on_any_number_of_threads(four_cores):
    pixels = np.random.default_rng(0).integers(0, 9, (900, 700, 4), np.uint8)
    assert popout.encode(pixels, "png") == one_thread()(popout.encode)(pixels, "png")


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_large_jpeg_is_decoded_meanwhile_to_the_same_pixels(four_cores, mode):
    small, exif = np.random.default_rng(0).integers(0, 256, (16, 26, 3), np.uint8), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = Image.fromarray(small).resize((2600, 1600)).convert(mode)
    photo.save(file := io.BytesIO(), "JPEG", exif=exif)
    source = Source(file.getvalue())
    assert source.while_decoding(lambda: source.pixels(1 / 8)).shape == (325, 200, 3)
    assert (1 in source._decoded) == (mode == "RGB")
    assert np.array_equal(source.pixels(), Source(file.getvalue()).pixels())

    for work in (lambda _: None, lambda opened: opened.pixels(1 / 8)):
        cut_short = Source(file.getvalue()[:-2000])
        with pytest.raises(popout.ImageError, match="truncated"):
            cut_short.while_decoding(functools.partial(work, cut_short))
            cut_short.pixels()
