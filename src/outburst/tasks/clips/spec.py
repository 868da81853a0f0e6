"""What `model.json` says of a clips model."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from outburst.audio.clips import REVISION, ClipAudio
from outburst.base.errors import OutburstError
from outburst.base.plugins import is_plugin
from outburst.heads.inputs import Input
from outburst.models.spec import ModelSpec
from outburst.tasks.clips.settings import ClipsHead

if TYPE_CHECKING:
    from outburst.tasks.clips.model import ClipsModel


class Spec(ModelSpec):
    task: Literal["clips"] = "clips"
    audio: ClipAudio
    preprocessing: int = 1
    """The revision of the code that prepared its clips."""
    inputs: dict[str, Input]
    head: ClipsHead
    steps: dict[str, float] = Field(default_factory=dict)
    """For each rating, the change between two segments that makes an affective burst."""

    def model_post_init(self, context: object) -> None:
        if self.preprocessing != REVISION:
            raise OutburstError(
                "The model was trained with other code for preparing clips. "
                f"Use that code (Outburst {self.outburst}), or train again."
            )

    def build(self) -> ClipsModel:
        from outburst.tasks.clips.model import ClipsModel

        sizes = [target.size for target in self.targets]
        return ClipsModel(self.inputs, sizes, self.head, self.extractors)

    def plugins(self) -> list[str]:
        own = [self.head.network] if is_plugin(self.head.network) else []
        return super().plugins() + own
