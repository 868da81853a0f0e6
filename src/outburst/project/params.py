"""All of a project's settings, checked at once before any long work."""

from typing import Literal

from outburst.base.errors import OutburstError, listing
from outburst.base.settings import Settings
from outburst.base.tasks import Task
from outburst.base.workspace import PARAMS, Project, checked
from outburst.corpora.splits.rule import SplitRule
from outburst.extraction.workers import Compute
from outburst.reporting.settings import Report
from outburst.tasks.bursts.settings import Bursts
from outburst.tasks.clips.settings import Clips
from outburst.training.settings import Train


class Params(Settings):
    train: Train
    split: SplitRule
    clips: Clips | None = None
    bursts: Bursts | None = None
    report: Report
    tables: tuple[Task, ...]
    analyses: tuple[Literal["transfer", "layers", "cues", "noise", "amount", "labels"], ...] = ()
    compute: Compute


def read_params(project: Project) -> Params:
    params = checked("", Params, project.params)
    if stray := set(params.tables) - set(project.tasks):
        raise OutburstError(
            f"{PARAMS}: tables names {listing(stray)}, but the project has only "
            f"{listing(project.tasks)}."
        )
    if params.analyses and not params.clips:
        raise OutburstError(f"{PARAMS}: analyses are of clips, which this project does not have.")
    return params
