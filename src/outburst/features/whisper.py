"""Whisper's encoder, straight from its weights: importing `transformers` takes five seconds."""

import math
from pathlib import Path
from typing import Any

import safetensors
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchaudio.functional import melscale_fbanks

from outburst.audio import RATE
from outburst.features.layers import Layer, Stack, Weights, layer_norm, length_mask
from outburst.features.products import Product

HOP, WINDOW = 160, 400
_NAMES = ("self_attn", "self_attn_layer_norm", "fc1", "fc2", "final_layer_norm")


def whisper(folder: Path, config: dict[str, Any], last: int) -> tuple[nn.Module, Stack]:
    """The front and the first `last` layers."""
    weights = _encoder_weights(folder)
    heads = config["encoder_attention_heads"]
    layers = [
        Layer(weights, [f"layers.{n}.{name}" for name in _NAMES], heads, norm_first=True, eps=1e-5)
        for n in range(last)
    ]
    norm = layer_norm(weights, "layer_norm") if last == config["encoder_layers"] else None
    return WhisperFront(weights), Stack(layers, norm)


def _encoder_weights(folder: Path) -> Weights:
    found: dict[str, Tensor] = {}
    for file in sorted(folder.glob("model.safetensors")) or folder.glob("model-*.safetensors"):
        with safetensors.safe_open(file, "pt") as stored:
            found |= {key: stored.get_tensor(key) for key in stored.keys() if "decoder." not in key}
    for file in [] if found else folder.glob("pytorch_model*.bin"):
        found |= torch.load(file, "cpu", weights_only=True)
    return {key.partition("encoder.")[2]: value for key, value in found.items()}


def spectrum_basis(*, without_offset: bool) -> Tensor:
    """(2 * bins, WINDOW): the Fourier transform as a product, which every runtime does fast."""
    angles = torch.outer(torch.arange(WINDOW // 2 + 1.0).double(), torch.arange(WINDOW).double())
    angles = angles * 2 * math.pi / WINDOW
    basis = torch.cat([angles.cos(), angles.sin()]) * torch.hann_window(WINDOW)
    return basis - basis.mean(dim=1, keepdim=True) if without_offset else basis


class MelPower(nn.Module):
    """From (sounds, samples) to (sounds, samples // HOP + 1, bands), each centred on its hop."""

    def __init__(self, bands: int, *, without_offset: bool) -> None:
        super().__init__()
        self.spectrum = Product(spectrum_basis(without_offset=without_offset), exact=True)
        filters = melscale_fbanks(WINDOW // 2 + 1, 0, RATE / 2, bands, RATE, "slaney", "slaney")
        self.filters = Product(filters.T.repeat(1, 2), exact=True)

    def forward(self, sounds: Tensor) -> Tensor:
        hops = sounds.shape[1] // HOP + 1
        padded = functional.pad(sounds, (WINDOW // 2, 2 * HOP))[:, : (hops + 2) * HOP]
        blocks = padded.reshape(sounds.shape[0], -1, HOP)
        frames = torch.cat([blocks[:, :-2], blocks[:, 1:-1], blocks[:, 2:, : WINDOW - 2 * HOP]], 2)
        with torch.autocast(sounds.device.type, enabled=False):
            return self.filters(self.spectrum(frames).square())


class WhisperFront(nn.Module):
    """From padded sounds to what the first layer reads, whatever the batch."""

    positions: Tensor

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        first, second = (weights[f"conv{n}.weight"] for n in (1, 2))
        self.mel = MelPower(first.shape[1], without_offset=False)
        self.first = Product(first.mT.flatten(1), weights["conv1.bias"], gelu=True, exact=True)
        self.second = Product(second.mT.flatten(1), weights["conv2.bias"], gelu=True)
        self.register_buffer("positions", weights["embed_positions.weight"].float())

    def forward(self, sounds: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        steps = (lengths // HOP).clamp(min=1)
        mel = self.mel(sounds)
        mask = length_mask(steps, mel.shape[1])[..., None]
        mel = (mel * mask).clamp(min=1e-10).log10()
        mel = mel.maximum(mel.amax(dim=(1, 2), keepdim=True) - 8)
        # Zeros past a sound's end are what each convolution would see were it alone.
        hidden = self.first(_neighbours((mel + 4) / 4 * mask, 1)) * mask
        hidden = self.second(_neighbours(hidden, 2))
        hidden = hidden[:, : len(self.positions)]  # a window of 30 s has one step of padding
        return hidden + self.positions[: hidden.shape[1]], (steps + 1) // 2


def _neighbours(steps: Tensor, stride: int) -> Tensor:
    """Every `stride`th step between the two beside it, so that a convolution is one product."""
    padded = functional.pad(steps, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2:stride], padded[:, 1:-1:stride], padded[:, 2::stride]], dim=2)
