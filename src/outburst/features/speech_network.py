"""Drives the modules of a `transformers` encoder directly.

Their own `forward` cannot stop early, pads Whisper to 30 s, and lets padding into a group norm.
"""

import json
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from outburst.base.errors import OutburstError
from outburst.features.compute import length_mask
from outburst.features.speech_fronts import WaveFront, WhisperFront

if TYPE_CHECKING:
    from outburst.features.speech import Speech

_CLASSES = {
    "hubert": "HubertModel",
    "wav2vec2": "Wav2Vec2Model",
    "wavlm": "WavLMModel",
    "whisper": "WhisperModel",
}


def load_pretrained(settings: Speech, depth: int) -> Any:
    """The model of `settings`, with only its first `depth` layers."""
    family = settings.config()["model_type"]
    kept = max(depth, 1)
    whisper = {"encoder_layers": kept, "decoder_layers": 0}
    transformers.logging.set_verbosity_error()  # it would list every layer that is left out
    transformers.logging.disable_progress_bar()
    warnings.filterwarnings("ignore", "Support for mismatched key_padding_mask")  # WavLM's own
    model, loading = getattr(transformers, _CLASSES[family]).from_pretrained(
        settings.folder(),
        output_loading_info=True,
        dtype=torch.float32,
        **(whisper if family == "whisper" else {"num_hidden_layers": kept}),
    )
    if missing := [key for key in loading["missing_keys"] if "masked_spec_embed" not in key]:
        raise OutburstError(f"{settings.model} lacks weights, such as {missing[0]}.")
    return model


class Layers(nn.Module):
    """The transformer layers after layer `first`, up to and with layer `last`."""

    def __init__(self, model: Any, first: int, last: int, *, depth: int) -> None:
        super().__init__()
        config, encoder = model.config, model.encoder
        self.layers = encoder.layers[first:last]
        self.first = first
        # WavLM's first layer holds the relative positions that all its layers use.
        self.positions = encoder.layers[0].attention if config.model_type == "wavlm" else None
        ends_in_norm = config.model_type == "whisper" or config.do_stable_layer_norm
        self.norm = encoder.layer_norm if ends_in_norm and last == depth else nn.Identity()

    def each(self, hidden: Tensor, mask: Tensor) -> Iterator[Tensor]:
        """Each layer's output (sounds, frames, width)."""
        if self.positions is not None:
            bias = self.positions.compute_bias(hidden.shape[1], hidden.shape[1])
            bias = bias.repeat(len(hidden), 1, 1)
        for layer in self.layers:
            if self.positions is not None:
                hidden = layer(hidden, attention_mask=mask, position_bias=bias)[0]
            else:
                hidden = layer(hidden, attention_mask=mask[:, None, None, :])
            yield self.norm(hidden) if layer is self.layers[-1] else hidden

    def forward(self, hidden: Tensor, mask: Tensor) -> Tensor:
        *_, last = self.each(hidden, mask)
        return last


class SpeechNetwork(nn.Module):
    """From padded sounds to features (sounds, frames, layers, width) and each one's frames."""

    def __init__(self, settings: Speech) -> None:
        super().__init__()
        model = load_pretrained(settings, max(settings.layers))
        self.settings = settings
        self.layers = Layers(model, 0, max(settings.layers), depth=settings.depth())
        self.front: nn.Module
        if model.config.model_type == "whisper":
            self.front = WhisperFront(model)
        else:
            file = settings.folder() / "preprocessor_config.json"
            stated = json.loads(file.read_text()) if file.exists() else {}
            self.front = WaveFront(model, normalise=stated.get("do_normalize", True))

    def forward(self, sounds: Tensor, lengths: list[int]) -> tuple[Tensor, list[int]]:
        hidden, frames = self.front(sounds, lengths)
        mask = length_mask(frames, hidden.shape[1], hidden.device)
        stride = self.settings.stride
        outputs = [_average(hidden, mask, stride)] if 0 in self.settings.layers else []
        for number, output in enumerate(self.layers.each(hidden, mask), start=1):
            if number in self.settings.layers:
                outputs.append(_average(output, mask, stride))
        return torch.stack(outputs, dim=2), [-(-count // stride) for count in frames]


def _average(hidden: Tensor, mask: Tensor, stride: int) -> Tensor:
    """The mean of every `stride` frames, with padding left out of it."""
    padding = (0, 0, 0, -hidden.shape[1] % stride)
    sums = functional.pad(hidden.float() * mask[..., None], padding).unflatten(1, (-1, stride))
    counts = functional.pad(mask[..., None], padding).unflatten(1, (-1, stride)).sum(dim=2)
    return sums.sum(dim=2) / counts.clamp(min=1)
