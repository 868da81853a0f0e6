"""What is sounding, every 20 ms: speech, a vocal burst, or something else. It needs no torch."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from outburst.audio import RATE
from outburst.base.digest import digest_file

KINDS = SPEECH, VOCAL_BURST, OTHER = ("speech", "vocal burst", "other")
STEP = RATE // 50
REACH = 45
"""The steps on each side that an answer depends on."""

MODEL = Path(__file__).with_name("detector.onnx")


def detect(samples: np.ndarray) -> np.ndarray:
    """The chance of each of `KINDS` (steps, 3) for every `STEP` samples that have begun."""
    whole = np.pad(samples.astype(np.float32), (0, -len(samples) % STEP))
    return _session().run(None, {"samples": whole})[0]


def is_voice(chances: np.ndarray) -> np.ndarray:
    return chances[:, KINDS.index(OTHER)] < 0.5


@cache
def detector_digest() -> str:
    return digest_file(MODEL)


@cache
def _session() -> Any:
    import onnxruntime

    # Callers give each core a sound of its own.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(MODEL, options, ["CPUExecutionProvider"])
