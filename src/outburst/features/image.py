"""A vector from a vision transformer of `timm`, such as DINO, that looks at the mel spectrogram."""

import json
from typing import Self

from pydantic import Field

from outburst.base.errors import OutburstError
from outburst.features.extractor import Encode
from outburst.features.weights import Pretrained


class MelImage(Pretrained):
    kind: str = "image"
    model: str = "timm/vit_small_patch16_224.dino"
    bands: int = Field(128, ge=16, le=256, multiple_of=16)
    hop: int = Field(256, ge=64, le=1024)
    log: bool = True
    by_band: bool = True

    def pinned(self) -> Self:
        pinned = super().pinned()
        config = json.loads((pinned.folder() / "config.json").read_text())
        if not config.get("architecture", "").startswith("vit_"):
            raise OutburstError(f"{self.model} is not one of timm's vision transformers (vit_*)")
        return pinned

    def load(self, device: str) -> Encode:
        from outburst.features.compute import BatchedEncoder
        from outburst.features.image_network import ImageNetwork

        network = ImageNetwork(self)
        return BatchedEncoder(network, device, equal_size=network.padded_length)
