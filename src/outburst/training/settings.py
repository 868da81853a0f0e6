"""Settings of training. They import no torch, so that they are checked at once."""

from pydantic import Field

from outburst.base.settings import Settings


class Train(Settings):
    lr: float = Field(2e-3, gt=0, le=1)
    epochs: int = Field(30, ge=1)
    seed: int = Field(0, ge=0, lt=2**31)
    repeats: int = Field(1, ge=1, le=100)
    patience: int = Field(6, ge=1)
    weight_decay: float = Field(0.3, ge=0, le=10)
    average_weights: bool = True
    balance_corpora: bool = True
