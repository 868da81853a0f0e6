"""The base of every settings class. The classes themselves sit beside the code that uses them."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _name_the_valid_settings(cls, given: Any) -> Any:
        if isinstance(given, dict) and (unknown := set(given) - set(cls.model_fields)):
            raise ValueError(
                f"there is no setting {', '.join(sorted(map(repr, unknown)))}; "
                f"the valid ones are {', '.join(cls.model_fields)}"
            )
        return given


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """
    >>> flattened({"train": {"lr": 1}})
    {'train.lr': 1}
    """
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        nested = isinstance(value, Mapping)
        flat |= flattened(value, f"{prefix}{name}.") if nested else {f"{prefix}{name}": value}
    return flat
