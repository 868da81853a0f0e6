"""The base of every settings class. The classes themselves sit beside the code that uses them."""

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
