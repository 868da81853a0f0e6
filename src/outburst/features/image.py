"""A vector from a vision transformer of `timm`, such as DINO, that looks at the mel spectrogram."""

import json
from typing import ClassVar, Self

from pydantic import Field

from outburst.base.errors import OutburstError
from outburst.features.extractor import Encode
from outburst.features.weights import Pretrained


class MelImage(Pretrained):
    later_settings: ClassVar[tuple[str, ...]] = ("resize",)

    kind: str = "image"
    model: str = "timm/vit_small_patch16_224.dino"
    bands: int = Field(128, ge=16, le=256, multiple_of=16)
    hop: int = Field(256, ge=64, le=1024)
    log: bool = True
    by_band: bool = True
    resize: int = Field(0, ge=0, le=1024, multiple_of=16)
    """The side of a square picture with ImageNet's statistics; 0 keeps the spectrogram's shape."""

    def pinned(self) -> Self:
        pinned = super().pinned()
        config = json.loads((pinned.folder() / "config.json").read_text())
        if not config.get("architecture", "").startswith("vit_"):
            raise OutburstError(f"{self.model} is not one of timm's vision transformers (vit_*)")
        return pinned

    def load(self, device: str) -> Encode:
        from outburst.features.compute import BatchedEncoder
        from outburst.features.image_network import ImageNetwork

        picture = self.model_dump(include={"bands", "hop", "log", "by_band", "resize"})
        network = ImageNetwork(self.folder(), **picture)
        return BatchedEncoder(network, device, self._precision, equal_size=network.padded_length)
