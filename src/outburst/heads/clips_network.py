"""The network that reads a window's features: the base of SRA-TA, and of a user's own."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from torch import Tensor, nn

from outburst.heads.batch import Batch
from outburst.heads.inputs import Input

if TYPE_CHECKING:
    from outburst.tasks.clips.settings import ClipsHead


class ClipsNetwork(nn.Module):
    """The base of a clips network, from standardised features to (windows, sum(outputs)).

    A numeric target has one output, in standard deviations; a class target has a logit a class.
    """

    def __init__(
        self, inputs: Mapping[str, Input], outputs: Sequence[int], settings: ClipsHead
    ) -> None:
        super().__init__()

    def forward(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def attention(self, batch: Batch) -> Tensor | None:
        """The weight (windows, frames) given to each frame, for the report."""
        return None
