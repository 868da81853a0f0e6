"""The clips that the model got most wrong."""

from dataclasses import dataclass

import numpy as np

from outburst.audio import RATE
from outburst.audio.clips import FULL_SCALE, ClipAudio, window, window_spans
from outburst.evaluation.results import Results
from outburst.exports.sound import data_uri
from outburst.extraction.prepared import PreparedAudio
from outburst.tasks.clips.answers import WORST, best_guesses, misses_by_target

BARS = 90
MOST_TARGETS = 4
MOST_SECONDS = 30


@dataclass(frozen=True)
class Miss:
    file: str
    speaker: str
    labels: list[tuple[str, str, str]]
    """Target, truth and prediction."""
    waveform: list[float]
    """Of the first window, from 0 to 1, as is `attention`."""
    attention: list[float]
    audio: str


def worst_clips(
    results: Results, prepared: PreparedAudio, settings: ClipAudio, *, with_audio: bool
) -> list[Miss]:
    corpus, rows = results.corpus, results.rows(results.splits[0])
    errors = misses_by_target(corpus, rows["item"].to_numpy(), np.stack(rows.outputs))
    found, worst = [], np.argsort(-errors.sum(axis=1))[:WORST]
    for row, own in zip(rows.iloc[worst].itertuples(), errors[worst], strict=True):
        item = corpus.items.loc[row.item]
        truth = corpus.labels.loc[row.item].iloc[np.argsort(-own)].dropna()
        guesses = best_guesses(row.outputs[None], corpus.summary.targets)
        labels = [(name, _text(value), _text(guesses[name][0])) for name, value in truth.items()]
        [name] = corpus.names([row.item])
        clip = prepared.clip(item.recording)
        heard = np.abs(window(clip, *window_spans(clip, settings)[0], settings))
        waveform = [float(piece.max(initial=0)) for piece in np.array_split(heard, BARS)]
        attention = (row.attention / max(row.attention, default=1)).tolist()
        audio = data_uri(clip[: MOST_SECONDS * RATE] / FULL_SCALE) if with_audio else ""
        found.append(Miss(name, item.speaker, labels[:MOST_TARGETS], waveform, attention, audio))
    return found


def _text(value: object) -> str:
    return value if isinstance(value, str) else f"{value:.2f}"
