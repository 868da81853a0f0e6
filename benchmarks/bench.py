"""What every benchmark is given, and what it gives back."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from outburst.audio import RATE
from outburst.audio.decode import Part, read_parts
from outburst.base.parallel import map_ahead
from outburst.corpora.read import read_corpus
from outburst.corpora.source import Source
from outburst.corpora.splits.rule import SplitRule

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    """Seconds, as is `theirs`."""
    against: str = ""
    theirs: float | None = None
    note: str = ""

    def __str__(self):
        versus = f"{self.theirs:.3g} s | {self.theirs / self.ours:.2f}x" if self.theirs else " | "
        return f"| {self.work} | {self.ours:.3g} s | {self.against} | {versus} | {self.note} |"


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def command(*words, cwd=None, bin=BIN):
    """A command's seconds, the peak memory in MB of its largest process, and its output."""
    env = {**os.environ, "PATH": f"{bin}{os.pathsep}{os.environ['PATH']}"}
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # Through a small process, since a child's peak memory starts at its parent's.
    measure = (
        "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
    )
    done = subprocess.run([sys.executable, "-c", measure, *words], cwd=cwd, env=env, **pipes)
    if done.returncode:
        sys.exit(done.stdout)
    return time.perf_counter() - start, int(done.stdout.split()[-1]) / 1024, done.stdout


def read(path):
    return dict(read_parts(Path(path), [Part()]))[0]


@dataclass(frozen=True)
class Bench:
    emogator: Path
    speech: Path
    speakers: int
    sample: int
    work: Path

    @cached_property
    def clips(self):
        """EmoGator as 16 kHz WAV, which every peer reads, with every fifth speaker as test."""
        source = Source(path=str(self.emogator))
        corpus = read_corpus("clips", source, SplitRule(), root=Path(), memo=self.work / "memo")
        speakers = sorted(set(corpus.items.speaker))[: self.speakers]
        items = corpus.items.assign(emotion=corpus.labels.emotion)
        items = items[items.speaker.isin(speakers)]
        (self.work / "wav").mkdir(exist_ok=True)
        files = [self.work / "wav" / f"{Path(path).stem}.wav" for path in items.path]
        sounds = map_ahead(read, (self.emogator / path for path in items.path))
        for file, sound in zip(files, sounds, strict=True):
            soundfile.write(file, sound.clip(-1, 1), RATE)
        split = np.where(items.speaker.isin(speakers[2::5]), "test", "train")
        table = {"file": files, "speaker": items.speaker, "emotion": items.emotion, "split": split}
        return pd.DataFrame(table).reset_index(drop=True)

    def manifest(self, table, name):
        table.to_csv(path := self.work / f"{name}.csv", index=False)
        return path

    def project(self, name, table):
        """A new project on `table`, and the seconds that `init` took."""
        shutil.rmtree(folder := self.work / name, ignore_errors=True)
        return folder, command("outburst", "init", folder, "--clips", self.manifest(table, name))[0]

    @cached_property
    def trained(self):
        """A project that has run on `clips`, and the seconds of `init` and of `dvc repro`."""
        folder, init = self.project("trained", self.clips)
        repro = command("dvc", "repro", cwd=folder)[0]
        command("git", "commit", "-am", "Run", cwd=folder)
        return folder, init, repro

    def long_sound(self, seconds):
        """Clips one after another, each with a pause after it."""
        sounds = [np.pad(read(file), (0, RATE // 2)) for file in self.clips.file[: int(seconds)]]
        return np.resize(np.concatenate(sounds), seconds * RATE)

    def plain_loop(self, work, items):
        """The seconds of a loop over `items`, scaled up from `sample` of them, and its results."""
        some = items[:: -(-len(items) // self.sample)]
        work(some[0])
        seconds, results = timed(lambda: [work(item) for item in some])
        return seconds * len(items) / len(some), results
