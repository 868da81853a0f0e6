"""The `split` section of the settings."""

from typing import Literal

from pydantic import Field, field_validator

from outburst.base.settings import Settings


class SplitRule(Settings):
    folds: int = Field(0, ge=0, le=1000)
    """0 is the corpus's own protocol."""
    validation: float = Field(0.15, ge=0, le=0.5)
    """The share of the training items that is set aside, by whole groups, at least one."""
    seed: int = Field(0, ge=0)
    by: Literal["speaker", "corpus"] = "speaker"
    no_speakers: bool = False
    allow_leaks: bool = False

    @field_validator("folds")
    @classmethod
    def _not_one(cls, folds: int) -> int:
        if folds == 1:
            raise ValueError("use 0 for the corpus's own protocol, or 2 or more")
        return folds
