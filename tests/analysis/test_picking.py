import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import popout
from popout.analysis.picking import PhotoPicker
from popout.cli import main
from popout.detectors.network_picker import NetworkPicker
from popout.detectors.picking import Prompt
from tests.scenes import disc, iou, scene

SIZE = 320, 200
LEFT, RIGHT, SMALL = (
    disc(SIZE, (80, 110), 42),
    disc(SIZE, (220, 110), 42),
    disc(SIZE, (292, 28), 16),
)
PHOTO = scene(LEFT)
PHOTO[RIGHT], PHOTO[SMALL] = (240, 220, 40), (40, 60, 200)
METHODS = ["guided", "ranking"]


@pytest.fixture(scope="module", params=METHODS)
def analysis(request):
    return popout.analyse(PHOTO, method=request.param)


def subject(analysis):
    return analysis.saliency > analysis.threshold


@pytest.mark.parametrize(
    "mark",
    [(220, 110), (175, 65, 265, 155), "205,100,220,110,235,100", disc(SIZE, (220, 110), 9)],
    ids=["point", "box", "stroke", "mask"],
)
def test_select_means_this_thing_and_nothing_else(analysis, mark):
    assert iou(popout.mask(analysis, select=mark), RIGHT) > 0.9


@pytest.mark.parametrize("box", [(162, 55, 275, 168), (184, 62, 268, 147)], ids=["loose", "sloppy"])
def test_a_box_need_not_fit(box):
    assert iou(popout.mask(PHOTO, select=box), RIGHT) > 0.93


def test_excluding_the_heart_of_a_click_leaves_the_smaller_thing():
    photo, small = scene(disc(SIZE, radius=85)), disc(SIZE, (205, 100), 22)
    photo[small] = (190, 60, 70)
    whole = np.where(disc(SIZE, radius=85), np.float32(9), np.float32(-9))
    click, heart = np.array([[205, 100]]) / SIZE, np.array([[150, 100]]) / SIZE
    found = NetworkPicker(photo, SIZE).pick(Prompt((click,), (heart,), adds=False), whole)
    assert iou(found > 0, small) > 0.85


def test_an_exclusion_beside_the_click_does_not_drop_a_small_thing():
    dot = disc(SIZE, radius=9)
    steered = popout.analyse(scene(dot), select=(160, 100)).steer(exclude=(162, 100))
    assert subject(steered).any()


def test_a_selected_thing_need_not_stand_out():
    assert iou(popout.mask(PHOTO, saliency=LEFT, select=(274, 10, 310, 46)), SMALL) > 0.85


def test_selections_add_up_and_can_be_taken_back(analysis):
    both = analysis.steer(select=[(80, 110), (175, 65, 265, 155)])
    assert iou(subject(both), LEFT | RIGHT) > 0.9
    assert len(popout.subjects(both)) == 2
    assert iou(subject(both.steer(exclude=(220, 110))), LEFT) > 0.9
    assert iou(subject(both.steer(exclude=(80, 110))), RIGHT) > 0.9


def test_select_drops_earlier_hints(analysis):
    steered = analysis.steer(include=(80, 110), exclude=(220, 110)).steer(select=(220, 110))
    assert iou(subject(steered), RIGHT) > 0.9


def test_a_drag_takes_every_thing_that_it_crosses(analysis):
    steered = analysis.steer(include=[(80, 110), (220, 110)], exclude="10,110,150,112,310,110")
    assert not popout.mask(steered)[LEFT | RIGHT].any()


def test_excluding_a_box_changes_nothing_outside_it(analysis):
    before, after = analysis.saliency, analysis.steer(exclude=(60, 0, 200, 120)).saliency
    before[:120, 60:200] = 0
    assert np.array_equal(before, after)


def test_excluding_brings_back_no_speck():
    doubtful = (LEFT | RIGHT).astype(np.float32)
    doubtful[20:32, 20:32] = 0.8  # Under 2% of both discs, and over 2% of one.
    analysis = popout.analyse(PHOTO, method=lambda _: doubtful, exclude=(160, 0, 320, 200))
    assert not popout.mask(analysis)[:40].any()


POINTS = st.tuples(st.integers(0, 319), st.integers(0, 199))


@settings(max_examples=6)
@given(st.lists(st.tuples(st.sampled_from(["include", "exclude"]), POINTS), max_size=3))
def test_a_click_holds_and_works_one_way(analysis, hints):
    for steered in (analysis, analysis.steer(select=(38, 68, 122, 152))):
        for kind, (x, y) in hints:
            before, steered = steered.saliency, steered.steer(**{kind: (x, y)})
            sign = 1 if kind == "include" else -1
            assert (sign * (steered.saliency - before) >= 0).all()
            assert subject(steered)[y, x] == (kind == "include")


def test_a_point_on_a_narrow_frame_means_the_picture_beside_it():
    framed = np.pad(PHOTO[:, 40:], ((3, 3), (3, 3), (0, 0)))
    analysis = popout.analyse(framed)
    assert analysis.content.left == 3
    assert popout.mask(analysis, select=(1, 113))[113, 43]
    with pytest.raises(popout.OptionError, match="marks nothing"):
        popout.mask(np.pad(PHOTO, ((0, 0), (40, 40), (0, 0))), select=(5, 110))


def test_a_picker_that_doubts_a_part_gives_it_a_whole_matte(monkeypatch):
    logits = np.where(LEFT, 8, -8).astype(np.float32)
    logits[110:][LEFT[110:]] = 0.7
    monkeypatch.setattr(PhotoPicker, "pick", lambda *_: logits.copy())
    photo = PHOTO.copy()
    photo[110:, :130] = PHOTO[110:, 130:131]  # Its lower half looks like the background.
    assert popout.alpha(photo, select=(80, 90))[disc(SIZE, (80, 110), 36)].min() == 1


def test_a_further_hint_repeats_no_earlier_one(monkeypatch):
    hints = [("select", (38, 68, 122, 152)), ("exclude", (50, 90)), ("include", (125, 110))]
    expected, steered = popout.saliency(PHOTO, hints=hints), popout.analyse(PHOTO, hints=hints[:2])
    asked, pick = [], PhotoPicker.pick
    monkeypatch.setattr(PhotoPicker, "pick", lambda *given: asked.append(1) or pick(*given))
    assert np.array_equal(steered.steer(hints=hints[2:]).saliency, expected)
    assert len(asked) == 1


@pytest.mark.parametrize(
    ("photo", "mark", "cause"),
    [
        (PHOTO, (400, 10), "400,10 is outside"),
        (PHOTO, (5, 5, 45, 45), "5,5,45,45 picks nothing"),
        (PHOTO, np.zeros((200, 320), bool), "the mask marks nothing"),
        (np.full_like(PHOTO, 200), (99, 99), "99,99 picks nothing"),
        (np.dstack([PHOTO, LEFT * np.uint8(255)]), (220, 110), "220,110 marks nothing"),
    ],
)
def test_selecting_nothing_says_so(photo, mark, cause):
    with pytest.raises(popout.OptionError, match=f"^select: {cause}"):
        popout.mask(photo, select=mark)


def test_each_subject_has_its_part_of_the_mask():
    analysis = popout.analyse(PHOTO, saliency=LEFT | SMALL)
    first, second = popout.subjects(analysis)
    assert np.array_equal(first.mask, LEFT) and np.array_equal(second.mask, SMALL)
    assert len(first) == 4


def test_each_writes_a_file_for_each_subject(tmp_path, capsys):
    popout.save(PHOTO, photo := tmp_path / "photo.png")
    popout.save(LEFT | SMALL, ready := tmp_path / "map.png")
    line = ["cutout", str(photo), "-o", str(tmp_path / "a.png"), "--each", "--saliency", str(ready)]
    assert main(line) == 0
    files = sorted(tmp_path.glob("a.*"))
    assert [file.name for file in files] == ["a.1.png", "a.2.png"]
    for file, truth in zip(files, (LEFT, SMALL), strict=True):
        assert np.array_equal(np.asarray(Image.open(file))[..., 3] > 127, truth)

    second = files[1].read_bytes()
    files[1].unlink()
    assert main(line) == 0
    assert files[1].read_bytes() == second
    written = [file.stat().st_mtime_ns for file in files]
    for _ in range(2):  # The first time, the records learn that the photo is the same.
        photo.touch()
        assert main(line) == 0
    assert [file.stat().st_mtime_ns for file in files] == written

    files[1].write_bytes(b"the user's own")
    assert main([*line, "--trim"]) == 1
    assert files[1].read_bytes() == b"the user's own"
    assert main([*line, "--exclude", "270,0,320,50"]) == 0
    assert "a.2.png is not from this run" in capsys.readouterr().err


def count(picture, colour):
    return int((np.abs(picture.astype(int) - colour).max(axis=2) < 25).sum())


@pytest.mark.parametrize("mark", [(220, 110), (175, 65, 265, 155)], ids=["point", "box"])
def test_carving_removes_the_thing_and_spares_the_others(mark):
    result = popout.carve(PHOTO, saliency=LEFT | RIGHT, remove=mark)
    assert result.shape == PHOTO.shape
    assert count(result, (240, 220, 40)) == 0
    assert count(result, (220, 40, 30)) == LEFT.sum()


def test_carving_refuses_to_cut_through_another_subject():
    ring = disc(SIZE, radius=90) & ~disc(SIZE, radius=60)
    photo = scene(ring)
    photo[disc(SIZE, radius=20)] = (240, 220, 40)
    options = {"saliency": ring, "remove": (138, 78, 182, 122)}
    with pytest.raises(popout.OptionError, match=r"^remove: .*another subject"):
        popout.carve(photo, **options)
    assert count(popout.carve(photo, exclude=(0, 0, *SIZE), **options), (240, 220, 40)) == 0


def test_sam_picks_from_a_click_and_a_box(backbones):
    analysis = popout.analyse(PHOTO, method="guided-large")
    for mark in ((220, 110), (175, 65, 265, 155)):
        assert iou(subject(analysis.steer(select=mark)), RIGHT) > 0.93


def osie(data, number):
    return popout.analyse(next((data / "OSIE").rglob(f"{number}.jpg")))


def test_a_click_takes_a_whole_person_and_not_the_dog(data):
    analysis = osie(data, 1069)
    man, dog = sorted(popout.subjects(analysis), key=lambda found: found.box.left)
    assert iou(popout.mask(analysis, select=(200, 200)), man.mask) > 0.9
    assert iou(popout.mask(analysis, exclude=(200, 200)), dog.mask) > 0.9


def test_people_who_touch_are_separate_subjects(data):
    found = popout.subjects(osie(data, 1023))
    faces = [(180, 220), (373, 198), (560, 188)]
    owners = [[k for k, each in enumerate(found) if each.mask[y, x]] for x, y in faces]
    assert len({owner for (owner,) in owners}) == 3
    (balls,) = (k for k, each in enumerate(found) if each.mask[510, 420])
    assert [balls] not in owners
