"""Our dropout and Adam against torch's own. Labels are random."""

from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import torch
from torch.nn import functional

from benchmarks.bench import Row, in_turn, ours, timed
from benchmarks.release import extracted
from outburst.project.dataset import ClipFeatures
from outburst.tasks.clips.model import ClipsModel
from outburst.tasks.clips.settings import ClipsHead
from outburst.training.fit import fit
from outburst.training.settings import Train


def torchs_dropout(self, values):
    return functional.dropout(values, self.dropped / 256, self.training)


def parts(bench):
    windows, head = ClipFeatures(extracted(bench, ours))._windows, ClipsHead(merge=4)
    rows, truth = np.arange(len(windows.keys)), torch.randint(30, (len(windows.keys),))
    windows = windows.for_network(head.merge)
    model, cpu = ClipsModel(windows.inputs, [30], head, {}), torch.device("cpu")

    def losses():
        for batch in windows.shuffled(rows, head.batch, np.random.default_rng(0)):
            logits = model.by_network(windows.batch(batch, cpu))
            yield functional.cross_entropy(logits, truth[batch])

    swaps = [nullcontext(), patch("outburst.heads.dropout.Dropout.forward", torchs_dropout)]

    def epoch(swap):
        with swap:
            train = Train(epochs=3)
            return timed(lambda: fit(model, train, losses=losses, validate=lambda: (0, 0))) / 3

    cores = torch.get_num_threads()
    torch.set_num_threads(1)  # as each fold has
    own, theirs = in_turn(epoch, swaps)
    torch.set_num_threads(cores)
    yield Row(f"An epoch of {len(rows):,} clips on one core", own, "`nn.Dropout`", theirs)

    def first_step(optimiser):
        start = "import torch; from outburst.training.adam import Adam; p = torch.ones(9); "
        return ours("python", "-c", f"{start}p.grad = p * 1; {optimiser}").seconds

    steps = ["Adam([p], 0).step(1)", "torch.optim.AdamW([p], fused=True).step()"]
    own, theirs = in_turn(first_step, steps)
    yield Row("A new process, up to the optimiser's first step", own, "`optim.AdamW`", theirs)
