import audmetric
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from outburst.scores import formulas
from outburst.scores.agreement import rater_agreement
from outburst.scores.events import match_events
from outburst.scores.intervals import Tally, estimate, number_groups
from outburst.training.losses import ccc_loss

SEEDS = st.integers(0, 10_000)


@given(SEEDS, st.floats(-1e4, 1e4))
def test_ccc_and_pearson_equal_other_implementations_over_the_whole_split(seed, offset):
    random = np.random.default_rng(seed)
    truth = offset + random.normal(size=50)
    guess = 0.3 + offset + 0.6 * (truth - offset) + random.normal(size=50)
    sums = formulas.moments(truth, guess, random.integers(5, size=50), 5).sum(axis=0)
    expected = audmetric.concordance_cc(truth, guess)
    assert formulas.ccc(sums) == pytest.approx(expected)
    assert formulas.pearson(sums) == pytest.approx(np.corrcoef(truth, guess)[0, 1])
    loss = ccc_loss(torch.tensor(guess)[:, None], torch.tensor(truth)[:, None])
    assert 1 - float(loss) == pytest.approx(expected, abs=1e-4)


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@given(SEEDS, st.integers(2, 9))
def test_class_scores_equal_scikit_learns(seed, classes):
    truth, guess, group = np.random.default_rng(seed).integers(classes, size=(3, 25))
    counts = formulas.tallies(truth, guess, group, classes, classes).sum(axis=0)
    assert formulas.accuracy(counts) == pytest.approx(metrics.accuracy_score(truth, guess))
    assert formulas.uar(counts) == pytest.approx(metrics.balanced_accuracy_score(truth, guess))
    assert formulas.uaf1(counts) == pytest.approx(metrics.f1_score(truth, guess, average="macro"))


def simulate_accuracy(random, speakers):
    hits = random.binomial(40, random.beta(6, 14, speakers))  # speakers differ, around 0.3
    return [[Tally(np.stack([hits, np.full(speakers, 40)], axis=1), formulas.share)]], 0.3


def simulate_ccc(random, speakers):
    group = np.repeat(np.arange(speakers), 16)
    truth = random.normal(size=len(group))
    guess = truth + random.normal(0, 0.4, speakers)[group] + random.normal(0, 0.5, len(group))
    return [[Tally(formulas.moments(truth, guess, group, speakers), formulas.ccc)]], 2 / 2.41


@pytest.mark.parametrize("simulate", [simulate_accuracy, simulate_ccc])
@pytest.mark.parametrize("speakers", [3, 5, 10, 40])
def test_intervals_cover_about_95_percent(simulate, speakers):
    random = np.random.default_rng(0)
    covered = 0
    for _ in range(500):
        score, true = simulate(random, speakers)
        found = estimate(score)
        covered += found.low <= true <= found.high
    assert 0.91 <= covered / 500 <= 0.98


def test_equal_models_seldom_differ_and_pairing_finds_a_small_gain():
    random = np.random.default_rng(0)
    alarms = found = 0
    for _ in range(200):
        skill = random.uniform(0.2, 0.8, 25)
        a, b, better = (
            [[Tally(np.stack([random.binomial(200, s), np.full(25, 200)], axis=1), formulas.share)]]
            for s in (skill, skill, skill + 0.04)
        )
        noise = estimate(b, minus=a)
        alarms += not noise.low <= 0 <= noise.high
        found += estimate(better, minus=a).low > 0
    assert alarms <= 18 and found >= 180


def test_seeds_that_disagree_widen_the_interval():
    low, high = ([Tally(np.tile([hits, 10.0], (9, 1)), formulas.share)] for hits in (4, 6))
    found = estimate([low, high, low, high])
    assert found.low < found.value == pytest.approx(0.5) and found.high > 0.5


def test_thousands_of_groups_are_pooled_whole():
    number, count = number_groups(np.repeat(np.arange(3000), 2).astype(str))
    assert count == len(set(number)) == 500
    assert np.array_equal(number[::2], number[1::2])


def test_one_long_detection_is_no_hit_on_many_bursts():
    true = np.array([[0, 10], [30, 40], [60, 70]])
    assert len(match_events(true, np.array([[0, 70]]))[0]) == 0
    assert sorted(match_events(true, true + 2)[0]) == [0, 1, 2]


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_equal_settings_seldom_differ_whatever_the_luck_of_their_seeds(seeds):
    random, alarms = np.random.default_rng(0), 0

    def run(skill):
        hits = [random.binomial(200, skill + random.normal(0, 0.02)) for _ in range(seeds)]
        return [[Tally(np.stack([h, np.full(25, 200)], axis=1), formulas.share)] for h in hits]

    for _ in range(300):
        skill = random.uniform(0.3, 0.7, 25)
        found = estimate(run(skill), minus=run(skill))
        alarms += not found.low <= 0 <= found.high
    assert 0.005 < alarms / 300 < 0.08


def test_a_shares_interval_stays_a_share_and_more_comparisons_widen_it():
    few = [[Tally(np.array([[0, 4.0], [0, 3], [4, 4]]), formulas.share)]]
    assert (estimate(few).low, estimate(few).high) == (0, 1)
    score, _ = simulate_accuracy(np.random.default_rng(0), 30)
    assert estimate(score, comparisons=5).low < estimate(score).low - 0.005


def test_the_raters_ceiling_is_what_the_true_signal_would_score():
    random = np.random.default_rng(0)
    signal = random.normal(size=3000)
    ratings = signal[:, None] + random.normal(0, 1.3, (3000, 4)) + [0, 1, -1, 2]
    expected = np.corrcoef(signal, ratings.mean(axis=1))[0, 1]
    assert rater_agreement(ratings)["ceiling"] == pytest.approx(expected, abs=0.02)
