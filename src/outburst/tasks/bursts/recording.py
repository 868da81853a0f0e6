"""A rated recording in the cache."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from outburst.audio import FRAME_RATE
from outburst.scores.formulas import tallies, uaf1
from outburst.store.reader import Arrays
from outburst.tasks.bursts.model import STRETCH, BurstsModel

STEP = 10  # frames between the rows of the linear model


@dataclass(frozen=True)
class Recording:
    """Its labels are (frames, attributes), NaN where unrated."""

    key: str
    features: Mapping[str, Arrays]
    burst: np.ndarray
    contour: np.ndarray
    group: str = ""
    weight: float = 1.0
    memo: dict[str, Tensor] = field(default_factory=dict)
    """What `seconds` gave, which all fits share."""

    def stretch(self, start: int, stop: int) -> dict[str, np.ndarray]:
        """Features (stop - start, width). Past either end the nearest frame is held."""
        frames = len(self.burst)
        first, last = min(max(start, 0), frames - 1), max(min(stop, frames), 1)
        found = {name: f.read(self.key, first, last) for name, f in self.features.items()}
        if (first, last) != (start, stop):
            rows = np.arange(start, stop).clip(first, last - 1) - first
            found = {name: values[rows] for name, values in found.items()}
        return {name: values.reshape(len(values), -1) for name, values in found.items()}

    def parts(self, margin: int = 0) -> Iterator[Tensor]:
        """All features side by side, a stretch at a time."""
        for start in range(0, len(self.burst), STRETCH):
            stop = min(start + STRETCH, len(self.burst))
            inputs = self.stretch(start - margin, stop + margin).values()
            yield torch.cat([torch.from_numpy(each).float() for each in inputs], dim=1)

    def seconds(self) -> Tensor:
        """The features' mean over the second around every `STEP`th frame."""
        if self.key not in self.memo:
            parts = self.parts(FRAME_RATE // 2)
            self.memo[self.key] = torch.cat([p.unfold(0, FRAME_RATE, STEP).mean(2) for p in parts])
        return self.memo[self.key]

    def outputs(self, model: BurstsModel) -> Tensor:
        return model.follow({name: [f.read(self.key)] for name, f in self.features.items()})


def frame_uaf1(truth: np.ndarray, guess: np.ndarray) -> float:
    rated = ~np.isnan(truth)
    group = np.zeros(rated.sum(), int)
    return float(uaf1(tallies(truth[rated].astype(int), guess[rated].astype(int), group, 1, 2))[0])
