import shutil

import layouts
import numpy as np
import pandas as pd
import pytest
from corpora.reading import assert_same, noise, read, refusal

from outburst.corpora.corpus import Corpus
from outburst.corpora.describe import describe
from outburst.corpora.read import read_corpus
from outburst.corpora.source import DEMO, Source
from outburst.corpora.splits.rule import SplitRule


@pytest.fixture(scope="module")
def hume(tmp_path_factory):
    return layouts.write_hume(tmp_path_factory.mktemp("hume"))


@pytest.fixture(scope="module")
def avec(tmp_path_factory):
    return layouts.write_recola(tmp_path_factory.mktemp("avec"), "avec2016")


def test_hume_defaults_to_high_on_the_official_split(hume):
    corpus = read(hume)
    assert corpus.summary.submissions == {"High": layouts.HUME_EMOTIONS}
    assert corpus.splits.final.tolist() == ["train"] * 28 + ["val"] * 12 + ["test"] * 8
    given = pd.read_csv(hume / "labels/high_info.csv")[layouts.HUME_EMOTIONS]
    pd.testing.assert_frame_equal(corpus.labels, given)
    assert corpus.items["column:country"][0] == "United States"


def test_hume_gives_all_four_tasks_at_once(hume):
    corpus = read(hume, targets="high,two,culture,type")
    sizes = {task: len(targets) for task, targets in corpus.summary.submissions.items()}
    assert sizes == {"High": 10, "Two": 2, "Culture": 40, "Type": 1}
    assert corpus.summary.targets[-1].classes == ("Gasp", "Groan", "Laugh", "Other")
    assert corpus.labels[40:].isna().all(axis=None)


def test_part_of_a_hume_task_gives_no_submission(hume):
    corpus = read(hume, targets="awe,Valence")
    assert list(corpus.labels) == ["awe", "Valence"]
    assert not corpus.summary.submissions


def test_cross_validating_hume_leaves_out_the_unlabelled_clips_by_name(hume):
    corpus = read(hume, folds=2)
    assert len(corpus.items) == 40
    assert corpus.summary.left_out["audio/wav/00047.wav"] == "has no label"


def test_hume_reads_as_webm_and_with_label_files_absent(tmp_path):
    layouts.write_hume(tmp_path, "webm")
    for task in ("high", "data"):
        (tmp_path / f"labels/{task}_info.csv").unlink()
    assert read(tmp_path, targets="two").items.path[0] == "audio/webm/00000.webm"
    assert "tasks that it has: two, culture, type" in refusal(tmp_path)


def test_recola_has_nine_folds_and_six_raters(tmp_path):
    corpus = read(layouts.write_recola(tmp_path))
    assert len(corpus.scored_fits) == 9
    assert set(corpus.ratings.rater) == {"FM1", "FM2", "FM3", "FF1", "FF2", "FF3"}
    given = pd.read_csv(tmp_path / "RECOLA-Annotation/emotional_behaviour/valence/P16.csv", sep=";")
    got = corpus.ratings.query("item == 0 and target == 'valence' and rater == 'FM2'")
    np.testing.assert_allclose(got.value, given["FM2 "][:500], atol=1e-9)
    assert "no gold ratings" in refusal(tmp_path, ratings="gold")


def test_avec_gives_the_gold_standard_or_its_raters(avec):
    gold, raters = (read(avec, targets="arousal", ratings=kind) for kind in ("auto", "individual"))
    assert (gold.ratings.rater.nunique(), raters.ratings.rater.nunique()) == (1, 6)
    means = raters.ratings.groupby(["item", "frame"]).value.mean()
    np.testing.assert_allclose(gold.ratings.value, means, atol=1e-4)


def test_unrated_avec_2018_recordings_are_left_out_by_name(tmp_path):
    summary = read(layouts.write_recola(tmp_path, "avec2018")).summary
    assert summary.layout == "RECOLA (AVEC 2018), gold standard"
    assert summary.left_out == {"recordings_audio/test_1.wav": "has no ratings"}


def test_the_wrong_task_or_target_is_named(avec, hume):
    assert "Use --bursts" in refusal(avec, task="clips")
    assert "rates arousal, valence, not joy" in refusal(avec, targets="joy")
    assert "name a manifest" in refusal(hume, task="bursts")
    assert "does not exist" in refusal(hume / "elsewhere")


def test_a_folder_for_each_class_needs_no_manifest(tmp_path):
    layouts.write_class_folders(tmp_path)
    (tmp_path / "laugh/._00.wav").write_bytes(b"left by macOS")
    layouts.write_audio(tmp_path / "stray.wav", noise(0))
    corpus = read(tmp_path)
    assert corpus.labels.label.tolist() == [file.split("/")[0] for file in corpus.items.file]
    assert len(corpus.items) == 48
    assert list(corpus.summary.left_out) == ["stray.wav"]
    assert "speakers unknown" in corpus.summary.marks[0]


def test_class_folders_may_lie_in_split_folders(tmp_path):
    for number, split in enumerate(["Train"] * 4 + ["dev"] * 2 + ["test"] * 2):
        layouts.write_audio(tmp_path / split / str(number % 2) / f"{number}.wav", noise(number))
    corpus = read(tmp_path, targets="mood")
    assert corpus.summary.targets[0].model_dump() == {"name": "mood", "classes": ("0", "1")}
    assert corpus.splits.final.value_counts().to_dict() == {"train": 4, "val": 2, "test": 2}


def test_a_folder_is_read_by_its_manifest_or_asks_for_one(clips):
    manifest = clips.manifest()
    assert_same(read(clips.folder), read(manifest))
    manifest.rename(clips.folder / "labels.csv")
    assert "among these: labels.csv" in refusal(clips.folder)


def test_a_moved_corpus_reads_the_same(clips, tmp_path_factory):
    before = read(clips.manifest())
    moved = shutil.copytree(clips.folder, tmp_path_factory.mktemp("moved") / "corpus")
    assert_same(read(moved / "clips.csv"), before)


def test_a_corpus_survives_being_written(hume, avec, tmp_path):
    for corpus in (read(hume, targets="two,type"), read(avec)):
        corpus.write(tmp_path)
        assert_same(Corpus.read(tmp_path), corpus)
        assert describe(Corpus.read(tmp_path)) == describe(corpus)


@pytest.mark.parametrize(("task", "items"), [("clips", 200), ("bursts", 10)])
def test_the_demo_is_written_on_demand_and_says_it_is_synthetic(tmp_path, task, items):
    corpus = read_corpus(task, Source(path=DEMO), SplitRule(), root=tmp_path, memo=None)
    assert len(corpus.items) == items
    assert "(synthetic)" in describe(corpus)
