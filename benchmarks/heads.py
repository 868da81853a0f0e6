"""An epoch of each head against the same head written plainly. Labels are random."""

import os
from itertools import pairwise
from types import SimpleNamespace

import h5py
import numpy as np
import torch
from plain_heads import windowed_logits
from torch import nn
from torch.nn import functional
from torch.nn.utils import rnn

from benchmarks.bench import Row, timed
from outburst.features.egemaps import Egemaps
from outburst.features.frames import stream_frames
from outburst.project.dataset import ClipFeatures
from outburst.tasks.bursts.fitting import CROP
from outburst.tasks.bursts.model import BurstsModel
from outburst.tasks.bursts.settings import BurstsHead
from outburst.tasks.clips.model import ClipsModel
from outburst.tasks.clips.settings import ClipsHead
from outburst.tasks.clips.sra_ta import SelfRelationAttention
from outburst.training.fit import fit
from outburst.training.losses import ccc_loss
from outburst.training.settings import Train


def our_epoch(model, losses):
    def epoch():
        fit(model, Train(epochs=1), losses=losses, validate=lambda: (0.0, 0.0))

    return min(timed(epoch)[0] for _ in range(2))


def plain_epoch(model, losses):
    optimiser = torch.optim.AdamW(model.parameters())

    def epoch():
        for loss in losses():
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    return min(timed(epoch)[0] for _ in range(2))


def kfdcnn_epoch(bench):
    smile = Egemaps()
    frames = np.concatenate(
        [*stream_frames([bench.long_sound(600)], smile, smile.load_frames("cpu"))]
    )
    frames = torch.tensor((frames - frames.mean(axis=0)) / (frames.std(axis=0) + 1e-6))[:, 0]
    model = BurstsModel({"egemaps": 88}, 1, BurstsHead())
    network, reach, spacing = model.networks[0], model.shape.reach, model.shape.spacing
    # The same frames in the same batches: crops of every fifth frame, at each of the five phases.
    length = CROP + 2 * reach * spacing
    starts = torch.arange(0, len(frames) - length - spacing, CROP)[:, None] + torch.arange(spacing)
    batches = starts.flatten().split(BurstsHead().batch)
    labels = torch.randint(2, (len(frames),))

    def taps(batch):
        return frames[batch[:, None] + torch.arange(0, length, spacing)].mT

    def dense(batch):
        return network(taps(batch)).mT.flatten(0, 1)

    def windowed(batch):
        windows = taps(batch).unfold(2, 2 * reach + 1, 1).transpose(1, 2).flatten(0, 1)
        return windowed_logits(network, windows)

    def losses(logits_of):
        return (functional.cross_entropy(x, labels[: len(x)]) for x in map(logits_of, batches))

    theirs = plain_epoch(network.train(), lambda: losses(windowed))
    ours = our_epoch(network, lambda: losses(dense))
    gap = float((dense(batches[0]) - windowed(batches[0])).abs().max().detach())
    yield Row("KFDCNN epoch, 10 min", ours, "windowed", theirs, f"logits differ by {gap:.0e}")


class PlainSraTa(nn.Module):
    def __init__(self, size, head):
        super().__init__()
        self.project = nn.Sequential(
            nn.Dropout(head.dropout), nn.Linear(size, head.width), nn.GELU()
        )
        self.attention = SelfRelationAttention(head.width)
        self.gru = nn.GRU(head.width, head.width // 2, bidirectional=True)
        self.towers = nn.ModuleList(
            self._tower([3 * head.width, *head.towers, 1]) for _ in range(10)
        )

    @staticmethod
    def _tower(sizes):
        blocks = pairwise(sizes)
        layers = [(nn.BatchNorm1d(a), nn.LeakyReLU(), nn.Linear(a, b)) for a, b in blocks]
        return nn.Sequential(*(layer for block in layers for layer in block))

    def forward(self, clips):
        lengths = torch.tensor([len(clip) for clip in clips])
        frames = self.project(rnn.pad_sequence(clips, batch_first=True))
        packed = rnn.pack_padded_sequence(frames, lengths, batch_first=True, enforce_sorted=False)
        states = rnn.pad_packed_sequence(self.gru(packed)[0])[0].sum(dim=0) / lengths[:, None]
        mask = torch.arange(frames.shape[1]) < lengths[:, None]
        joined = torch.cat([self.attention(frames, mask), states], dim=1)
        return torch.cat([tower(joined) for tower in self.towers], dim=1)


def sra_ta_epoch(bench):
    windows = ClipFeatures(bench.trained[0])._windows
    arrays, head, cpu = windows.features["speech"], ClipsHead(), torch.device("cpu")
    rows, truth = np.arange(len(windows.keys)), torch.randn(len(windows.keys), 10)
    random = np.random.default_rng(0)
    loaded = {key: arrays.read(key) for key in windows.keys}
    with h5py.File(bench.work / "plain.h5", "w") as file:
        file.update({key: clip.reshape(len(clip), -1) for key, clip in loaded.items()})
        plain = PlainSraTa(windows.inputs["speech"].size, head)

        def plain_losses():
            for batch in np.array_split(random.permutation(rows), len(rows) // head.batch):
                clips = [torch.tensor(file[windows.keys[row]][:]).float() for row in batch]
                yield ccc_loss(plain(clips), truth[batch]).mean()

        theirs = plain_epoch(plain, plain_losses)
    model = ClipsModel(windows.inputs, [1] * 10, head, {})

    def losses(cold=False):
        for shard in arrays.folder.iterdir() if cold else ():
            with shard.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        for batch in windows.shuffled(rows, head.batch, random):
            yield ccc_loss(model.by_network(windows.batch(batch, cpu)), truth[batch]).mean()

    sizes = [sum(p.numel() for p in each.parameters()) for each in (model.network, plain)]
    check = "{:,} and {:,} weights".format(*sizes)
    name = f"SRA-TA epoch, {len(rows)} clips, 10 targets"
    yield Row(name, our_epoch(model, losses), "ten modules, h5py", theirs, check)
    cold = our_epoch(model, lambda: losses(cold=True))
    windows.features["speech"] = SimpleNamespace(read=loaded.get)
    yield Row(
        "the same, dropped from the page cache", cold, "from memory", our_epoch(model, losses)
    )
