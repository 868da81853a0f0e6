"""Every layout, from its files to scores."""

import layouts
import numpy as np
import pandas as pd
import pytest
from projects import change, make_project, metrics, predictions, run_stages, with_split

import outburst
from outburst.base.errors import OutburstError
from outburst.corpora.demo import demo

TO_SCORES = ("index", "preprocess", "extract", "labels", "train", "evaluate")


@pytest.mark.parametrize("layout", ["emogator", "class_folders", "raw_ratings", "segments"])
def test_a_clips_layout_runs_to_scores(tmp_path, layout):
    corpus = getattr(layouts, f"write_{layout}")(tmp_path / "corpus")
    project = make_project(tmp_path / "project", {"split.folds": 3}, clips=corpus)
    found = metrics(run_stages(project, *TO_SCORES))
    classes = found.get("emotion") or found.get("label")
    assert (classes["uar"] if classes else found["mean_ccc"]) > 0.4
    scores = pd.read_csv(project / "reports/clips/scores.csv")
    assert ("raters" in set(scores.model)) == (layout == "raw_ratings")
    assert ("start" in predictions(project)) == (layout == "segments")


@pytest.mark.parametrize(
    ("layout", "kind"),
    [("recola", name) for name in ("original", "avec2016", "avec2018")]
    + [("traces", name) for name in ("plain", "carma", "darma", "pagan")],
)
def test_a_bursts_layout_runs_to_scores(tmp_path, layout, kind):
    corpus = getattr(layouts, f"write_{layout}")(tmp_path / "corpus", kind)
    settings = {"split.folds": 3, "bursts.labels.delay": "auto" if kind == "plain" else 0}
    project = make_project(tmp_path / "project", settings, bursts=corpus, targets="arousal")
    found = metrics(run_stages(project, *TO_SCORES), "bursts")["arousal"]
    table = predictions(project, "bursts")
    assert list(table)[:6] == ["file", "attribute", "time", "burst", "probability", "burst_pred"]
    assert not table.duplicated(["file", "time"]).any()
    recalls = (table.burst == table.burst_pred).groupby(table.burst).mean()
    assert found["uar"] == pytest.approx(recalls.mean(), abs=1e-4)
    assert table.burst.mean() == pytest.approx(0.3, abs=0.1)


@pytest.mark.parametrize("audio", ["wav", "webm"])
def test_hume_gives_four_submissions_with_every_test_clip(tmp_path, audio):
    corpus = layouts.write_hume(tmp_path / "corpus", audio)
    info = pd.read_csv(corpus / "labels/data_info.csv")
    ids = sorted(info.File_ID[info.Split == "Test"])
    layouts.write_audio(corpus / f"audio/{audio}/{ids[0].strip('[]')}.{audio}", np.zeros(8000))
    settings = {"report.team": "Us", "report.submission": 2}
    project = make_project(tmp_path / "p", settings, clips=corpus, targets="high,two,culture,type")
    assert metrics(run_stages(project))["scored_on"] == "val"
    assert "reports/clips/submissions" in (project / "dvc.yaml").read_text()
    for task in ("High", "Two", "Culture", "Type"):
        table = pd.read_csv(project / f"reports/clips/submissions/A-VB-{task}_Us_2.csv")
        labels = pd.read_csv(corpus / f"labels/{task.lower()}_info.csv")
        assert list(table) == [column for column in labels if column != "Split"]
        assert table.File_ID.tolist() == ids and table.notna().all(axis=None)
    assert set(table.Voc_Type) <= set(labels.Voc_Type)
    assert pd.read_csv(project / "reports/clips/scores.csv").subset.str.contains("China").any()


def test_cross_validating_hume_writes_no_submission_but_keeps_dvcs_out(tmp_path):
    corpus = layouts.write_hume(tmp_path / "corpus")
    settings = {"split.folds": 2, "clips.head.network": "linear"}
    project = run_stages(make_project(tmp_path / "p", settings, clips=corpus))
    assert not list((project / "reports/clips/submissions").iterdir())


def test_the_paper_recipe_runs_with_a_small_hubert(tmp_path, small_encoders):
    settings = {
        "split.folds": 3,
        "clips.features.speech.model": small_encoders["hubert-as-large"],
        "clips.features.speech.layers": [-1],
        "clips.augment.copies": 1,
        "clips.features.image.resize": 64,
    }
    clips = layouts.write_raw_ratings(tmp_path / "clips")
    bursts = layouts.write_recola(tmp_path / "bursts")
    project = make_project(tmp_path / "p", settings, clips=clips, bursts=bursts, recipe="paper")
    run_stages(project)
    assert sorted(path.name for path in project.glob("data/*/features/*")) == [
        "egemaps",
        "image",
        "speech",
    ]
    assert predictions(project).arousal_pred.between(1, 7).all()
    assert metrics(project, "bursts")["arousal"]["uaf1_linear"] > 0.5
    assert len(pd.read_csv(project / "reports/clips/curves.csv")) == 4


def test_a_target_that_is_constant_in_training_says_why(tmp_path, clips_corpus):
    table = pd.read_csv(clips_corpus)
    table["file"] = [clips_corpus.parent / file for file in table.file]
    table.assign(joy=(table.split == "test") * 0.5).to_csv(tmp_path / "flat.csv", index=False)
    with pytest.raises(OutburstError, match="joy has fewer than two values"):
        make_project(tmp_path / "project", clips=tmp_path / "flat.csv", targets="joy")


def test_one_extractor_changes_without_the_others(tmp_path, capsys):
    project = make_project(tmp_path / "p", clips=layouts.write_class_folders(tmp_path / "corpus"))
    run_stages(project, "index", "preprocess", "extract")
    change(project, {"clips.features.egemaps.use": True, "clips.audio.seconds": 3})
    capsys.readouterr()
    run_stages(project, "index", "preprocess", "extract")
    output = capsys.readouterr().err
    assert "speech: 0 to compute" in output and "egemaps: 48 to compute" in output


def test_fewer_layers_and_a_coarser_stride_are_derived_and_equal_what_is_encoded(tmp_path, capsys):
    corpus, coarser = (
        layouts.write_class_folders(tmp_path / "corpus"),
        {"clips.features.speech.layers": [2]},
    )
    coarser["clips.features.speech.stride"] = 24
    stages = ("index", "preprocess", "extract")
    derived = run_stages(make_project(tmp_path / "a", clips=corpus), *stages)
    change(derived, coarser)
    capsys.readouterr()
    run_stages(derived, *stages)
    assert "speech: 0 to compute" in capsys.readouterr().err
    encoded = run_stages(make_project(tmp_path / "b", coarser, clips=corpus), *stages)
    np.testing.assert_allclose(
        *(outburst.ClipFeatures(p).pooled() for p in (derived, encoded)), atol=0.02
    )


def test_an_attribute_rated_only_in_training_breaks_nothing(tmp_path):
    manifest = demo.write_bursts(tmp_path / "corpus", recordings=4, seconds=20)
    for trace in manifest.parent.glob("ratings/s0[34]*"):
        pd.read_csv(trace).drop(columns="valence").to_csv(trace, index=False)
    project = make_project(tmp_path / "p", bursts=with_split(manifest, val=["s03"], test=["s04"]))
    assert "valence" not in metrics(run_stages(project), "bursts")
    assert outburst.load(project / "models/bursts").model.threshold[1] == 0.5
