"""Frames from a speech encoder of `transformers`: HuBERT, wav2vec2, WavLM or Whisper."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from outburst.audio import RATE
from outburst.base.errors import OutburstError
from outburst.features.extractor import Encode, Extractor, FrameExtractor
from outburst.features.weights import Pretrained

FAMILIES = ("hubert", "wav2vec2", "wavlm", "whisper")


class Speech(Pretrained, FrameExtractor):
    piece_frames: ClassVar[int] = 200
    margin_frames: ClassVar[int] = 25

    kind: str = "speech"
    model: str = "openai/whisper-base"
    layers: tuple[int, ...] = Field((1, 2, 3, 4), min_length=1)
    stride: int = Field(4, ge=1, le=50)

    def config(self) -> dict[str, Any]:
        return json.loads((self.folder() / "config.json").read_text())

    def depth(self) -> int:
        config = self.config()
        if config.get("model_type") not in FAMILIES:
            raise OutburstError(
                f"{self.model} is a {config.get('model_type')} model, "
                f"not one of {', '.join(FAMILIES)}"
            )
        return config.get("encoder_layers") or config["num_hidden_layers"]

    def pinned(self) -> Self:
        pinned = super().pinned()
        depth = pinned.depth()
        if any(abs(layer) > depth for layer in self.layers):
            raise OutburstError(
                f"{self.model} has layers 0 to {depth} (-1 is the last), not {list(self.layers)}"
            )
        layers = sorted({layer % (depth + 1) for layer in self.layers})
        return pinned.model_copy(update={"layers": tuple(layers)})

    def for_frames(self) -> Self:
        return self.model_copy(update={"stride": 2})

    def load(self, device: str) -> Encode:
        from outburst.features.compute import BatchedEncoder
        from outburst.features.speech_network import SpeechNetwork

        return BatchedEncoder(SpeechNetwork(self.pinned()), device)

    def load_frames(self, device: str) -> Encode:
        encode = self.load(device)
        # Each frame is the mean of two 20 ms steps; a lead-in centres the pair on the frame's time.
        lead = RATE // 100 if self.config()["model_type"] == "whisper" else RATE * 9 // 400
        return lambda pieces: encode([np.pad(piece, (lead, 0)) for piece in pieces])


def tunable(extractors: Mapping[str, Extractor], count: int) -> str:
    """The name of the speech extractor that has `count` layers left above its cached ones."""
    for name, speech in extractors.items():
        if isinstance(speech, Speech):
            left = speech.depth() - max(speech.layers)
            if speech.stride != 1 or count > left:
                raise OutburstError(
                    f"Fine-tuning {count} layers needs clips.features.{name}.stride=1 (it is "
                    f"{speech.stride}) and as many above the cached ones ({left} are left)."
                )
            return name
    raise OutburstError("clips.head.fine_tune needs a speech extractor among clips.features.")
