import itertools
import weakref

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import popout
from popout import video
from popout.analysis import AnalysisOptions
from popout.detectors.faces import Face
from popout.image.read import Source
from popout.image.write import Picture
from popout.image.write_animation import encode_animation
from popout.video import camera
from popout.video.cuts import CutDetector
from popout.video.footage import AnimationFrame
from popout.video.tracking import track
from tests.scenes import disc, iou
from tests.video.films import SIZE, backdrop, redness, rolling


@pytest.fixture
def film(tmp_path):
    def save(frames):
        data = encode_animation(((Picture(frame), 40) for frame in frames), "png")
        (tmp_path / "film.png").write_bytes(data)
        return tmp_path / "film.png"

    return save


def lefts(path, **options):
    boxes = video.crop_box(path, aspect="9:16", method=redness, **options)
    return np.array([box.left for box in boxes])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(arrays(float, (4, 4), elements=st.floats(0, 1)), st.floats(0, 1))
def test_the_path_is_the_cheapest_of_all(costs, toll):
    def price(stops):
        return costs[range(4), stops].sum() + toll * np.abs(np.diff(stops)).sum()

    least = min(price(list(stops)) for stops in itertools.product(range(4), repeat=4))
    assert price(camera.cheapest(costs, toll)) == pytest.approx(least, abs=1e-4)


def test_the_camera_is_still_while_the_subject_only_sways(film):
    sway = np.rint(90 + 3 * np.sin(np.arange(60) / 3)).astype(int)
    assert np.ptp(lefts(film(rolling(sway)[0]))) == 0


def test_the_camera_follows_smoothly(film):
    xs = np.r_[[40] * 20, np.arange(40, 150, 2), [150] * 20]
    path = lefts(film(rolling(xs)[0]))
    assert (path <= xs - 20).all() and (path + 61 >= xs + 20).all()
    assert np.abs(np.diff(path, 2)).max() <= 1 and (np.diff(path) >= 0).all()


def test_the_camera_starts_afresh_at_a_cut(film):
    path = lefts(film(rolling([40, 41] * 4)[0][:7] + rolling([150, 151] * 4, seed=1)[0]))
    assert np.flatnonzero(np.diff(path)).tolist() == [6] and path[7] - path[6] > 100


def test_what_is_to_be_kept_stays_in_every_box(film):
    assert lefts(film(rolling(range(60, 150, 6))[0]), keep=(70, 0, 80, 10)).max() == 70


def test_a_jolt_or_a_flash_is_no_cut(samples):
    photo = cv2.resize(cv2.imread(str(samples / "coffee.jpg")), (150, 100))
    steady, jolted = photo[:70, :110], photo[4:74, 7:117]
    shots = [
        steady,
        steady,
        cv2.add(steady, (40,) * 3),
        *[steady] * 4,
        *[jolted] * 5,
        photo[:29:-1, :39:-1],
    ]
    detector = CutDetector()
    starts = [detector.starts_shot(np.ascontiguousarray(frame)) for frame in shots]
    assert np.flatnonzero(starts).tolist() == [0, 12]


def two_things(count, start=40, centre=160):
    """A striped red disc that moves, and a plain one that does not."""
    still, frames, movers = disc(SIZE, (centre, 54), 18), [], []
    for x in range(start, start + 3 * count, 3):
        mover, frame = disc(SIZE, (x, 54), 20), backdrop().copy()
        stripes = 190 + 50 * np.sin((np.arange(SIZE[0]) - x) / 2) * np.ones((SIZE[1], 1))
        frame[still | mover] = (220, 20, 20)
        frame[mover, 0] = stripes[mover]
        frames.append(frame)
        movers.append(mover)
    return frames, movers, still


def test_what_moves_is_the_subject(film):
    frames, movers, _ = two_things(10)
    masks = video.mask(film(frames), method=redness)
    assert min(map(iou, masks, movers)) > 0.85


def test_a_crop_follows_what_moves_in_frames_larger_than_the_closer_look_takes(film):
    frames = [cv2.resize(frame, (576, 324)) for frame in two_things(8)[0]]
    assert all(box.left < 3 * 50 < box.right for box in video.crop_box(film(frames), aspect="9:16"))


def panning(subject, still, count=10, pan=5):
    """The camera pans past the red mask ``still``, and ``subject`` keeps its place in the frame."""
    scene = backdrop(size=still.shape[::-1]).copy()
    scene[still] = (220, 20, 20)
    stripes = np.zeros((*subject.shape, 3), np.uint8)
    stripes[..., 0] = 190 + 50 * np.sin(np.arange(SIZE[0]) / 1.5)
    views = (scene[:, x : x + SIZE[0]] for x in range(0, pan * count, pan))
    return [np.where(subject[..., None], stripes, view) for view in views]


LARGE_AND_STILL = disc((260, 108), (175, 54), 42)


def test_what_the_camera_follows_is_the_subject_however_small(film):
    subject = disc(SIZE, (65, 54), 10)
    path = film(panning(subject, LARGE_AND_STILL))
    assert min(iou(mask, subject) for mask in video.mask(path, method=redness)) > 0.7
    assert all(left < 55 and left + 61 > 75 for left in lefts(path))


def test_what_the_camera_follows_is_the_subject_even_if_the_method_misses_it(film):
    subject = disc(SIZE, (65, 54), 14)
    frames = panning(subject, LARGE_AND_STILL)
    for frame in frames:
        frame[subject] = frame[subject][:, ::-1]
    assert min(iou(mask, subject) for mask in video.mask(film(frames), method=redness)) > 0.6


def test_a_logo_over_a_pan_is_not_followed(film):
    frames = panning(disc(SIZE, (16, 14), 10), LARGE_AND_STILL)
    for number, mask in enumerate(video.mask(film(frames), method=redness)):
        assert iou(mask, LARGE_AND_STILL[:, 5 * number :][:, : SIZE[0]]) > 0.85


@pytest.mark.parametrize(
    ("face", "speaks"), [((116, 40, 134, 60), True), ((118, 48, 123, 54), False)]
)
def test_a_close_face_outranks_what_passes_but_a_far_one_does_not(film, monkeypatch, face, speaks):
    monkeypatch.setattr(popout.Analysis, "faces", [Face(popout.Box(*face), 0.9)])
    frames, _, still = two_things(8, centre=125)
    assert [mask[still].mean() > 0.5 for mask in video.mask(film(frames), method=redness)] == [
        speaks
    ] * 8


def test_a_method_that_keeps_changing_its_mind_gives_one_mask(film):
    frame = two_things(1)[0][0]
    minds = iter(np.tile([1, 1, 1, 0, 0, 0, 0, 0, 1, 1], 5))

    def fickle(rgb):
        return redness(rgb) * np.maximum(np.arange(SIZE[0]) < 100, next(minds), dtype=np.float32)

    frames = (AnimationFrame(number / 25, Source(frame), 40) for number in range(50))
    tracked = track(frames, SIZE, AnalysisOptions(method=fickle))
    assert len({bool(steady.segmentation.inside[54, 160]) for _, steady in tracked}) == 1


def test_a_hint_on_the_first_frame_follows_its_thing(film):
    frames, movers, still = two_things(20)
    masks = list(video.mask(film(frames), method=redness, exclude=(40, 54)))
    assert min(iou(mask, still) for mask in masks) > 0.85
    masks = video.mask(film(frames), method=redness, include=(40, 54), exclude=(160, 54))
    assert min(map(iou, masks, movers)) > 0.85
    masks = video.mask(film(frames), method=redness, select=(160, 54))
    assert min(iou(mask, still) for mask in masks) > 0.85


def test_a_shaken_photo_has_a_steady_mask(film, samples):
    photo = cv2.resize(popout.analyse(samples / "rocket.jpg").working, (240, 160))
    shifts = np.random.default_rng(0).integers(0, 9, (10, 2))
    frames = [photo[y : y + 150, x : x + 230] for x, y in shifts]

    def change(masks):
        same = [
            m[8 - y : 150 - y, 8 - x : 230 - x] for m, (x, y) in zip(masks, shifts, strict=True)
        ]
        return np.mean([1 - iou(*pair) for pair in itertools.pairwise(same)])

    assert change(video.mask(film(frames))) < change(map(popout.mask, frames)) / 2


@pytest.mark.parametrize("size", [(1, 1), (400, 2), (3, 50), (40, 40)])
@pytest.mark.parametrize("flat", [False, True])
def test_odd_frames(film, size, flat):
    shape = (3, 1, 1, 3) if flat else (3, *size[::-1], 3)
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    path = film(list(np.broadcast_to(noise, (3, *size[::-1], 3)).copy()))
    assert [mask.shape for mask in video.mask(path)] == [size[::-1]] * 3
    assert [crop.shape for crop in video.crop(path, size="8x6", zoom=True)] == [(6, 8, 3)] * 3


def test_tracking_holds_a_bounded_number_of_frames():
    alive, pixels = weakref.WeakSet(), np.ascontiguousarray(rolling([20])[0][0][36:72, :48])

    def frames():
        for number in range(200):
            yield AnimationFrame(number / 240, Source(pixels), 4)

    def counted(rgb):
        alive.add(detection := popout.detectors.Detection(redness(rgb), probability=True))
        return detection

    class Counted(popout.detectors.Detector):
        def detect(self, rgb):
            return counted(rgb)

    assert (
        max(len(alive) for _ in track(frames(), (48, 36), AnalysisOptions(method=Counted()))) < 80
    )
