"""The model card's figures: `python -m tools.score_shipped CORPORA TAVA_MANIFEST RATED_TALK`."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import binary_dilation
from sklearn.metrics import f1_score

import outburst
from outburst.audio import FRAME_RATE, RATE, degrade
from outburst.audio.detector import KINDS, STEP
from outburst.corpora.demo.voice import write_wav
from outburst.corpora.read import read_corpus
from outburst.corpora.source import Source
from outburst.listening.sounds import Sound
from outburst.listening.voices import Recording
from outburst.scores.delta_rule import BurstRule
from outburst.tasks.bursts.labels import combine_raters, cut_at
from tools import sources
from tools.mixtures import sounding

EVENTS, CONVERSATIONS = 40, 5
QUIETER = 10 ** (-8 / 20)


def conversation(
    voices: Sequence[Sequence[Path]], bursts: Sequence[Path], others: Sequence[Path], seed: int
) -> tuple[np.ndarray, list[tuple[str, np.ndarray]]]:
    """Two speakers in turn, with vocal bursts and other sounds; and the steps of each event."""
    random, pieces, events, at = np.random.default_rng(seed), [], [], 0
    pair = random.choice(len(voices), 2, replace=False)
    for _ in range(EVENTS):
        who, draw = int(random.integers(2)), random.random()
        name, files = ("louder speech", "quieter speech")[who], voices[pair[who]]
        if draw > 0.6:
            name, files = ("vocal bursts", bursts) if draw > 0.75 else ("other sounds", others)
        sound, loud = sounding(sources.read(files[random.integers(len(files))]))
        pause = int(random.uniform(5, 90))
        pieces += [np.zeros(pause * STEP), sound * QUIETER**who]
        events.append((name, at + pause + np.flatnonzero(loud)))
        at += pause + len(loud)
    return np.concatenate(pieces), events


def detection(
    voices: Sequence[Sequence[Path]], bursts: list[Path], others: list[Path]
) -> Iterator[dict]:
    for below, changing, seed in product((40, 25, 15), (False, True), range(CONVERSATIONS)):
        samples, events = conversation(voices, bursts, others, seed + 100 * below + 10 * changing)
        random = np.random.default_rng(seed)
        noise = degrade.coloured_noise(len(samples), random.uniform(0, 2), random)
        if changing:
            parts = np.array_split(samples, 8)
            made = (degrade.made_noise(len(part), random) for part in parts)
            noise = np.hstack([each / each.std() * random.uniform(0.2, 1) for each in made])
        samples = degrade.with_noise(samples, noise, below, 1)
        with tempfile.TemporaryDirectory() as folder:
            write_wav(path := Path(folder, "a.wav"), samples / np.abs(samples).max())
            found = Recording.open(Sound("", path), path, None).found(3.5)
        kinds, busy = np.full(len(samples) // STEP, 2), np.zeros(len(samples) // STEP, bool)
        for start, end, kind in found[["start", "end", "kind"]].itertuples(index=False):
            kinds[round(start * RATE / STEP) : round(end * RATE / STEP)] = KINDS.index(kind)
        about = {"noise": f"{below} dB, {'changing' if changing else 'steady'}"}
        for name, steps in events:
            busy[steps[0] : steps[-1] + 1] = True
            if "speech" in name:
                yield about | {"what": name, "hits": (kinds[steps] == 0).sum(), "of": len(steps)}
            else:
                right = (kinds[steps] == 1).mean() > 0.5
                hit = right if name == "vocal bursts" else (kinds[steps] < 2).any()
                yield about | {"what": name, "hits": int(hit), "of": 1}
        pauses = ~binary_dilation(busy, np.ones(11))
        yield about | {"what": "pauses", "hits": (kinds[pauses] < 2).sum(), "of": pauses.sum()}


def shares(rows: Iterator[dict]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    sums = pd.concat([table, table.assign(noise="all")]).groupby(["noise", "what"]).sum()
    return (sums.hits / sums.of).unstack().round(3)


def burst_scores(folder: Path) -> dict[str, float]:
    """UAF1 against the delta rule on a corpus's own traces."""
    corpus, rule = (
        read_corpus("bursts", Source(path=str(folder)), None, root=Path(), memo=None),
        BurstRule(),
    )
    found, scores = outburst.timeline([folder / path for path in corpus.items.path]), {}
    for name, traces in combine_raters(corpus, rule, "mean").items():
        threshold, guesses = cut_at(name, traces, 0, rule.coverage).threshold, []
        for path, trace in zip(corpus.items.path, traces, strict=True):
            guesses.append(np.zeros(len(trace.slope), int))
            own = found[(found.file == str(folder / path)) & (found.tier == name)]
            for first, last in (own[["start", "end"]].to_numpy() * FRAME_RATE).round().astype(int):
                guesses[-1][first : last + 1] = 1
        truth = np.hstack([trace.bursts(threshold) for trace in traces])
        rated = ~np.isnan(truth)
        scores[name] = round(f1_score(truth[rated], np.hstack(guesses)[rated], average="macro"), 3)
    return scores


def main(corpora: Path, tava: Path, rated_talk: Path) -> None:
    clips = pd.read_csv(tava)
    voices = [[tava.parent / file for file in own] for _, own in clips.file.groupby(clips.speaker)]
    tested = sources.emogator(corpora, tested=True), sources.everyday_sounds(corpora, tested=True)
    print(shares(detection(voices, *tested)).to_string())
    found = outburst.load("speech").predict(tava)
    print(
        {name: round(clips[name].corr(found[f"{name}_pred"]), 3) for name in ("arousal", "valence")}
    )
    print(outburst.predict(tava).kind.value_counts().to_dict())
    print(burst_scores(rated_talk))


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
