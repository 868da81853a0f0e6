"""What every benchmark is given, and what it gives back."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd
import soundfile
from projects import BIN, ROOT, change

from outburst.audio import RATE
from outburst.audio.decode import Part, read_parts
from outburst.base.parallel import map_ahead
from outburst.corpora.read import read_corpus
from outburst.corpora.source import Source
from outburst.corpora.splits.rule import SplitRule
from outburst.corpora.tables.paths import audio_files

RELEASE, RELEASE_COMMIT = "0.1.0", "148accb"
SHORT_SECONDS = 40
# Through a small process, since a child's peak memory starts at its parent's.
_MEASURE = (
    "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
)


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    """Seconds, as is `theirs`."""
    against: str = ""
    theirs: float | None = None
    note: str = ""

    def __str__(self):
        versus = f"{self.theirs:.3g} s | {self.theirs / self.ours:.2f}" if self.theirs else " | "
        return f"| {self.work} | {self.ours:.3g} s | {self.against} | {versus} | {self.note} |"


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak memory of its largest process."""


@dataclass(frozen=True)
class Side:
    """One Outburst: this checkout's, or the one in `source`, on the same libraries."""

    name: str
    source: Path | None = None

    def __call__(self, *words, cwd=None, bin=BIN):
        env = {**os.environ, "PATH": f"{bin}{os.pathsep}{os.environ['PATH']}"}
        env |= {"PYTHONPATH": str(self.source)} if self.source else {}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-c", _MEASURE, *words], cwd=cwd, env=env, **pipes)
        if done.returncode:
            sys.exit(done.stdout)
        return Run(time.perf_counter() - start, int(done.stdout.split()[-1]) / 1024)


ours = Side("ours")


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(seconds_of, sides):
    """Each side's seconds. They take turns, and short runs give the median of three."""
    rounds = [[seconds_of(side) for side in sides]]
    if max(rounds[0]) < SHORT_SECONDS:
        rounds += [[seconds_of(side) for side in sides] for _ in range(2)]
    return [median(own) for own in zip(*rounds, strict=True)]


def read(path):
    return dict(read_parts(Path(path), [Part()]))[0]


@dataclass(frozen=True)
class Bench:
    emogator: Path
    speech: Path
    speakers: int
    work: Path

    @cached_property
    def sides(self):
        archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(self.work / "release")
        ours("python", "-m", "compileall", "-q", self.work / "release/src", ROOT / "src")
        return ours, Side("release", self.work / "release/src")

    @cached_property
    def clips(self):
        """EmoGator as 16 kHz WAV, which every peer reads."""
        source = Source(path=str(self.emogator))
        corpus = read_corpus("clips", source, SplitRule(), root=Path(), memo=self.work / "memo")
        items = corpus.items.assign(emotion=corpus.labels.emotion)
        items = items[items.speaker.isin(sorted(set(items.speaker))[: self.speakers])]
        (self.work / "wav").mkdir(exist_ok=True)
        files = [self.work / "wav" / f"{Path(path).stem}.wav" for path in items.path]

        def convert(pair):
            if not pair[1].exists():
                soundfile.write(pair[1], read(self.emogator / pair[0]).clip(-1, 1), RATE)

        list(map_ahead(convert, zip(items.path, files, strict=True)))
        table = {"file": files, "speaker": items.speaker, "emotion": items.emotion}
        return pd.DataFrame(table).reset_index(drop=True)

    @property
    def split_clips(self):
        """With every fifth speaker as test."""
        tested = self.clips.speaker.isin(sorted(set(self.clips.speaker))[2::5])
        return self.clips.assign(split=np.where(tested, "test", "train"))

    @cached_property
    def utterances(self):
        return [self.speech / file for file in audio_files(self.speech, "")]

    def manifest(self, table, name):
        table.to_csv(path := self.work / f"{name}.csv", index=False)
        return path

    def project(self, name, table, side=ours):
        """A new project with no degraded copies, and the seconds that `init` took."""
        shutil.rmtree(folder := self.work / f"{name}-{side.name}", ignore_errors=True)
        init = side("outburst", "init", folder, "--clips", self.manifest(table, name))
        if side is ours:
            change(folder, {"clips.augment.degraded": 0})
        return folder, init.seconds

    def recording(self, path, seconds, first=0):
        """Two utterances and a vocal burst in turn, each with a pause after it."""
        count = len(self.utterances)
        files = [
            self.utterances[n % count] if n % 3 else self.clips.file[n % len(self.clips)]
            for n in range(first, first + seconds)
        ]
        sounds = [np.pad(sound, (0, RATE // 2)) for sound in map_ahead(read, files)]
        path.parent.mkdir(exist_ok=True)
        soundfile.write(path, np.resize(np.concatenate(sounds), seconds * RATE).clip(-1, 1), RATE)
        return path
