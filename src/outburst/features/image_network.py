"""A vision transformer on a mel spectrogram at its own width."""

from typing import TYPE_CHECKING, Any

import timm
import torch
import torchaudio
from torch import Tensor, nn
from torch.nn import functional

from outburst.audio import RATE
from outburst.base.errors import OutburstError

if TYPE_CHECKING:
    from outburst.features.image import MelImage

RANGE_DB = 80
BANDS = 4


class ImageNetwork(nn.Module):
    """From sounds of one padded length to features (sounds, 1, 1, width)."""

    def __init__(self, settings: MelImage) -> None:
        super().__init__()
        self.settings = settings
        any_size = {"dynamic_img_size": True, "dynamic_img_pad": True}
        try:
            self.vit: Any = timm.create_model(f"local-dir:{settings.folder()}", True, **any_size)
        except TypeError:
            raise OutburstError(
                f"{settings.model} takes images of one size only. Choose a plain vision "
                "transformer, such as DINO or DINOv2."
            ) from None
        self.mel = torchaudio.transforms.MelSpectrogram(
            RATE, n_fft=1024, hop_length=settings.hop, n_mels=settings.bands, pad_mode="constant"
        )

    def padded_length(self, samples: int) -> int:
        """`samples` rounded up to whole columns of patches."""
        column = self.settings.hop * self.vit.patch_embed.patch_size[1]
        return -(-samples // column) * column

    def forward(self, sounds: Tensor, lengths: list[int]) -> tuple[Tensor, list[int]]:
        sounds = functional.pad(sounds, (0, self.padded_length(max(lengths)) - sounds.shape[1]))
        with torch.autocast(sounds.device.type, enabled=False):
            image = self.mel(sounds)[..., :-1]
        if self.settings.log:
            decibels = 10 * image.clamp(min=1e-10).log10()
            below_peak = decibels - decibels.amax(dim=(1, 2), keepdim=True)
            # From 0 to 1 like a pixel, then at the mean and spread of ImageNet's pixels.
            image = ((below_peak / RANGE_DB + 1).clamp(min=0).flip(1) - 0.45) / 0.225
        [patches] = self.vit.forward_intermediates(
            image[:, None].expand(-1, 3, -1, -1), 1, norm=True, intermediates_only=True
        )
        rows = patches.float().mean(dim=3)  # (sounds, width, rows of patches)
        pooled = functional.adaptive_avg_pool1d(rows, BANDS if self.settings.by_band else 1)
        return pooled.transpose(1, 2).reshape(len(sounds), 1, 1, -1), [1] * len(sounds)
