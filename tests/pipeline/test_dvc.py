"""The pipeline as users run it: through DVC, in a project made by `outburst init`."""

import io
import json
import os
import shutil

import huggingface_hub
import pandas as pd
import pytest
from projects import (
    BIN,
    QUICK,
    change,
    computed,
    copy_project,
    metrics,
    predictions,
    run,
)

import outburst
from outburst.corpora.demo import demo


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Its corpus lies inside it, ignored by git, so that a copy has its own."""
    folder = tmp_path_factory.mktemp("dvc") / "my study"
    demo.write_clips(folder / "corpus", speakers=5, clips_each=8)
    nobody = {"HOME": str(folder.parent), "GIT_CONFIG_NOSYSTEM": "1"}
    arguments = ("--clips", "corpus/clips.csv", "--targets", "arousal,kind")
    run("outburst", "init", ".", *arguments, cwd=folder, **nobody)
    change(folder, {k: v for k, v in QUICK.items() if "bursts" not in k} | {"split.folds": 3})
    inactive = os.pathsep.join(p for p in os.environ["PATH"].split(os.pathsep) if p != str(BIN))
    # Right after `init`, for a user who has never told git their name.
    models = {"HF_HOME": huggingface_hub.constants.HF_HOME}
    first = run(BIN / "dvc", "exp", "run", cwd=folder, PATH=inactive, **nobody, **models)
    assert computed(first) == 40
    run("git", "add", ".", cwd=folder)
    run("git", "commit", "-m", "Run", cwd=folder, **nobody)
    return folder


@pytest.fixture
def project(original, tmp_path):
    return copy_project(original, tmp_path / "moved")


def stages_run(output):
    return [line.split("'")[1] for line in output.splitlines() if line.startswith("Running stage")]


def add_clip(corpus):
    demo.write_clips(corpus / "more", speakers=1, clips_each=1, seed=9)
    with (corpus / "clips.csv").open("a") as manifest:
        manifest.write("more/audio/s01_01.wav,s01,0.1,0.1,laugh\n")


def test_every_clip_has_one_held_out_prediction(original):
    table = predictions(original)
    assert list(table) == [
        "file",
        "speaker",
        "split",
        "arousal",
        "arousal_pred",
        "kind",
        "kind_pred",
        *(f"kind_p_{name}" for name in sorted(demo.KINDS)),
    ]
    assert table.file.is_unique and len(table) == 40 and set(table.split) == {"test"}
    assert metrics(original)["kind"]["accuracy"] == (table.kind == table.kind_pred).mean()


def test_git_holds_no_audio_and_dvc_sends_no_telemetry(original):
    tracked = run("git", "ls-files", cwd=original).split()
    assert not [name for name in tracked if name.startswith(("corpus", "data", "models"))]
    assert "reports/index.html" not in tracked
    assert run("dvc", "config", "core.analytics", cwd=original).strip() == "false"


def test_a_moved_project_with_nothing_to_do_only_checks_its_corpus(project):
    assert stages_run(run("dvc", "repro", cwd=project)) == ["index"]
    assert not run("git", "status", "--porcelain", cwd=project)


def test_a_new_rate_retrains_encodes_nothing_and_shows_in_diff_plots_and_compare(project):
    output = run("dvc", "exp", "run", "-n", "slow", "-S", "train.lr=1e-5", cwd=project)
    assert stages_run(output) == ["index", "train-clips", "evaluate-clips", "report"]
    assert pd.read_csv(project / "reports/clips/curves.csv").lr[0] == 1e-5
    assert "mean_ccc_network" in run("dvc", "metrics", "diff", cwd=project)
    run("dvc", "plots", "show", cwd=project)
    assert "val_loss" in (project / "dvc_plots/index.html").read_text()

    run("outburst", "compare", "HEAD", "slow", "--out", "gain.csv", cwd=project)
    gain = pd.read_csv(project / "gain.csv").set_index("score").loc["mean CCC"]
    assert gain.B == pytest.approx(metrics(project)["mean_ccc"], abs=1e-4)
    assert gain.low <= gain.difference == pytest.approx(gain.B - gain.A, abs=1e-5)
    assert gain.difference != 0
    assert "nothing" in run("outburst", "compare", "HEAD", "nothing", cwd=project, status=1)


def test_temp_and_queued_runs_find_the_corpus_and_share_the_store(project):
    run("dvc", "exp", "run", "--queue", "-n", "queued", "-S", "train.lr=1e-5", cwd=project)
    output = run("dvc", "exp", "run", "--run-all", cwd=project)
    temp = ("--temp", "-n", "temp", "-S", "train.lr=1e-5", "-S", "clips.audio.seconds=3")
    output += run("dvc", "exp", "run", *temp, cwd=project)
    assert "extract-clips" in stages_run(output) and computed(output) == 0

    def changed(*revisions):
        return json.load(
            io.StringIO(run("dvc", "metrics", "diff", "--json", *revisions, cwd=project))
        )

    assert changed("HEAD", "queued") and not changed("queued", "temp")


def test_a_corrected_label_encodes_nothing_and_is_another_test_set(project):
    manifest = project / "corpus/clips.csv"
    manifest.write_text(manifest.read_text().replace(",laugh", ",sigh", 1))
    assert "extract-clips" not in stages_run(run("dvc", "repro", cwd=project))
    assert "different test sets" in run("outburst", "compare", "HEAD", cwd=project, status=1)


def test_compare_refuses_a_workspace_whose_scores_are_stale(project):
    def refusal():
        return run("outburst", "compare", "HEAD", cwd=project, status=1)

    change(project, {"train.seed": 5})
    assert "stale: train has changed" in refusal()
    run("dvc", "repro", "train-clips", cwd=project)
    assert "stopped before evaluate-clips" in refusal()
    run("dvc", "repro", cwd=project)
    run("outburst", "compare", "HEAD", "workspace", "HEAD", "-o", "runs.tex", cwd=project)
    table = outburst.compare("HEAD", "workspace", "HEAD", project=project)
    assert table["train.seed"].tolist() == ["0", "5", "0"] and "train.lr" not in table
    assert table["mean CCC, difference"][2] == "+0.000 [+0.000, +0.000]"
    add_clip(project / "corpus")
    assert "audio or labels have changed" in refusal()


def test_an_emptied_lock_is_repaired_with_nothing_encoded(project):
    expected = metrics(project)
    for name in ("dvc.lock", ".dvc/tmp/rwlock"):
        (project / name).write_text("")
    assert "Removed the damaged" in run("outburst", "repair", cwd=project)
    assert computed(run("dvc", "repro", cwd=project)) == 0 and metrics(project) == expected
    assert "Nothing needs repair" in run("outburst", "repair", cwd=project)


def test_analyses_are_stages_and_a_second_run_does_nothing(project):
    ran = stages_run(run("dvc", "exp", "run", "-S", "analyses=[labels]", cwd=project))
    assert ran == ["index", "extract-analyses@labels", "analyses@labels", "report"]
    assert stages_run(run("dvc", "repro", cwd=project)) == ["index"]


def test_a_new_clip_and_one_changed_under_the_same_name_and_size_are_encoded(project):
    add_clip(project / "corpus")
    clip = project / "corpus/audio/s01_01.wav"
    content, before = clip.read_bytes(), clip.stat()
    clip.write_bytes(content[:4000] + content[6000:8000] + content[6000:])
    os.utime(clip, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert computed(run("dvc", "repro", cwd=project)) == 2


def test_a_clone_with_its_corpus_elsewhere_pulls_and_encodes_only_what_is_new(project, tmp_path):
    run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote", cwd=project)
    run("git", "commit", "-am", "Add a remote", cwd=project)
    run("dvc", "push", cwd=project)
    run("git", "clone", project, clone := tmp_path / "clone")
    run("dvc", "pull", cwd=clone)
    corpus = shutil.move(project / "corpus", tmp_path / "elsewhere")
    change(clone, {"clips.corpus.path": str(corpus), "train.seed": 1})
    assert stages_run(run("dvc", "repro", "train-clips", cwd=clone)) == ["index", "train-clips"]
    add_clip(corpus)
    assert computed(run("dvc", "repro", "extract-clips", cwd=clone)) == 1


def test_a_flipped_bit_is_never_trained_on_and_force_repairs_it(project):
    run("dvc", "checkout", "--relink", cwd=project)
    [shard] = (project / "data/clips/features/speech").iterdir()
    for path in {shard, project / ".outburst/store" / shard.name}:
        before = path.stat()
        path.chmod(0o644)
        with path.open("r+b") as file:
            file.seek(-9, os.SEEK_END)
            file.write(b"\x55\xaa")
        path.chmod(before.st_mode)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    expected = metrics(project)
    assert "dvc repro --force" in run("sh", "run-stage", "train", "clips", cwd=project, status=1)
    output = run("dvc", "repro", "--force", cwd=project)
    assert (computed(output, "audio"), computed(output)) == (0, 40)
    assert metrics(project) == expected


def test_gc_freeing_and_a_deleted_store_cost_no_encoding(project):
    run("dvc", "gc", "--workspace", "--force", cwd=project)
    assert "Removed 0.0 MB" in run("outburst", "store", "--free", cwd=project)
    shutil.rmtree(project / ".outburst")
    output = run("dvc", "repro", "--force", "extract-clips", cwd=project)
    assert "speech: 0 to compute, 40 cached" in output
