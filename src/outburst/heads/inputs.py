"""The shapes of a clips head's features. A model's spec holds them, so there is no torch here."""

from collections.abc import Mapping

from pydantic import BaseModel


class Input(BaseModel, frozen=True):
    """The shape of one extractor's features."""

    layers: int
    width: int
    sequence: bool
    """Whether there are frames over time, and not one vector a window."""

    @property
    def size(self) -> int:
        return self.layers * self.width


def pooled_columns(inputs: Mapping[str, Input]) -> dict[str, tuple[slice, slice]]:
    """Where each input's means and standard deviations lie among the columns of `pool`."""
    columns, start = {}, 0
    for name, shape in inputs.items():
        middle = start + shape.size
        stop = middle + shape.size * shape.sequence
        columns[name], start = (slice(start, middle), slice(middle, stop)), stop
    return columns
