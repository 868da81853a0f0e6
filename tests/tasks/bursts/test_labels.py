from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outburst.corpora.corpus import FINAL, Corpus
from outburst.scores.agreement import rater_agreement
from outburst.scores.delta_rule import BurstRule, Contour, delta, runs, threshold_for
from outburst.tasks.bursts.delay import best_delay, thin
from outburst.tasks.bursts.labels import combine_raters, label_bursts
from outburst.tasks.bursts.scoring import chance

SEEDS = st.integers(0, 10_000)


def walk(seed, frames=3000):
    return np.random.default_rng(seed).normal(size=frames).cumsum()


@given(SEEDS)
def test_delta_is_the_slope_of_a_fitted_line(seed):
    contour = walk(seed, 60)
    fitted = np.polyfit(np.arange(21), contour[20:41], 1)[0]
    assert delta(contour, reach=10)[30] == pytest.approx(fitted)


@given(SEEDS, st.floats(0.1, 0.6))
def test_labels_follow_the_papers_equations_and_reach_the_coverage(seed, coverage):
    contour = walk(seed)
    trace = Contour.of(contour[:, None], BurstRule(), "mean")
    threshold = threshold_for(trace.steepness, coverage)
    expected = np.zeros(len(contour))
    for point in np.flatnonzero(np.abs(trace.slope) >= threshold):
        expected[max(0, point - 25) : point + 26] = 1
    assert np.array_equal(trace.bursts(threshold), expected)
    assert expected.mean() == pytest.approx(coverage, abs=0.01)


@given(SEEDS, st.floats(0.01, 100), st.floats(-50, 50))
def test_labels_do_not_depend_on_the_rating_scale(seed, gain, offset):
    traces = [
        Contour.of(c[:, None], BurstRule(), "mean")
        for c in (walk(seed), offset - gain * walk(seed))
    ]
    first, second = (trace.bursts(threshold_for(trace.steepness, 0.3)) for trace in traces)
    assert np.array_equal(first, second)


def test_one_raters_gap_fakes_no_burst_and_everyones_gap_is_unrated():
    ratings = np.tile([0.0, 1.0], (500, 1))
    ratings[100:150, 1] = ratings[300:350] = np.nan
    bursts = Contour.of(ratings, BurstRule(), "mean").bursts(1e-6)
    assert np.nansum(bursts) == 0
    assert runs(np.isnan(bursts)).tolist() == [[290, 360]]


def test_the_raters_delay_is_found_and_undone():
    sounds = [walk(seed) for seed in range(3)]
    late = [np.append(np.zeros(50), sound[:-50]) for sound in sounds]
    assert best_delay([thin([sound[:, None]]) for sound in sounds], late) == 50
    moved = Contour.of(late[0][:, None], BurstRule(), "mean").earlier(50)
    assert np.array_equal(moved.contour[:-50], sounds[0][:-50])


def test_test_recordings_have_no_say_in_the_threshold(trained):
    corpus = Corpus.read(trained / "data/bursts/corpus")
    tested = corpus.ratings["item"].isin(np.flatnonzero(corpus.splits[FINAL] == "test"))
    wild = corpus.ratings.assign(value=corpus.ratings.value * np.where(tested, 9, 1))

    def cuts(ratings, rule):
        changed = replace(corpus, ratings=ratings)
        return label_bursts(changed, combine_raters(changed, rule, "mean"), rule, None).cuts

    assert cuts(wild, BurstRule()) == cuts(corpus.ratings, BurstRule())
    assert cuts(wild, BurstRule(threshold_on="corpus")) != cuts(wild, BurstRule())


def test_agreement_is_krippendorffs_alpha():
    ratings = np.array([[1, 1, np.nan], [2, 3, 3], [4, 4, 5], [np.nan, 2, 1], [3, np.nan, np.nan]])
    units = [row[~np.isnan(row)] for row in ratings[:-1]]
    values = np.concatenate(units)
    observed = sum(((u[:, None] - u) ** 2).sum() / (len(u) - 1) for u in units) / len(values)
    expected = ((values[:, None] - values) ** 2).sum() / (len(values) * (len(values) - 1))
    assert rater_agreement(ratings)["alpha"] == pytest.approx(1 - observed / expected)


def test_chance_for_the_direction_is_the_commoner_one():
    contour = np.hstack([np.arange(10.0) * sign for sign in (1, 1, 1, -1)])
    burst = np.tile([0] + [1] * 8 + [0], 4)
    rows = pd.DataFrame(
        {"attribute": "a", "fit": "f", "item": 0, "contour": contour, "burst": burst}
    )
    assert chance(None, rows)["a", "direction"] == 0.75
