"""Settings of the heads. They import no torch, so that they are checked at once."""

from typing import Literal

from pydantic import Field, PositiveInt, field_validator

from outburst.plugins import is_plugin
from outburst.settings import Settings


class ClipsHead(Settings):
    network: str = "sra-ta"
    attention: bool = True
    temporal: bool = True
    width: int = Field(256, ge=0, le=4096, multiple_of=2)
    towers: tuple[PositiveInt, ...] = Field((256,), min_length=1)
    dropout: float = Field(0.6, ge=0, lt=1)
    bounded: bool = False
    with_linear: bool = True
    balance_classes: bool = False
    batch: int = Field(64, ge=2)
    fine_tune: int = Field(0, ge=0)
    fine_tune_rate: float = Field(0.1, gt=0, le=1)

    @field_validator("network")
    @classmethod
    def _is_known(cls, network: str) -> str:
        if network not in ("sra-ta", "linear") and not is_plugin(network):
            raise ValueError("it must be sra-ta, linear, or your own as module:Class")
        return network


class BurstsHead(Settings):
    network: Literal["kfdcnn", "dcnn", "cnn", "ffn"] = "kfdcnn"
    width: int = Field(32, ge=1, le=1024)
    channels: int = Field(32, ge=1, le=1024)
    dropout: float = Field(0.2, ge=0, lt=1)
    tune_decision: bool = True
    batch: int = Field(4, ge=1)
