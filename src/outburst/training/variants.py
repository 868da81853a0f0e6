"""A model that a paper's table compares."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variant[Head]:
    name: str
    inputs: list[str]
    head: Head
    against: str | None = None
    """The variant that the paper claims this one beats."""
