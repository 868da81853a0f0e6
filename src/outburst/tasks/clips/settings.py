"""The `clips` section of the settings. It imports no torch, so it is checked at once."""

from typing import Any, Literal

from pydantic import Field, PositiveInt, field_validator

from outburst.audio.clips import Augmentation, ClipAudio
from outburst.base.plugins import is_plugin
from outburst.base.settings import Settings
from outburst.corpora.source import Sources


class ClipsHead(Settings):
    network: str = "sra-ta"
    attention: bool = True
    temporal: bool = True
    width: int = Field(256, ge=0, le=4096, multiple_of=2)
    merge: int = Field(1, ge=1, le=50)
    towers: tuple[PositiveInt, ...] = Field((256,), min_length=1)
    dropout: float = Field(0.6, ge=0, lt=1)
    bounded: bool = False
    with_linear: bool = True
    gate: bool = False
    rejoin: bool = False
    balance_classes: bool = False
    smoothing: float = Field(0.1, ge=0, lt=1)
    standardise: bool = True
    centre: Literal["none", "corpus", "speaker"] = "none"
    start_from: str | None = None
    other_speakers: bool = False
    batch: int = Field(64, ge=2)
    fine_tune: int = Field(0, ge=0)
    fine_tune_rate: float = Field(0.1, gt=0, le=1)

    @field_validator("network")
    @classmethod
    def _is_known(cls, network: str) -> str:
        if network not in ("sra-ta", "linear") and not is_plugin(network):
            raise ValueError("it must be sra-ta, linear, or your own as module:Class")
        return network


class Clips(Settings):
    corpus: Sources
    audio: ClipAudio
    augment: Augmentation
    features: dict[str, dict[str, Any]]
    head: ClipsHead
