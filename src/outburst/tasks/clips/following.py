"""A clips model along a recording, or along a live stream."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from outburst.audio import RATE
from outburst.audio.decode import read_parts
from outburst.audio.detector import SPEECH, VOCAL_BURST
from outburst.base.parallel import map_ahead
from outburst.base.progress import progress
from outburst.corpora.checks.survey import parts_of
from outburst.listening.segmenter import Segmenter, Steps, Stretch
from outburst.listening.voices import Recording
from outburst.models.predictor import Followed
from outburst.tasks.clips import curves
from outburst.tasks.clips.answers import in_words

if TYPE_CHECKING:
    from outburst.tasks.clips.predictor import Clip, ClipsPredictor


def follow(model: ClipsPredictor, recording: Recording) -> Followed:
    found = _scored(model, recording, recording.found(model.spec.audio.seconds))
    if recording.given is None:
        rows = [found.assign(tier=_tiers(found.voice, "sounds"))]
    else:
        # A laugh within a turn would be lost in the score of the whole turn.
        given = _scored(model, recording, recording.given.assign(kind=""))
        within = found[(found.kind == VOCAL_BURST) & _within_speech(found, given)]
        rows = [given, within.assign(tier=_tiers(within.voice, "vocal bursts"))]
    points, summary = [], {}
    for voice in recording.voices:
        own = found[found.voice == voice].sort_values("start")
        bursts = _bursts(model, own)
        rows.append(bursts.assign(end=bursts.end.clip(upper=recording.seconds)))
        points.append(curves.curve_points(own, list(model.steps)).assign(voice=voice))
        summary[voice] = _summary(model, own, bursts, recording.seconds)
    return Followed(pd.concat(rows), pd.concat(points), pd.DataFrame.from_dict(summary, "index"))


class Live:
    """Holds only the sound of the open segment, and the segments that a burst may still need."""

    def __init__(self, model: ClipsPredictor) -> None:
        self._model, self._segmenter = model, Segmenter(model.spec.audio.seconds)
        self._samples, self._first = np.zeros(0, np.float32), 0
        self._recent = _labelled(
            model, pd.DataFrame(columns=[*Stretch._fields, "voice", "channel"]), []
        )
        self._told = dict.fromkeys(model.steps, -np.inf)
        self._waiting = False
        model.table(
            [model.clip(np.sin(np.arange(RATE, dtype="f")), "", k) for k in (SPEECH, VOCAL_BURST)]
        )

    def __call__(self, steps: Steps | None) -> pd.DataFrame:
        if steps:
            self._samples = np.concatenate([self._samples, steps.samples])
        ended = self._segmenter.push(*steps[1:]) if steps else self._segmenter.finish()
        rows = [self._score(ended)] if ended else []
        horizon = self._segmenter.horizon if steps else np.inf
        if self._waiting and (ended or horizon > self._recent.end.max() + curves.LONGEST_PAUSE):
            rows += self._settled_bursts(horizon)
        first = round(self._segmenter.horizon * RATE)
        self._samples, self._first = self._samples[first - self._first :], first
        return pd.concat(rows) if rows else pd.DataFrame()

    def _score(self, ended: list[Stretch]) -> pd.DataFrame:
        clips = []
        for start, end, kind in ended:
            own = self._samples[round(start * RATE) - self._first : round(end * RATE) - self._first]
            clips.append(self._model.clip(own, "", kind))
        segments = pd.DataFrame(ended).assign(voice="", channel=None)
        segments["end"] = segments.end.clip(upper=(self._first + len(self._samples)) / RATE)
        scored = _labelled(self._model, segments, clips)
        self._recent, self._waiting = pd.concat([self._recent, scored]).infer_objects(), True
        return scored.assign(tier="sounds")

    def _settled_bursts(self, horizon: float) -> list[pd.DataFrame]:
        bursts, rows, needed = _bursts(self._model, self._recent), [], horizon - 20
        self._waiting = False
        for name, told in self._told.items():
            last = curves.rated(self._recent, name).end.max()
            open_ended = horizon <= last + curves.LONGEST_PAUSE
            own = bursts[(bursts.attribute == name) & (bursts.start > told)]
            settled = own.end < last - curves.REACH if open_ended else own.end.notna()
            rows.append(own[settled])
            self._told[name] = max([told, *own.end[settled]])
            needed = min([needed, *(own.start[~settled] - 10)])
            self._waiting |= bool(open_ended)
        self._recent = self._recent[self._recent.end >= min(needed, self._recent.end.max())]
        return rows


def _scored(model: ClipsPredictor, recording: Recording, segments: pd.DataFrame) -> pd.DataFrame:
    segments, order = segments.reset_index(drop=True), []
    voices, kinds = segments.voice.tolist(), segments.kind.tolist()

    def clip(part: tuple[int, np.ndarray]) -> tuple[int, Clip]:
        return part[0], model.clip(part[1], voices[part[0]], kinds[part[0]])

    def clips() -> Iterator[Clip]:
        with progress("Scoring", len(segments), "segment") as bar:
            for index, each in map_ahead(clip, read_parts(recording.path, parts_of(segments))):
                order.append(index)
                yield each
                bar.update()

    tables = list(model.rows(clips()))
    return _with_labels(model, segments.loc[order], tables).sort_index()


def _labelled(model: ClipsPredictor, segments: pd.DataFrame, clips: list[Clip]) -> pd.DataFrame:
    return _with_labels(model, segments, list(model.rows(clips)))


def _with_labels(
    model: ClipsPredictor, segments: pd.DataFrame, tables: list[pd.DataFrame]
) -> pd.DataFrame:
    nothing = [model.table([model.clip(np.zeros(1))])[:0]]
    scored = pd.concat(tables or nothing).set_axis(segments.index)
    labels = scored.note.where(scored.note != "", in_words(scored, model.targets, most=1))
    known = segments.drop(columns=scored.columns, errors="ignore")
    return pd.concat([known.assign(label=labels), scored], axis=1)


def _tiers(voices: pd.Series, names: pd.Series | str) -> pd.Series:
    return (voices.astype("str") + " " + names).str.strip()


def _within_speech(found: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
    turns = given[given.kind == SPEECH]
    return np.array(
        [
            ((turns.voice == row.voice) & (turns.start < row.end) & (turns.end > row.start)).any()
            for row in found.itertuples()
        ],
        bool,
    )


def _bursts(model: ClipsPredictor, own: pd.DataFrame) -> pd.DataFrame:
    """Of one voice's segments."""
    bursts = curves.affective_bursts(own, model.steps)
    if bursts.empty:
        return bursts
    bursts = bursts.assign(voice=own.voice.iloc[0], channel=own.channel.iloc[0])
    return bursts.assign(tier=_tiers(bursts.voice, bursts.attribute))


def _summary(
    model: ClipsPredictor, own: pd.DataFrame, bursts: pd.DataFrame, seconds: float
) -> dict[str, float]:
    lengths = (own.end - own.start).astype(float)
    row = {"seconds_spoken": lengths[own.kind == SPEECH].sum()}
    row["vocal_bursts"] = int((own.kind == VOCAL_BURST).sum())
    for name in model.steps:
        ratings = own[f"{name}_pred"].astype(float)
        weights = lengths[ratings.notna()] / lengths[ratings.notna()].sum()
        row[f"{name}_mean"] = mean = (ratings * weights).sum(min_count=1)
        row[f"{name}_sd"] = ((ratings - mean) ** 2 * weights).sum(min_count=1) ** 0.5
        row[f"{name}_bursts_a_minute"] = (bursts.attribute == name).sum() * 60 / seconds
    for target in model.targets:
        counts = own[f"{target.name}_pred"][own.note == ""].value_counts()
        row |= {f"{target.name}_{name}": int(counts.get(name, 0)) for name in target.classes}
    return row
