"""Frames from a speech encoder: HuBERT, wav2vec2, WavLM or Whisper."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from outburst.audio import RATE
from outburst.base.errors import OutburstError
from outburst.features.extractor import Derive, Encode, Extractor, FrameExtractor
from outburst.features.hardware import product_type
from outburst.features.weights import Pretrained

FAMILIES = ("hubert", "wav2vec2", "wavlm", "whisper")


class Speech(Pretrained, FrameExtractor):
    piece_frames: ClassVar[int] = 200
    margin_frames: ClassVar[int] = 25
    later_settings: ClassVar[tuple[str, ...]] = ("pieces",)

    kind: str = "speech"
    model: str = "openai/whisper-base"
    layers: tuple[int, ...] = Field((1, 2, 3, 4), min_length=1)
    stride: int = Field(4, ge=1, le=50)
    pieces: Literal["fixed", "pauses"] = "fixed"
    """Where a long recording is cut for the encoder."""

    @property
    def cuts_at_pauses(self) -> bool:
        return self.pieces == "pauses"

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

    def computes_in(self, device: str) -> str:
        return product_type(device, self._precision)

    def column_names(self, width: int) -> list[str]:
        return [f"layer{layer}_{column}" for layer in self.layers for column in range(width)]

    def derivation(self, stored: Mapping[str, Any]) -> Derive | None:
        own = self.signature()
        alike = ({*own, *self.later_settings}) - {"layers", "stride"}
        if any(stored.get(key) != own.get(key) for key in alike):
            return None
        if self.stride % stored["stride"] or not set(self.layers) <= set(stored["layers"]):
            return None
        layers, stride = [stored["layers"].index(layer) for layer in self.layers], stored["stride"]
        config = self.config()

        def derive(features: np.ndarray, samples: int) -> np.ndarray:
            if stride == self.stride:
                return features[:, layers]
            # The last row may be the mean of fewer steps than the others.
            steps = (_steps(config, samples) - stride * np.arange(len(features))).clip(max=stride)
            starts = np.arange(0, len(features), self.stride // stride)
            sums = np.add.reduceat(features[:, layers] * np.float32(steps)[:, None, None], starts)
            return (sums / np.add.reduceat(steps, starts)[:, None, None]).astype(features.dtype)

        return derive

    def network(self) -> Any:
        from outburst.features.speech_network import SpeechNetwork

        own = self.pinned()
        return SpeechNetwork(own.folder(), own.config(), own.layers, own.stride)

    def load(self, device: str) -> Encode:
        from outburst.features.compute import BatchedEncoder

        return BatchedEncoder(self.network(), device, self._precision)

    def lead(self) -> int:
        """Each frame is the mean of two 20 ms steps. This lead-in centres the pair on its time."""
        return RATE // 100 if self.config()["model_type"] == "whisper" else RATE * 9 // 400

    def load_frames(self, device: str) -> Encode:
        encode, lead = self.load(device), self.lead()
        return lambda pieces: encode([np.pad(piece, (lead, 0)) for piece in pieces])


def _steps(config: Mapping[str, Any], samples: int) -> int:
    """How many 20 ms steps an encoder makes of a sound."""
    if config["model_type"] == "whisper":
        return (max(1, samples // 160) + 1) // 2
    steps = max(400, samples)
    for size, stride in zip(config["conv_kernel"], config["conv_stride"], strict=True):
        steps = (steps - size) // stride + 1
    return steps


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
