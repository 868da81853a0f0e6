"""A speech encoder, run as far as its deepest wanted layer."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from outburst.base.errors import OutburstError
from outburst.features.layers import length_mask
from outburst.features.whisper import whisper


class SpeechNetwork(nn.Module):
    """From padded sounds to features (sounds, frames, layers, width) and each one's frames."""

    def __init__(
        self, folder: Path, config: dict[str, Any], layers: Sequence[int], stride: int
    ) -> None:
        super().__init__()
        self.wanted, self.stride = layers, stride
        build: Any = whisper
        if config["model_type"] != "whisper":
            from outburst.features.wave import wave as build  # slow to import
        try:
            self.front, self.layers = build(folder, config, max(layers))
        except KeyError as error:
            raise OutburstError(f"{folder} lacks weights, such as {error}.") from None

    def forward(self, sounds: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        hidden, frames = self.front(sounds, lengths)
        mask, spare = length_mask(frames, hidden.shape[1]), self.stride - 1
        rows = (hidden.shape[1] + spare) // self.stride

        def grouped(values: Tensor) -> Tensor:
            padded = functional.pad(values, (0, 0, 0, spare))[:, : rows * self.stride]
            return padded.reshape(values.shape[0], rows, self.stride, values.shape[2])

        # The mean of every `stride` frames, with padding left out of it.
        shares = grouped(mask[..., None].float())
        shares = shares / shares.sum(dim=2, keepdim=True).clamp(min=1)
        outputs = [
            (grouped(output.float()) * shares).sum(dim=2)
            for number, output in enumerate(chain([hidden], self.layers.each(hidden, mask)))
            if number in self.wanted
        ]
        return torch.stack(outputs, dim=2), (frames + spare) // self.stride
