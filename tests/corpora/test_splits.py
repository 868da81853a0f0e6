import layouts
import numpy as np
import pandas as pd
import pytest
from corpora.reading import noise, notes, read, refusal, save
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from outburst.corpora.checks.groups import link_groups
from outburst.corpora.draft import Draft, make_rows
from outburst.corpora.findings import Findings
from outburst.corpora.splits.folds import Strata, deal_folds, set_aside
from outburst.corpora.splits.protocol import make_splits
from outburst.corpora.splits.rule import SplitRule

QUICK = settings(max_examples=30, derandomize=True, deadline=None, database=None)
NAME = st.integers(0, 40).map(lambda number: f"n{number}" if number < 20 else "")
LINKS = st.lists(st.tuples(NAME, NAME, st.integers(0, 200).map(str)), min_size=12, max_size=30)
RULES = st.builds(SplitRule, folds=st.integers(3, 5), seed=st.integers(0, 9))
SIZES = st.lists(st.integers(1, 40), min_size=5, max_size=20)


def rows_of(links):
    speaker, session, sound = map(list, zip(*links, strict=True))
    files = [f"{number}.wav" for number in range(len(links))]
    return make_rows(files, speaker=speaker, session=session, sound=sound, track=pd.NA)


def split(rows, rule):
    rows = rows.assign(group=link_groups(rows, Findings()))
    assume(rows.group.nunique() >= rule.folds)
    return make_splits(Draft("", rows), "", rule, Findings())[0]


def unlabelled(groups):
    return groups, Strata.of(pd.DataFrame(index=groups.index))


def groups_of(sizes):
    return pd.Series(np.repeat([f"g{number}" for number in range(len(sizes))], sizes))


@QUICK
@given(LINKS, RULES)
def test_each_row_is_tested_once_and_nothing_linked_is_parted(links, rule):
    rows = rows_of(links)
    splits = split(rows, rule)
    assert ((splits == "test").sum(axis=1) == 1).all()
    assert set(splits.pop("final")) == {"train", "dev"}
    assert [set(splits[fit]) for fit in splits] == [{"train", "dev", "test"}] * rule.folds
    for link in ("speaker", "session", "sound"):
        named = rows[link] != ""
        assert (splits[named].groupby(rows[link]).nunique() == 1).all(axis=None)


@QUICK
@given(LINKS, RULES, st.integers(0, 99))
def test_a_split_never_depends_on_the_order_of_rows(links, rule, seed):
    rows = rows_of(links)
    shuffled = rows.sample(frac=1, random_state=seed)
    assert split(shuffled, rule).sort_index().equals(split(rows, rule))


@QUICK
@given(st.integers(5, 40), st.integers(2, 5), st.integers(0, 9))
def test_equal_groups_fill_the_folds_evenly(groups, folds, seed):
    counts = np.bincount(deal_folds(*unlabelled(groups_of([3] * groups)), folds, seed))
    assert len(counts) == folds
    assert counts.max() - counts.min() <= 3


@QUICK
@given(SIZES, st.floats(0, 0.5))
def test_validation_takes_some_groups_and_never_all(sizes, share):
    aside = set_aside(*unlabelled(groups_of(sizes)), share, "seed")
    assert aside.any() and not aside.all()


def test_a_given_split_is_kept_in_any_spelling(clips):
    corpus = read(clips.manifest(split=np.repeat(["Training", "DEV", "test"], 4)))
    assert corpus.splits.to_dict("list") == {"final": ["train"] * 4 + ["val"] * 4 + ["test"] * 4}


def test_a_split_with_no_validation_takes_it_from_the_training_speakers(clips):
    roles = read(clips.manifest(split=["train"] * 8 + ["test"] * 4)).splits.final
    assert roles[:8].value_counts().to_dict() == {"train": 6, "dev": 2}
    assert set(roles[8:]) == {"test"}


def test_folds_override_a_given_split_and_its_leaks(clips):
    corpus = read(clips.manifest(split=["train", "test"] * 6), folds=3)
    assert corpus.scored_fits == ["fold1", "fold2", "fold3"]


def test_given_folds_keep_their_numeric_order(clips):
    splits = read(clips.manifest(fold=np.repeat([10, 2, 1], 4))).splits
    assert (splits == "test").idxmax(axis=1)[::4].tolist() == ["fold3", "fold2", "fold1"]


@pytest.mark.parametrize(
    ("columns", "folds", "cause"),
    [
        ({"split": ["holdout"] + ["train"] * 11}, 0, "row 2: split is 'holdout'"),
        ({"split": "test"}, 0, "No labelled row has the split train"),
        ({"fold": 1}, 0, "only one fold"),
        ({"speaker": ["a", "b"] * 6}, 0, "the corpus has 2: speaker a, speaker b"),
        ({}, 7, "Set split.folds to 6 or fewer"),
    ],
)
def test_a_protocol_that_cannot_work_says_why(clips, columns, folds, cause):
    assert cause in refusal(clips.manifest(**columns), folds=folds)


def test_few_speakers_give_fewer_folds_with_a_word(clips):
    corpus = read(clips.manifest(speaker=["a", "b", "c"] * 4))
    assert len(corpus.scored_fits) == 3
    assert "3 folds, not 5" in notes(corpus)


def test_one_long_file_is_split_with_a_warning(tmp_path):
    layouts.write_audio(tmp_path / "long.wav", noise(0, 6))
    table = pd.DataFrame({"file": "long.wav", "start": range(6), "end": range(1, 7)})
    corpus = read(save(table.assign(joy=range(6)), tmp_path / "clips.csv"))
    assert len(corpus.scored_fits) == 5
    assert "parts of one file are on both sides" in notes(corpus)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("folds", [3, 5])
def test_every_set_holds_every_class_where_each_speaker_shows_one(seed, folds):
    sizes = {"sob": [40, 38, 5, 3, 2], "hum": [18] * 5, "yell": [41, 22, 10, 9, 9]}
    clips = [
        (f"{k}{n}", k) for k, each in sizes.items() for n, s in enumerate(each) for _ in range(s)
    ]
    speaker, kind = zip(*clips, strict=True)
    rows = make_rows(range(len(clips)), speaker=speaker, group=speaker)
    draft = Draft("", rows, pd.DataFrame({"kind": kind}))
    for _, roles in make_splits(draft, "", SplitRule(folds=folds, seed=seed), Findings())[
        0
    ].items():
        assert (draft.labels.kind.groupby(roles).nunique() == 3).all()


def test_folds_share_out_speakers_whose_ratings_differ():
    level = np.repeat(np.arange(20.0), 5)
    fold = deal_folds(level.astype(str), Strata.of(pd.DataFrame({"joy": level})), 5, 0)
    assert all(sorted(set(level[fold == number] // 5)) == [0, 1, 2, 3] for number in range(5))
