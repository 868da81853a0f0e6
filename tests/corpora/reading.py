"""Short ways to make a corpus, to read it, and to get the report of its faults."""

import numpy as np
import pandas as pd
import pytest
from layouts import write_audio

from outburst.audio import RATE
from outburst.base.errors import OutburstError
from outburst.corpora.read import guess_task, read_corpus
from outburst.corpora.source import Sources
from outburst.corpora.splits.rule import SplitRule


def read(path, *, task=None, memo=None, **settings):
    """`path` may be a list. The settings are those of a corpus and of the split."""
    split = {name: settings.pop(name) for name in SplitRule.model_fields if name in settings}
    paths = path if isinstance(path, list) else [path]
    source, root = Sources(path=[*map(str, paths)], **settings), paths[0].parent
    rule = SplitRule(**{"no_speakers": True} | split)
    return read_corpus(task or guess_task(source, root), source, rule, root=root, memo=memo)


def refusal(path, **options):
    with pytest.raises(OutburstError) as caught:
        read(path, **options)
    return str(caught.value)


def noise(seed, seconds=0.1, rate=RATE):
    return np.random.default_rng(seed).normal(0, 0.1, round(seconds * rate))


def save(table, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False)
    return path


def notes(corpus):
    return "\n".join(corpus.summary.notes)


def assert_same(one, other):
    """Equal to the last bit, but for how the manifest spells `file`."""
    for name in ("items", "labels", "splits", "ratings"):
        tables = (
            getattr(each, name).drop(columns="file", errors="ignore") for each in (one, other)
        )
        pd.testing.assert_frame_equal(*tables, check_exact=True)
    assert one.summary == other.summary


class Clips:
    """Twelve clips by six speakers, under a manifest that a test changes."""

    def __init__(self, folder):
        self.folder = folder
        self.table = pd.DataFrame(
            [(f"audio/{n:02}.wav", f"s{n // 2}", f"{n / 10}") for n in range(12)],
            columns=["file", "speaker", "joy"],
        )
        for number, file in enumerate(self.table.file):
            write_audio(folder / file, noise(number))

    def audio(self, row):
        return self.folder / self.table.file[row]

    def manifest(self, **columns):
        return save(self.table.assign(**columns), self.folder / "clips.csv")


class Recordings:
    """Three recordings of 10 s whose arousal is the time, under a manifest."""

    def __init__(self, folder):
        self.folder = folder
        self.table = pd.DataFrame(
            [(f"{name}.wav", f"{name}_*.csv") for name in "abc"], columns=["file", "ratings"]
        )
        for number, name in enumerate("abc"):
            write_audio(folder / f"{name}.wav", noise(number, 10))
            self.rate(f"{name}_1.csv", np.arange(101) / 10)

    def rate(self, file, time, **columns):
        save(pd.DataFrame({"time": time, "arousal": time, **columns}), self.folder / file)

    def manifest(self, **columns):
        return save(self.table.assign(**columns), self.folder / "bursts.csv")
