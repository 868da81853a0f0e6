"""Kills, Ctrl-C, a full disk, a read-only corpus and no network. `make kills` sends 50 kills."""

import contextlib
import os
import random
import signal
import socket
import subprocess
import time

import pytest
from projects import change, copy_project, environment, make_project, metrics, run, run_stages

from outburst.base.workspace import Project
from outburst.corpora.demo import demo
from outburst.project.upgrade import repair

KILLS = int(os.environ.get("KILLS", 3))
KILLS_A_RUN = 5


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    clips = demo.write_clips(folder / "clips", speakers=4, clips_each=8)
    bursts = demo.write_bursts(folder / "bursts", recordings=4, seconds=20)
    settings = {"split.folds": 2, "clips.augment.copies": 1, "clips.augment.degraded": 1}
    settings["compute.precision"] = "auto"
    return make_project(folder / "project", settings, clips=clips, bursts=bursts)


def repro(folder):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    env = environment(PYTHONUNBUFFERED="1")
    return subprocess.Popen(
        ["dvc", "repro"], cwd=folder, env=env, start_new_session=True, **options
    )


def stop(folder, stage, seconds, signal_number):
    """Signal DVC and its stage `seconds` after `stage` begins, and read what they then say."""
    with repro(folder) as process:
        reached = any(line.startswith(f"Running stage '{stage}'") for line in process.stdout)
        time.sleep(seconds)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal_number)
        rest = process.stdout.read()
    repair(Project(folder))  # DVC rewrites some files in place, so a kill can empty them
    return reached, rest


@pytest.fixture(scope="module")
def calm(fresh):
    """An undisturbed run's metrics, and the seconds that each of its stages took."""
    folder, starts = copy_project(fresh, fresh.with_name("calm")), []
    with repro(folder) as process:
        for line in process.stdout:
            if line.startswith("Running stage"):
                starts.append((line.split("'")[1], time.monotonic()))
    assert process.returncode == 0
    ends = [start for _, start in starts[1:]] + [time.monotonic()]
    stages = [(name, end - start) for (name, start), end in zip(starts, ends, strict=True)]
    return all_metrics(folder), stages


def all_metrics(folder):
    return metrics(folder, "clips"), metrics(folder, "bursts")


def test_kills_and_ctrl_c_change_no_score(fresh, calm, tmp_path):
    expected, stages = calm
    draw, landed = random.Random(KILLS), 0
    while landed < KILLS:
        folder = copy_project(fresh, tmp_path / f"killed-{landed}-{draw.random()}")
        if not landed:
            said = stop(folder, "extract-clips", 1.5, signal.SIGINT)[1]
            assert "Traceback" not in said and "Running stage" not in said
        for number in sorted(draw.sample(range(len(stages)), min(KILLS_A_RUN, KILLS - landed))):
            stage, seconds = stages[number]
            landed += stop(folder, stage, draw.uniform(0, seconds), signal.SIGKILL)[0]
        run("dvc", "repro", cwd=folder)
        assert all_metrics(folder) == expected


@pytest.mark.parametrize("kilobytes", os.environ.get("DISKS", "5000").split())
def test_a_disk_that_fills_up_is_named_and_changes_no_score(fresh, calm, tmp_path, kilobytes):
    if subprocess.run("unshare -rm true", shell=True).returncode:
        pytest.skip("a small disk needs Linux's user namespaces")
    script = """mkdir disk && mount -t tmpfs -o size=$2k tmpfs disk && cp -a "$1" disk/project &&
        (cd disk/project; ! dvc repro) && cp -a disk/project rescued"""
    output = run("unshare", "-rm", "sh", "-c", script, "sh", fresh, kilobytes, cwd=tmp_path)
    assert "No space left on device" in output
    run("dvc", "repro", cwd=tmp_path / "rescued")
    assert all_metrics(tmp_path / "rescued") == calm[0]


def test_nothing_is_written_to_a_corpus(tmp_path):
    manifest = demo.write_clips(tmp_path / "corpus", speakers=4, clips_each=4)

    def state():
        return {
            path: path.stat().st_ctime_ns
            for path in [manifest.parent, *tmp_path.glob("corpus/**/*")]
        }

    for path in state():
        path.chmod(0o555)
    before = state()
    run_stages(make_project(tmp_path / "project", clips=manifest), "index", "preprocess")
    assert state() == before


def test_with_no_network_a_model_that_is_here_works_and_another_names_its_setting(fresh, tmp_path):
    folder = run_stages(copy_project(fresh, tmp_path / "project"), "index", "preprocess")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        run("outburst", "stage", "extract", "clips", cwd=folder, **nowhere)
        change(folder, {"bursts.features.speech.model": "nobody/nothing"})
        output = run("outburst", "stage", "index", cwd=folder, status=1, **nowhere)
    assert "cannot be downloaded" in output and "bursts.features.speech.model" in output
