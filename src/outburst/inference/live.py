"""A timeline of a live stream."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, Any

import numpy as np
import pandas as pd

from outburst.audio import RATE
from outburst.audio.decode import AudioError, resample_blocks, stream_live, to_mono
from outburst.audio.levels import carries_different_voices, power
from outburst.corpora.tables.channels import parse_channel
from outburst.inference.loading import chosen_models
from outburst.listening.segmenter import detected
from outburst.listening.sounds import CHOOSE_A_CHANNEL, as_samples
from outburst.models.predictor import Predictor

BLOCK_SECONDS = 0.1
_FIRST = ["tier", "start", "end", "label"]


def stream(
    source: IO[bytes] | Iterable[np.ndarray],
    models: Predictor | Sequence[Predictor] = (),
    *,
    rate: int | None = None,
    channel: str | None = None,
) -> Iterator[dict[str, Any]]:
    """Each row of the timeline as soon as it is complete, without its empty cells.

    `source` is a binary file or pipe that holds WAV or the like, or with `rate` bare 16-bit mono.
    It may also give arrays of samples, at `rate`.
    """
    listeners = [model.live() for model in chosen_models(models)]
    if hasattr(source, "read"):
        blocks = stream_live(source, rate, BLOCK_SECONDS)  # type: ignore[arg-type]
    else:
        arrays = (as_samples(np.asarray(each), rate, "A block", channel)[0] for each in source)
        blocks = resample_blocks(arrays, rate or RATE)
    for steps in chain(detected(_mono(blocks, channel)), [None]):
        for row in (row for hear in listeners for row in hear(steps).to_dict("records")):
            cells = dict.fromkeys(_FIRST) | row
            yield {name: value for name, value in cells.items() if pd.notna(value) and value != ""}


def _mono(blocks: Iterable[np.ndarray], channel: str | None) -> Iterator[np.ndarray]:
    recent: deque[np.ndarray] = deque(maxlen=600)
    for number, block in enumerate(blocks):
        if len(block) > 1 and not channel:
            recent.append(power(block))
            if number % 10 == 9 and carries_different_voices(np.hstack(recent)):
                reason = f"carries different voices on its channels. {CHOOSE_A_CHANNEL}"
                raise AudioError("The stream", reason)
        yield to_mono(block, parse_channel(channel, len(block)))
