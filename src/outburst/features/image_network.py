"""A vision transformer on a mel spectrogram."""

from pathlib import Path
from typing import Any

import timm
import torch
import torchaudio
from torch import Tensor, nn
from torch.nn import functional

from outburst.audio import RATE
from outburst.base.errors import OutburstError

RANGE_DB = 80
BANDS = 4
PIXEL_MEAN, PIXEL_STD = 0.45, 0.225  # ImageNet's


class ImageNetwork(nn.Module):
    """From sounds of one padded length to features (sounds, 1, 1, width)."""

    def __init__(
        self, folder: Path, *, bands: int, hop: int, log: bool, by_band: bool, resize: int
    ) -> None:
        super().__init__()
        self.hop, self.log, self.by_band, self.resize = hop, log, by_band, resize
        any_size = {"dynamic_img_size": True, "dynamic_img_pad": True}
        try:
            self.vit: Any = timm.create_model(f"local-dir:{folder}", True, **any_size)
        except TypeError:
            raise OutburstError(
                f"The model in {folder} takes images of one size only. Choose a plain vision "
                "transformer, such as DINO or DINOv2."
            ) from None
        self.mel = torchaudio.transforms.MelSpectrogram(
            RATE, n_fft=1024, hop_length=hop, n_mels=bands, pad_mode="constant"
        )

    def padded_length(self, samples: int) -> int:
        """`samples` rounded up to whole columns of patches, unless the picture is resized."""
        column = self.hop * (1 if self.resize else self.vit.patch_embed.patch_size[1])
        return -(-samples // column) * column

    def forward(self, sounds: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        sounds = functional.pad(sounds, (0, self.padded_length(sounds.shape[1]) - sounds.shape[1]))
        with torch.autocast(sounds.device.type, enabled=False):
            image = self._picture(self.mel(sounds)[:, None, :, :-1])
        [patches] = self.vit.forward_intermediates(
            image.expand(-1, 3, -1, -1), 1, norm=True, intermediates_only=True
        )
        rows = patches.float().mean(dim=3)  # (sounds, width, rows of patches)
        pooled = functional.adaptive_avg_pool1d(rows, BANDS if self.by_band else 1)
        return pooled.transpose(1, 2).reshape(len(sounds), 1, 1, -1), torch.ones_like(lengths)

    def _picture(self, power: Tensor) -> Tensor:
        if not (self.log or self.resize):
            return power
        # From 0 to 1 like a pixel, then at the mean and standard deviation of ImageNet's pixels.
        pixels = power.clamp(min=1e-10) / power.amax(dim=(2, 3), keepdim=True).clamp(min=1e-10)
        if self.log:
            pixels = (10 * pixels.log10() / RANGE_DB + 1).clamp(min=0).flip(2)
        if self.resize:
            pixels = functional.interpolate(pixels, self.resize, mode="bilinear")
        return (pixels - PIXEL_MEAN) / PIXEL_STD
