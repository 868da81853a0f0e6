"""Where extraction runs: in this process, or on Dask workers. It is no part of any cache key."""

import logging
import math
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from outburst.base import interrupts
from outburst.base.errors import OutburstError
from outburst.base.parallel import CORES
from outburst.base.progress import say
from outburst.base.settings import Settings
from outburst.features.hardware import DEVICES, Precision

LOOPBACK = "127.0.0.1"
DESERTED_SECONDS = 300
"""How long a cluster that has had workers may have none, and none on the way."""


class Compute(Settings):
    device: str = Field("auto", pattern=DEVICES)
    precision: Precision = "auto"
    store: str | None = None
    cluster: str = "none"
    slurm: dict[str, Any] = Field(default_factory=dict)
    """Arguments of `dask_jobqueue.SLURMCluster`."""

    @field_validator("cluster")
    @classmethod
    def _is_known(cls, cluster: str) -> str:
        if not re.fullmatch(r"none|gpus|slurm|[1-9]\d{0,2}|(tcp|tls)://.+", cluster):
            raise ValueError(
                "it must be none, gpus, slurm, a number of processes, or an address (tcp://...)"
            )
        return cluster


class Workers(ExitStack):
    """A cluster starts only once there is something to compute, and stops on exit."""

    def __init__(self, settings: Compute, keys: Path) -> None:
        """`keys` is a folder for Slurm's TLS keys, which the nodes can read and git ignores."""
        super().__init__()
        self.settings, self.keys = settings, keys
        self._asked, self._queued = -math.inf, False

    def map[Job, Result](
        self, work: Callable[[Job, str], Result], jobs: Iterable[Job]
    ) -> Iterator[Result]:
        """`work(job, device)` for each job, in any order."""
        if self.settings.cluster == "none":
            yield from (work(job, self.settings.device) for job in jobs)
            return
        client = self._client
        running: list[Any] = []
        for job in jobs:
            # Only this process writes shards, so a worker that dies costs just the job it had.
            running.append(client.submit(_Errand(work, job, self.settings.device), pure=False))
            while len(running) > 2 * max(1, len(client.nthreads())):
                yield self._next_result(running)
        while running:
            yield self._next_result(running)

    def _next_result(self, running: list[Any]) -> Any:
        from distributed import wait

        deserted = time.monotonic()
        while not (done := [future for future in running if future.done()]):
            with suppress(TimeoutError):
                wait(running, timeout=1, return_when="FIRST_COMPLETED")
            if self._client.nthreads() or self._jobs_are_queued():
                deserted = time.monotonic()
            elif time.monotonic() > deserted + DESERTED_SECONDS:
                raise OutburstError(
                    "The cluster has no workers left. If Slurm ended them, raise "
                    "compute.slurm.walltime. Run again: finished work is kept."
                )
        running.remove(done[0])
        return done[0].result()

    def _jobs_are_queued(self) -> bool:
        """Slurm may take hours to start a job. It is asked twice a minute."""
        if self.settings.cluster != "slurm":
            return False
        if time.monotonic() > self._asked + 30:
            jobs = [str(job.job_id) for job in self._client.cluster.workers.values() if job.job_id]
            command = ["squeue", "--noheader", f"--jobs={','.join(jobs)}"]
            self._queued = bool(jobs and subprocess.run(command, capture_output=True).stdout)
            self._asked = time.monotonic()
        return self._queued

    @cached_property
    def _client(self) -> Any:
        try:
            # dask-jobqueue makes Ctrl-C exit with status 0, which DVC takes for a finished stage.
            with interrupts.kept():
                import dask
                import dask_jobqueue
                import distributed
        except ImportError:
            raise OutburstError("compute.cluster needs Dask. Install outburst[cluster].") from None
        self.enter_context(interrupts.tidying_up())
        # A job is megabytes of audio by design.
        self.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
        )
        cluster: Any = self.settings.cluster
        if cluster == "slurm":
            options = slurm_options(self.settings, self.keys)
            cluster = self.enter_context(dask_jobqueue.SLURMCluster(**options))
        elif "://" not in cluster:
            cluster = self.enter_context(distributed.SpecCluster(**_local_spec(cluster)))
        try:
            client = self.enter_context(distributed.Client(cluster))
        except OSError as error:
            raise OutburstError(f"compute.cluster: {error}. Check the scheduler.") from None
        say(f"Extracting through the scheduler at {client.scheduler.address}")
        return client


class _Errand:
    # Dask searches plain arguments for the names of other tasks. Inside an object they are safe.
    def __init__(self, work: Callable[..., Any], *arguments: object) -> None:
        self.work, self.arguments = work, arguments

    def __call__(self) -> Any:
        return self.work(*self.arguments)


def slurm_options(settings: Compute, keys: Path) -> dict[str, Any]:
    """One encoder a job, throwaway TLS keys since the nodes must reach us, and no dashboard."""
    given = settings.slurm
    if missing := [name for name in ("n_workers", "cores", "memory") if name not in given]:
        raise OutburstError(
            f"compute.cluster is slurm, so compute.slurm needs {', '.join(missing)}."
        )
    threads = [f"export {name}={count}" for name, count in _threads(given["cores"]).items()]
    return {
        "security": True,
        "walltime": "24:00:00",  # dask-jobqueue's own is 30 minutes; jobs end when the work does
        "shared_temp_directory": str(keys),
        **given,
        "cores": 1,
        "job_cpu": given["cores"],
        "job_script_prologue": [*threads, *given.get("job_script_prologue", [])],
        "scheduler_options": _NO_DASHBOARD | given.get("scheduler_options", {}),
    }


_NO_DASHBOARD = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}


def _threads(count: int) -> dict[str, str]:
    return dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(count))


def _local_spec(cluster: str) -> dict[str, Any]:
    from distributed import Nanny, Scheduler

    places: list[dict[str, str]]
    if cluster == "gpus":
        import torch

        count = torch.cuda.device_count()
        if not count:
            raise OutburstError(
                "compute.cluster is gpus, but there is no GPU here. Set it to none."
            )
        names = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(count))))
        places = [{"CUDA_VISIBLE_DEVICES": name} for name in names.split(",")[:count]]
    else:
        places = [{}] * int(cluster)
    threads = _threads(max(1, CORES // len(places)))
    worker = {"host": LOOPBACK, "nthreads": 1, "memory_limit": 0, **_NO_DASHBOARD}
    return {
        "silence_logs": logging.ERROR,
        "scheduler": {"cls": Scheduler, "options": {"host": LOOPBACK, "port": 0, **_NO_DASHBOARD}},
        "workers": {
            number: {"cls": Nanny, "options": {**worker, "env": threads | place}}
            for number, place in enumerate(places)
        },
    }
