import numpy as np
import pytest

import popout
from popout.analysis.rows import count_in_row
from popout.analysis.things import things
from tests.scenes import disc, iou, scene

SIZE = 400, 200


def sorted_out(photo, inside):
    """The things in a given subject, from left to right."""
    analysis = popout.analyse(photo)
    vars(analysis)["working_map"] = inside.astype(np.float32)
    found = things(analysis)
    assert np.array_equal(np.sum(found, axis=0), analysis.segmentation.inside)
    return sorted(found, key=lambda thing: np.nonzero(thing)[1].mean())


def row_of_discs(count):
    photo, discs = scene(np.zeros(SIZE[::-1], bool)), []
    for index in range(count):
        centre = (50 + 72 * index, 100)
        discs.append(disc(SIZE, centre, 38))
        photo[discs[-1]], photo[disc(SIZE, centre, 20)] = (220, 40, 30), (250, 240, 200)
    return photo, discs


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_things_that_touch_are_told_apart(count):
    photo, discs = row_of_discs(count)
    if count == 2:  # Two that are alike could be one dumbbell.
        photo[discs[1]] = (40, 60, 200)
    found = sorted_out(photo, np.any(discs, axis=0))
    assert len(found) == count
    assert min(map(iou, found, discs)) > 0.85


@pytest.mark.parametrize(("count", "expected"), [(2, 0), (3, 3), (4, 4), (5, 5)])
def test_a_row_is_counted(count, expected):
    photo, discs = row_of_discs(count)
    assert count_in_row(photo, np.any(discs, axis=0)) == expected


@pytest.mark.parametrize("period", [400, 80, 12], ids=["plain", "panels", "stripes"])
def test_a_long_thing_stays_whole(period):
    block = np.zeros(SIZE[::-1], bool)
    block[50:150, 40:360] = True
    photo = scene(block)
    photo[block & (np.arange(400) % period < period // 3)] = (150, 20, 20)
    assert len(sorted_out(photo, block)) == 1


def test_a_thing_in_two_pieces_is_one():
    whole = disc(SIZE, radius=70)
    inside = whole & (np.abs(np.arange(200) - 110) > 4)[:, None]
    assert len(sorted_out(scene(whole), inside)) == 1


def test_each_puppy_of_a_litter_is_a_subject(data):
    found = popout.subjects(data / "OSIE" / "images" / "1031.jpg")
    heads = [(70, 340), (240, 320), (420, 310), (560, 350), (720, 330)]
    owners = [[k for k, each in enumerate(found) if each.mask[y, x]] for x, y in heads]
    assert len({owner for (owner,) in owners}) == 5


def test_a_click_takes_one_puppy_of_the_litter(data):
    picked = popout.mask(data / "OSIE" / "images" / "1031.jpg", select=(240, 400))
    assert picked[320, 240] and picked[480, 240]
    assert not picked[:, :100].any() and not picked[:, 400:].any()
