"""What `model.json` says of a bursts model."""

from typing import TYPE_CHECKING, Literal

from outburst.models.spec import ModelSpec
from outburst.scores.delta_rule import BurstRule
from outburst.tasks.bursts.labels import Cut
from outburst.tasks.bursts.settings import BurstsHead

if TYPE_CHECKING:
    from outburst.tasks.bursts.model import BurstsModel


class Spec(ModelSpec):
    task: Literal["bursts"] = "bursts"
    widths: dict[str, int]
    head: BurstsHead
    rule: BurstRule
    cuts: dict[str, Cut]

    def build(self) -> BurstsModel:
        from outburst.tasks.bursts.model import BurstsModel

        return BurstsModel(self.widths, len(self.targets), self.head, self.rule)
