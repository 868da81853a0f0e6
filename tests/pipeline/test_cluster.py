import os
import signal
import subprocess
import sys
import threading
import time

import layouts
import numpy as np
import psutil
import pytest
from dask_jobqueue import SLURMCluster
from distributed import Client
from projects import BIN, change, copy_project, environment, make_project, run, run_stages

from outburst.base.errors import OutburstError
from outburst.extraction.workers import Compute, Workers, slurm_options
from outburst.store import cache
from outburst.store.shard import open_shard


def features(project):
    shards = map(open_shard, project.glob("data/*/features/*/*.h5"))
    return {key: shard.read(key) for shard in shards for key in shard.rows}


@pytest.fixture
def scheduler(tmp_path):
    """A real scheduler and two worker processes on the loopback address."""
    file = tmp_path / "scheduler.json"
    common = ["--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    env = environment(OMP_NUM_THREADS="1")
    processes = [subprocess.Popen([BIN / "dask", *c, *common], env=env) for c in commands]
    try:
        with Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_workers_give_the_same_features_when_one_is_killed(tmp_path, scheduler, monkeypatch):
    client, victim = scheduler
    monkeypatch.setattr(cache, "SHARD_SECONDS", 2)
    clips, bursts = (
        layouts.write_class_folders(tmp_path / "c"),
        layouts.write_traces(tmp_path / "b"),
    )
    alone = make_project(tmp_path / "alone", clips=clips, bursts=bursts)
    spread = copy_project(run_stages(alone, "index", "preprocess"), tmp_path / "spread")
    change(spread, {"compute.cluster": client.scheduler.address})

    def kill_midway():
        while not (len(list(spread.glob(".outburst/store/*.h5"))) > before + 2):
            time.sleep(0.01)
        os.kill(victim.pid, signal.SIGKILL)

    before = len(list(spread.glob(".outburst/store/*.h5")))
    threading.Thread(target=kill_midway, daemon=True).start()
    found, expected = (features(run_stages(project, "extract")) for project in (spread, alone))
    assert victim.poll() == -signal.SIGKILL
    assert found.keys() == expected.keys() and len(found) == 54
    for key, values in expected.items():
        np.testing.assert_allclose(found[key], values, rtol=2e-3, atol=2e-3)
    recipes = [{path.name[:16] for path in p.glob("data/**/*.h5")} for p in (spread, alone)]
    assert recipes[0] == recipes[1]


def test_local_workers_listen_on_the_loopback_address_alone(tmp_path):
    with Workers(Compute(cluster="2", device="cpu"), tmp_path) as workers:
        assert sorted(workers.map(str.__add__, "abc")) == ["acpu", "bcpu", "ccpu"]
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [socket for process in processes for socket in process.net_connections()]
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_ctrl_c_on_a_cluster_is_no_success(tmp_path):
    script = """
import signal
from outburst.extraction.workers import Compute, Workers
from outburst.base.interrupts import stopping_at_once
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with stopping_at_once(), Workers(Compute(cluster="1"), ".") as workers:
        list(workers.map(str.__add__, "a"))
        signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    exit(130)
"""
    run(sys.executable, "-c", script, cwd=tmp_path, status=130)


def test_a_slurm_job_runs_one_encoder_on_all_its_cores_over_tls(tmp_path):
    given = {
        "n_workers": 0,
        "cores": 8,
        "memory": "16GB",
        "scheduler_options": {"host": "127.0.0.1"},
    }
    options = slurm_options(Compute(slurm=given), tmp_path)
    with SLURMCluster(**options) as cluster:
        script = cluster.job_script()
    assert f"--tls-key {tmp_path}/" in script
    for words in (
        "--cpus-per-task=8",
        "-t 24:00:00",
        "--nthreads 1",
        "OMP_NUM_THREADS=8",
        "tls://127.0.0.1",
    ):
        assert words in script


def test_a_cluster_whose_workers_have_all_ended_stops_the_wait(tmp_path, scheduler, monkeypatch):
    monkeypatch.setattr("outburst.extraction.workers.DESERTED_SECONDS", 1)
    client, _ = scheduler
    for worker in client.run(os.getpid).values():
        os.kill(worker, signal.SIGKILL)
    settings = Compute(cluster=client.scheduler.address)
    with Workers(settings, tmp_path) as workers, pytest.raises(OutburstError, match="walltime"):
        list(workers.map(str.__add__, "a"))
