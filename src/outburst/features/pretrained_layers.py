"""An encoder's layers as `transformers` has them: for fine-tuning, and for WavLM."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from outburst.base.errors import OutburstError

_CLASSES = {
    "hubert": "HubertModel",
    "wav2vec2": "Wav2Vec2Model",
    "wavlm": "WavLMModel",
    "whisper": "WhisperModel",
}


def load_pretrained(folder: Path, family: str, depth: int) -> Any:
    """The model in `folder`, with only its first `depth` layers."""
    kept = max(depth, 1)
    whisper = {"encoder_layers": kept, "decoder_layers": 0}
    transformers.logging.set_verbosity_error()  # it would list every layer that is left out
    transformers.logging.disable_progress_bar()
    warnings.filterwarnings("ignore", "Support for mismatched key_padding_mask")  # WavLM's own
    model, loading = getattr(transformers, _CLASSES[family]).from_pretrained(
        folder,
        output_loading_info=True,
        dtype=torch.float32,
        # Eager attention, which a checkpoint may ask for, adds a mask where it should apply it.
        attn_implementation="eager" if family == "wavlm" else "sdpa",
        **(whisper if family == "whisper" else {"num_hidden_layers": kept}),
    )
    if missing := [key for key in loading["missing_keys"] if "masked_spec_embed" not in key]:
        raise OutburstError(f"{folder} lacks weights, such as {missing[0]}.")
    return model


class Layers(nn.Module):
    """The transformer layers after layer `first`, up to and with layer `last`."""

    def __init__(self, model: Any, first: int, last: int, *, depth: int) -> None:
        super().__init__()
        config, encoder = model.config, model.encoder
        self.layers = encoder.layers[first:last]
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
