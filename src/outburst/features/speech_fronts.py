"""From padded sounds to what an encoder's first transformer layer reads, whatever the batch."""

from typing import Any

import torch
import torchaudio
from torch import Tensor, nn
from torch.nn import functional

from outburst.audio import RATE
from outburst.features.compute import length_mask


class WhisperFront(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        encoder = model.encoder
        self.conv1, self.conv2 = encoder.conv1, encoder.conv2
        self.positions = encoder.embed_positions
        self.mel = torchaudio.transforms.MelSpectrogram(
            RATE,
            n_fft=400,
            hop_length=160,
            n_mels=model.config.num_mel_bins,
            norm="slaney",
            mel_scale="slaney",
            pad_mode="constant",
        )

    def forward(self, sounds: Tensor, lengths: list[int]) -> tuple[Tensor, list[int]]:
        steps = [max(1, length // 160) for length in lengths]
        with torch.autocast(sounds.device.type, enabled=False):
            mel = self.mel(sounds)[..., : max(steps)]
        mask = length_mask(steps, max(steps), sounds.device)[:, None]
        mel = (mel * mask).clamp(min=1e-10).log10()
        mel = (mel.maximum(mel.amax(dim=(1, 2), keepdim=True) - 8) + 4) / 4
        # Zeros past a sound's end are what each convolution would see were it alone.
        hidden = functional.gelu(self.conv1(mel * mask)) * mask
        hidden = functional.gelu(self.conv2(hidden)).transpose(1, 2)
        hidden = hidden + self.positions.weight[: hidden.shape[1]]
        return hidden.contiguous(), [(count + 1) // 2 for count in steps]


class WaveFront(nn.Module):
    SHORTEST = 400  # samples: the convolutions' reach

    def __init__(self, model: Any, *, normalise: bool) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(*map(_Convolution, model.feature_extractor.conv_layers))
        self.projection = model.feature_projection
        self.positions = model.encoder.pos_conv_embed
        stable = model.config.do_stable_layer_norm
        self.norm = nn.Identity() if stable else model.encoder.layer_norm
        self.normalise = normalise

    def forward(self, sounds: Tensor, lengths: list[int]) -> tuple[Tensor, list[int]]:
        # One sound at a time: padding would shift the mean of the input and of the group norm.
        each = [self._convolve(sound[:n]) for sound, n in zip(sounds, lengths, strict=True)]
        frames = [len(sound) for sound in each]
        hidden = self.projection(nn.utils.rnn.pad_sequence(each, batch_first=True))
        hidden = hidden[0] if isinstance(hidden, tuple) else hidden
        hidden = hidden * length_mask(frames, max(frames), sounds.device)[..., None]
        if getattr(self.positions, "batch_norm", None) is None:
            return self.norm(hidden + self.positions(hidden)), frames
        # A batch norm before the convolution would move the padding away from zero.
        each = [self.positions(own[None, :n])[0] for own, n in zip(hidden, frames, strict=True)]
        return self.norm(hidden + nn.utils.rnn.pad_sequence(each, batch_first=True)), frames

    def _convolve(self, sound: Tensor) -> Tensor:
        sound = functional.pad(sound, (max(0, self.SHORTEST - len(sound)), 0))
        if self.normalise:
            sound = (sound - sound.mean()) / (sound.var(correction=0) + 1e-7).sqrt()
        return self.convolutions(sound[:, None])


class _Convolution(nn.Module):
    """A convolutional layer of wav2vec2 on (steps, channels), as one matrix product.

    A CPU's convolution would repack its weights for every new length of sound.
    """

    def __init__(self, layer: Any) -> None:
        super().__init__()
        [self.size], [self.stride] = layer.conv.kernel_size, layer.conv.stride
        weight = layer.conv.weight.detach().mT.flatten(1)
        self.product = nn.Linear(weight.shape[1], len(weight), device="meta")
        self.product.weight, self.product.bias = nn.Parameter(weight.contiguous()), layer.conv.bias
        self.norm: Any = getattr(layer, "layer_norm", nn.Identity())
        self.activation = layer.activation

    def forward(self, steps: Tensor) -> Tensor:
        hidden = self.product(steps.unfold(0, self.size, self.stride).mT.flatten(1).contiguous())
        if not isinstance(norm := self.norm, nn.GroupNorm):
            return self.activation(norm(hidden))
        # Each channel is a group of its own, so this is a batch norm over the steps.
        own = functional.batch_norm(hidden, None, None, norm.weight, norm.bias, True, eps=norm.eps)
        return self.activation(own)
