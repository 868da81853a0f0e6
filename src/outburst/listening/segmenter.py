"""From the detector's answers to stretches of one kind of voice, as soon as each has ended."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from outburst.audio import RATE
from outburst.audio.detector import OTHER, REACH, SPEECH, STEP, VOCAL_BURST, detect, is_voice
from outburst.audio.levels import SILENT_PEAK

# All in steps of 20 ms.
LONGEST_PAUSE = 14  # the gaps within a laugh or a phrase
SHORTEST = 6  # of voice: less is a click
SURE = {SPEECH: 0.8, VOCAL_BURST: 0.9}
"""The mean chance of a voice that a stretch needs. A dog or a rooster gets less."""
MARGIN = 3
CHANGE = 14  # of sure evidence for the other kind, which ends a stretch
CUT_WITHIN, SHORTEST_REST = 40, 15


class Stretch(NamedTuple):
    start: float
    end: float
    kind: str


class Steps(NamedTuple):
    samples: np.ndarray
    chances: np.ndarray
    power: np.ndarray


def step_power(samples: np.ndarray) -> np.ndarray:
    padding = [(0, 0)] * (samples.ndim - 1) + [(0, -samples.shape[-1] % STEP)]
    return np.pad(samples, padding, "edge").reshape(*samples.shape[:-1], -1, STEP).var(axis=-1)


def kind_of(chances: np.ndarray) -> str:
    """What a whole clip is."""
    voiced = chances[is_voice(chances)]
    if len(voiced) < min(SHORTEST, len(chances)):
        return OTHER
    kind = SPEECH if voiced[:, 0].sum() > voiced[:, 1].sum() else VOCAL_BURST
    return kind if voiced[:, :2].sum(axis=1).mean() >= min(SURE.values()) else OTHER


def detected(
    blocks: Iterable[np.ndarray], each: Callable[..., Iterator[Any]] = map
) -> Iterator[Steps]:
    """The detector's answers on the sound that `blocks` make up, wherever those end."""

    def pieces() -> Iterator[tuple[np.ndarray, int, int | None]]:
        waiting, done = np.zeros(0, np.float32), 0
        for block in blocks:
            waiting = np.concatenate([waiting, block])
            if (stop := len(waiting) // STEP - REACH) > done:
                yield waiting, done, stop
                waiting, done = waiting[max(0, stop - REACH) * STEP :], min(stop, REACH)
        if len(waiting):
            yield waiting, done, None

    def answer(piece: tuple[np.ndarray, int, int | None]) -> Steps:
        samples, first, stop = piece
        own = samples[first * STEP : stop and stop * STEP]
        return Steps(own, detect(samples)[first:stop], step_power(own))

    return each(answer, pieces())


class Segmenter:
    """A stretch ends at a pause, where its kind changes, or at a quiet point if it is too long."""

    def __init__(self, longest_seconds: float, first_step: int = 0) -> None:
        self._longest = max(2 * SHORTEST, round(longest_seconds * RATE / STEP) - 2 * MARGIN)
        self._now = self._free_from = first_step
        self._open: list[tuple[float, float, float]] = []
        """From the stretch's first step on: the evidence for speech, power and chance of voice."""
        self._quiet = 0
        self._evidence = self._least = self._most = 0.0

    @property
    def horizon(self) -> float:
        """No stretch that is yet to come starts before this time."""
        return max(0, self._now - len(self._open) - MARGIN) * STEP / RATE

    def push(self, chances: np.ndarray, power: np.ndarray) -> list[Stretch]:
        voiced = is_voice(chances) & (power > (SILENT_PEAK / 4) ** 2)
        evidence = (chances[:, 0] - chances[:, 1]) * voiced
        found = []
        for step in zip(
            evidence.tolist(), power.tolist(), ((1 - chances[:, 2]) * voiced).tolist(), strict=True
        ):
            self._now += 1
            if not (self._open or step[2]):
                continue
            self._add(step)
            if self._quiet > LONGEST_PAUSE:
                found += self.finish()
            elif self._most >= CHANGE and self._evidence <= self._most - CHANGE:
                found += self._cut(int(np.cumsum([s[0] for s in self._open]).argmax()) + 1)
            elif self._least <= -CHANGE and self._evidence >= self._least + CHANGE:
                found += self._cut(int(np.cumsum([s[0] for s in self._open]).argmin()) + 1)
            elif len(self._open) >= self._longest + SHORTEST_REST:
                first = max(self._longest // 2, len(self._open) - CUT_WITHIN)
                powers = [s[1] for s in self._open[first : self._longest]]
                found += self._cut(first + int(np.argmin(powers)))
        return found

    def finish(self) -> list[Stretch]:
        return self._cut(len(self._open))

    def _add(self, step: tuple[float, float, float]) -> None:
        self._open.append(step)
        self._quiet = 0 if step[2] else self._quiet + 1
        self._evidence += step[0]
        self._least, self._most = min(self._least, self._evidence), max(self._most, self._evidence)

    def _cut(self, count: int) -> list[Stretch]:
        """End the stretch after `count` steps. The rest begins the next."""
        first, own, rest = self._now - len(self._open), self._open[:count], self._open[count:]
        self._open, self._quiet = [], 0
        self._evidence = self._least = self._most = 0.0
        for step in rest:
            if self._open or step[2]:
                self._add(step)
        voiced = [number for number, step in enumerate(own) if step[2]]
        kind = SPEECH if sum(step[0] for step in own) > 0 else VOCAL_BURST
        if len(voiced) < SHORTEST or sum(step[2] for step in own) < SURE[kind] * len(voiced):
            return []
        start = max(self._free_from, first - MARGIN)
        self._free_from = min(first + voiced[-1] + 1 + MARGIN, self._now - len(self._open))
        return [Stretch(start * STEP / RATE, self._free_from * STEP / RATE, kind)]
