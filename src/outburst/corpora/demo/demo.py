"""The demo corpora: generated sounds with generated labels, as ordinary manifests and WAV."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from outburst.audio import FRAME_RATE, RATE
from outburst.base.tasks import Task
from outburst.corpora.demo.voice import Voice, write_wav

TARGETS = {"clips": ("arousal", "valence", "kind"), "bursts": ("arousal", "valence")}
KINDS = ("laugh", "sigh", "gasp", "groan")
_README = """# Synthetic demo corpus

Outburst generated these sounds and their labels. No person spoke, and nobody rated.
Scores on them show that the pipeline runs, and say nothing about real voices.
"""


def write_demo(task: Task, folder: Path) -> None:
    """Write the demo corpus, unless it is there. `folder` appears whole or not at all."""
    if folder.is_dir():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        manifest = (write_clips if task == "clips" else write_bursts)(Path(scratch, task))
        try:
            manifest.parent.rename(folder)
        except OSError:
            if not folder.is_dir():  # else another run wrote the same files first
                raise


def write_clips(folder: Path, *, speakers: int = 10, clips_each: int = 20, seed: int = 0) -> Path:
    """Write a clips corpus, and return its manifest."""
    random = np.random.default_rng(seed)
    rows = []
    for speaker in range(1, speakers + 1):
        voice = Voice.draw(random)
        for clip in range(clips_each):
            kind, truth = KINDS[clip % len(KINDS)], random.uniform(-0.9, 0.9, 2)
            file = f"audio/s{speaker:02}_{clip + 1:02}.wav"
            sound = vocalise(voice, kind, truth[0], truth[1], random.uniform(0.4, 1.5), random)
            write_wav(folder / file, sound)
            heard = random.choice(KINDS) if random.random() < 0.05 else kind
            rated = (truth + random.normal(0, 0.1, 2)).clip(-1, 1).round(3)
            rows.append((file, f"s{speaker:02}", *rated, heard))
    return _finish(folder / "clips.csv", rows, ["file", "speaker", *TARGETS["clips"]])


def write_bursts(
    folder: Path, *, recordings: int = 10, seconds: float = 60, raters: int = 3, seed: int = 0
) -> Path:
    """Write a bursts corpus, and return its manifest."""
    random = np.random.default_rng(seed)
    (folder / "ratings").mkdir(parents=True, exist_ok=True)
    rows = []
    for name in (f"s{speaker:02}" for speaker in range(1, recordings + 1)):
        samples, truth = monologue(Voice.draw(random), seconds, random)
        write_wav(folder / f"audio/{name}.wav", samples)
        for rater in range(1, raters + 1):
            rate(truth, random).to_csv(folder / f"ratings/{name}_r{rater}.csv", index=False)
        rows.append((f"audio/{name}.wav", name, f"ratings/{name}_*.csv"))
    return _finish(folder / "bursts.csv", rows, ["file", "speaker", "ratings"])


def vocalise(
    voice: Voice,
    kind: str,
    arousal: float,
    valence: float,
    seconds: float,
    random: np.random.Generator,
) -> np.ndarray:
    """One short sound, at a gain that tells nothing."""
    along = np.linspace(0, 1, round(seconds * RATE))
    envelope, glide, breath = {
        "laugh": (np.sin(np.pi * 6 * seconds * along) ** 4, 0.1 - 0.2 * along, 0.15),
        "sigh": ((1 - along) ** 1.5, 0.25 - 0.5 * along, 0.6),
        "gasp": (along**2, 0.5 * along - 0.25, 0.9),
        "groan": (np.ones_like(along), 0.04 * np.sin(2 * np.pi * 7 * seconds * along), 0.03),
    }[kind]
    levels = (np.full_like(along, level) for level in (arousal, valence))
    samples = voice.sound(*levels, glide=glide, breath=breath, random=random)
    samples *= envelope * np.minimum(1, 30 * np.minimum(along, 1 - along))
    return samples / np.abs(samples).max() * random.uniform(0.1, 0.9)


def monologue(
    voice: Voice, seconds: float, random: np.random.Generator
) -> tuple[np.ndarray, pd.DataFrame]:
    """A stream of syllables, and the `time`, `arousal` and `valence` that it follows."""
    time = np.arange(round(seconds * FRAME_RATE) + 1) / FRAME_RATE
    truth = pd.DataFrame(
        {"time": time, **{name: _contour(time, random) for name in TARGETS["bursts"]}}
    )
    at = np.arange(round(seconds * RATE)) / RATE
    arousal, valence = (np.interp(at, time, truth[name]) for name in TARGETS["bursts"])
    syllables = np.cumsum(4.5 + arousal) / RATE
    glide = 0.04 * np.sin(2 * np.pi * 0.37 * syllables)
    samples = voice.sound(arousal, valence, glide=glide, breath=0.1, random=random)
    samples *= (0.15 + np.sin(np.pi * syllables) ** 2) * 10 ** (0.4 * arousal)
    return 0.8 * samples / np.abs(samples).max(), truth


def rate(truth: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """A simulated rater's trace: a little late, on a scale of their own, and drifting."""
    trace = truth.copy()
    for name in TARGETS["bursts"]:
        late = np.interp(truth.time - random.uniform(0, 0.2), truth.time, truth[name])
        drift = gaussian_filter1d(random.normal(0, 0.4, len(late)), FRAME_RATE)
        trace[name] = random.uniform(0.75, 1) * late + drift
    return trace.round(4)


def _contour(time: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Holds, then moves fast about every 6.7 s, so 30% of the time is within 1 s of a move."""
    knots, levels = [0.0], [random.uniform(-0.8, 0.8)]
    while knots[-1] < time[-1]:
        hold = knots[-1] + random.uniform(3.5, 8.7)
        knots += [hold, hold + 0.6]
        levels += [levels[-1], levels[-1] - np.sign(levels[-1]) * random.uniform(0.6, 0.95)]
    return np.interp(time, knots, levels)


def _finish(manifest: Path, rows: list, columns: list[str]) -> Path:
    manifest.with_name("README.md").write_text(_README, "utf-8")
    pd.DataFrame(rows, columns=columns).to_csv(manifest, index=False)
    return manifest
