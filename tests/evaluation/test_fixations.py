import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from popout import DataError
from popout.evaluation import blurred, evaluate, filter_fixations, load_dataset, score_fixations


def judd(values, fixated):
    thresholds = np.sort(values[fixated])[::-1]
    tpr = [0, *((values[fixated] >= t).mean() for t in thresholds), 1]
    fpr = [0, *((values[~fixated] >= t).mean() for t in thresholds), 1]
    return np.trapezoid(tpr, fpr)


def case(seed):
    random = np.random.default_rng(seed)
    points, others = random.integers(0, (40, 30), (2, 25, 2))
    counts = np.zeros((30, 40))
    np.add.at(counts, tuple(points.T[::-1]), 1)
    values = random.permutation(1200).reshape(30, 40).astype(np.float32) / 2048 + 0.125
    return values, points, others, counts


@given(st.integers(0, 999))
def test_measures_follow_their_definitions(seed):
    values, points, others, counts = case(seed)
    found = score_fixations(values, points, others=others, sigma=3)
    values, fixated = values.astype(float), counts > 0
    density = ndimage.gaussian_filter(counts, 3, mode="constant", truncate=20)
    p, q, tiny = values / values.sum(), density / density.sum(), 2.2204e-16
    floored = [(m - m.min()) / (m - m.min()).sum() for m in (values, density)]
    signs = np.sign(values[fixated][:, None] - values[tuple(others.T[::-1])])
    assert found == pytest.approx(
        {
            "auc_judd": judd(values, fixated),
            "shuffled_auc": (signs.mean() + 1) / 2,
            "nss": ((values - values.mean()) / values.std(ddof=1))[fixated].mean(),
            "similarity": np.minimum(*floored).sum(),
            "cc": np.corrcoef(values.ravel(), density.ravel())[0, 1],
            "kl": (q * np.log(tiny + q / (p + tiny))).sum(),
        },
        abs=1e-7,
    )


def test_ties_give_what_random_tie_breaking_gives_on_average():
    values, points, _, counts = case(0)
    coarse, random = np.round(values * 4) / 4, np.random.default_rng(0)
    jittered = [judd(coarse + random.random((30, 40)) / 100, counts > 0) for _ in range(300)]
    assert score_fixations(coarse, points)["auc_judd"] == pytest.approx(np.mean(jittered), abs=4e-3)


@pytest.mark.parametrize("level", [0, 0.3])
@pytest.mark.parametrize("shape", [(1, 1), (30, 40)])
def test_a_flat_map_is_at_chance(level, shape):
    found = score_fixations(np.full(shape, level), [[0, 0], [5, 5]], others=[[0, 0]])
    assert (found["nss"], found["cc"], found["shuffled_auc"]) == (0, 0, 0.5)
    assert np.isfinite(list(found.values())).all()


def test_points_outside_are_dropped_and_none_inside_is_an_error():
    values, points, *_ = case(1)
    assert score_fixations(values, [*points, [-1, 3], [40, 3]]) == score_fixations(values, points)
    with pytest.raises(DataError, match="no fixation lies inside"):
        score_fixations(values, [[99, 99]])


def test_blurred_is_a_gaussian_of_the_stated_width():
    values = np.zeros((300, 400))
    values[120:180, 150:230] = 1
    expected = ndimage.gaussian_filter(values, 20)
    assert blurred(values, 0.05) == pytest.approx(expected / expected.max(), abs=0.02)
    assert np.array_equal(blurred(values, 0), values)


def test_the_filter_drops_the_strays():
    random = np.random.default_rng(0)
    centres = [50, 50], [300, 60], [150, 300]
    close = np.vstack([random.normal(centre, 3, (15, 2)) for centre in centres])
    strays = [[90, 90], [260, 20], [120, 260], [10, 90], [190, 330]]
    assert np.array_equal(filter_fixations(np.vstack([strays, close])), close)
    assert len(filter_fixations(np.ones((10, 2)))) == 9


def test_a_table_and_pictures_of_points_score_alike(put, tmp_path):
    rows = ["image,x,y"]
    for seed, name in enumerate("ab"):
        values, _, _, counts = case(seed)
        rows += [f"{name}.jpg,{x},{y}" for y, x in np.argwhere(counts)]
        density = ndimage.gaussian_filter(counts, 2)
        density = (density / density.max() * 255).astype(np.uint8)
        put(f"maps/{name}.png", (values * 255).astype(np.uint8))
        for folder in ("table", "points", "both", "density"):
            put(f"{folder}/stimuli/{name}.jpg", np.zeros((30, 40), np.uint8))
        put(f"points/fixations/{name}.png", counts > 0)
        put(f"both/ALLFIXATIONMAPS/{name}_fixPts.jpg", (counts > 0) * np.uint8(255))
        put(f"both/ALLFIXATIONMAPS/{name}_fixMap.png", density)
        put(f"density/fixation_maps/{name}.png", density)
    put("table/gaze.csv", "\n".join(rows))
    table, points, both, density = (
        evaluate(tmp_path / folder, maps=tmp_path / "maps", jobs=1).methods["maps"].summary
        for folder in ("table", "points", "both", "density")
    )
    assert points == pytest.approx(table)
    assert list(density) == ["similarity", "cc", "kl"]
    assert both == pytest.approx(table | density)
    alone = [
        score_fixations(
            tmp_path / f"maps/{name}.png",
            np.argwhere(case(seed)[3])[:, ::-1],
            others=np.argwhere(case(1 - seed)[3])[:, ::-1],
        )["shuffled_auc"]
        for seed, name in enumerate("ab")
    ]
    assert table["shuffled_auc"] == pytest.approx(np.mean(alone))


def test_ranking_predicts_osie_better_than_mr(data):
    results = evaluate(load_dataset(data / "OSIE"), ["mr", "ranking"], jobs=1)
    old, new = (method.summary for method in results.methods.values())
    assert new["auc_judd"] > max(0.755, old["auc_judd"])
    assert new["nss"] > max(1.03, old["nss"])
