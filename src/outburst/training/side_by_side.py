"""Independent fits on a core each. A small network cannot keep several cores busy by itself."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from threadpoolctl import threadpool_limits
from torch.utils.data import DataLoader

from outburst.base.errors import OutburstError
from outburst.base.parallel import CORES

MOST_PROCESSES = 6


def side_by_side[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job]
) -> Iterator[Result]:
    processes = min(len(jobs), CORES, MOST_PROCESSES)
    if processes < 2 or sys.platform != "linux":  # elsewhere a process cannot safely fork
        yield from map(work, jobs)
        return

    def packed(job: Job) -> bytes:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # else the optimiser opens the GPU in each worker
        # As bytes, since tensors would go through /dev/shm, which is tiny in many containers.
        try:
            with threadpool_limits(1, "blas"):
                return pickle.dumps(work(job))
        except OutburstError as error:
            return pickle.dumps(error)

    # A DataLoader's workers share our memory, use one thread each and die when we are killed.
    items: Any = jobs
    options = {"num_workers": processes, "multiprocessing_context": "fork"}
    for content in DataLoader(items, batch_size=None, collate_fn=packed, **options):  # type: ignore[arg-type]
        if isinstance(result := pickle.loads(content), OutburstError):
            raise result
        yield result
