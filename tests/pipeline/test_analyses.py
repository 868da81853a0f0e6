"""The analyses, on corpora whose answers are planted."""

import numpy as np
import pandas as pd
import pytest
from browser import open_page
from layouts import write_audio
from projects import change, computed, make_project, metrics, predictions, run_stages

import outburst
from outburst.audio import RATE
from outburst.corpora.demo import demo
from outburst.corpora.demo.voice import Voice

ANALYSES = ["layers", "cues", "noise", "amount", "labels"]
FLIPPED = [f"{number}.wav" for number in range(3, 120, 20)]
LINEAR = {"clips.head.network": "linear", "split.folds": 3}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """`height` is pitch alone, 5% of `kind` is flipped, and six clips have no label."""
    folder, random, rows = tmp_path_factory.mktemp("planted"), np.random.default_rng(0), []
    for number in range(126):
        kind, height = ("laugh", "groan")[number % 2], random.uniform(-1, 1)
        voice = Voice(160 * 2 ** (0.6 * height), random.uniform(0.9, 1.1))
        sound = demo.vocalise(voice, kind, 0, random.uniform(-1, 1), 0.7, random)
        write_audio(folder / (file := f"{number}.wav"), sound, RATE)
        labels = ("laugh" if file in FLIPPED else kind, height) if number < 120 else (None, None)
        rows.append((file, f"s{number // 10}", "ab"[number // 10 % 2], *labels))
    columns = ["file", "speaker", "room", "kind", "height"]
    pd.DataFrame(rows, columns=columns).to_csv(manifest := folder / "clips.csv", index=False)
    settings = LINEAR | {"analyses": ANALYSES}
    return run_stages(make_project(folder / "p", settings, clips=manifest, targets="kind,height"))


def table(project, name, stem="table"):
    return pd.read_csv(project / f"reports/clips/analyses/{name}/{stem}.csv")


def test_flipped_labels_are_in_the_top_tenth_and_unlabelled_clips_are_ranked(project):
    assert len(set(table(project, "labels").file[:12]) & set(FLIPPED)) >= 5
    ranked = table(project, "labels", "next").set_index("file")
    assert (
        ranked.kind_pred[[f"{n}.wav" for n in range(120, 126)]].tolist() == ["laugh", "groan"] * 3
    )


def test_a_target_made_of_pitch_puts_pitch_first(project):
    assert table(project, "cues").query("target == 'height'").family.iloc[0] == "pitch"
    assert (
        table(project, "cues", "features")
        .query("target == 'height'")
        .feature.iloc[0]
        .startswith("F0")
    )


def test_every_layer_is_probed_and_scores_follow_noise_and_the_amount_of_data(project):
    assert table(project, "layers").query("score == 'mean CCC'").layer.tolist() == [0, 1, 2, 3, 4]
    noise = table(project, "noise").query("score == 'mean CCC'").set_index("condition").value
    amount = table(project, "amount").query("score == 'mean CCC'").value
    assert noise["clean"] == pytest.approx(metrics(project)["mean_ccc"], abs=1e-3)
    assert noise["clean"] > noise["pink noise at 20 dB"] > noise["pink noise at 0 dB"]
    assert amount.iloc[0] < amount.iloc[-1] == pytest.approx(noise["clean"])


def test_each_has_paper_formats_and_a_section_and_groups_have_their_gap(project):
    with open_page(project / "reports/index.html") as page:
        for name in ANALYSES:
            assert page.locator(f"#{name} figure").count()
            for file in ("table.md", "table.tex", "figure1.pdf", "figure1.png"):
                assert (project / "reports/clips/analyses" / name / file).exists()
    scores = pd.read_csv(project / "reports/clips/scores.csv").query("metric == 'ccc'")
    groups, [gap] = (
        scores[scores.subset.isin(["room: a", "room: b"])],
        scores.query("model == 'gap'").itertuples(),
    )
    assert gap.low < gap.value == pytest.approx(np.ptp(groups.value), abs=1e-5)


def test_the_cache_names_its_columns(project):
    clips = outburst.ClipFeatures(project)
    assert (
        len(clips.columns) == clips.pooled().shape[1] and clips.columns[0] == "speech layer1_0 mean"
    )


def test_corpora_of_noise_around_different_means_score_at_chance(tmp_path, capsys):
    random, manifests = np.random.default_rng(0), []
    for number, name in enumerate(("north", "south")):
        manifest = demo.write_clips(tmp_path / name, speakers=6, clips_each=16, seed=number)
        clips = pd.read_csv(manifest).assign(joy=random.normal(number - 0.5, 0.15, 96))
        # The corpora sound different, and one has a class more.
        clips["end"] = 0.3 if number else None
        clips.assign(kind=clips.kind.replace("gasp", "yell") if number else clips.kind).to_csv(
            manifest, index=False
        )
        manifest.with_name(f"{name}.yaml").write_text("path: clips.csv\nscale: {joy: [-1, 1]}")
        manifests.append(manifest.with_name(f"{name}.yaml"))
    project = make_project(tmp_path / "p", LINEAR, clips=manifests[:1], targets="joy,kind")
    run_stages(project, "index", "preprocess", "extract-clips")
    change(project, {"clips.corpus.path": [*map(str, manifests)], "analyses": ["transfer"]})
    capsys.readouterr()
    found = predictions(run_stages(project))
    assert computed(capsys.readouterr().err) == 96
    assert found.joy.corr(found.joy_pred) > 0.7 and abs(metrics(project)["mean_ccc"]) < 0.2
    assert "own classes" in metrics(project)["marks"]
    assert "yell" not in set(found.kind_pred[found.corpus == "north"])
    transfer = (
        table(project, "transfer")
        .query("score == 'kind UAR'")
        .set_index(["trained_on", "tested_on"])
    )
    assert len(transfer) == 4 and transfer.value["north", "north"] > 0.7
