"""The `bursts` section of the settings. It imports no torch, so it is checked at once."""

from typing import Any, Literal

from pydantic import Field

from outburst.base.settings import Settings
from outburst.corpora.source import Sources
from outburst.scores.delta_rule import BurstRule


class BurstsHead(Settings):
    network: Literal["kfdcnn", "dcnn", "cnn", "ffn"] = "kfdcnn"
    width: int = Field(32, ge=1, le=1024)
    channels: int = Field(32, ge=1, le=1024)
    dropout: float = Field(0.2, ge=0, lt=1)
    feature_dropout: float = Field(0, ge=0, lt=1)
    tune_decision: bool = True
    with_linear: bool = False
    batch: int = Field(4, ge=1)


class Bursts(Settings):
    corpus: Sources
    labels: BurstRule
    features: dict[str, dict[str, Any]]
    head: BurstsHead
