import numpy as np

import popout
from popout.actions import DrawMap
from tests.scenes import disc, scene


def test_subjects_come_best_first_without_crumbs():
    small, large = disc(centre=(30, 30), radius=12), disc(centre=(110, 70), radius=30)
    mask = small | large
    mask[100, 5] = True
    found = popout.subjects(scene(mask), saliency=mask)
    assert [subject.box for subject in found] == [(81, 41, 140, 100), (19, 19, 42, 42)]
    assert [subject.area for subject in found] == [large.sum(), small.sum()]
    assert 1 >= found[0].score > found[1].score > 0


def test_the_focus_lies_on_a_hollow_subject():
    ring = disc(radius=40) & ~disc(radius=30)
    (subject,) = popout.subjects(scene(ring), saliency=ring)
    assert ring[subject.focus[::-1]]


def test_maps_for_people():
    analysis = popout.analyse(scene(disc()), method="ranking")
    heat, sheet, stage = (
        DrawMap(**options).results(analysis)[0].pixels
        for options in ({"style": "heat"}, {"style": "sheet"}, {"stage": "background"})
    )
    assert heat[disc()].mean() > heat[~disc()].mean() + 50
    assert np.array_equal(sheet[26:146, 8:168], analysis.working)
    np.testing.assert_allclose(stage / 255, analysis.stages["background"], atol=0.002)
