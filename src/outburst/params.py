"""All of a project's settings, checked at once before any long work."""

from typing import Any, Literal

from outburst.audio.clips import Augmentation, ClipAudio
from outburst.corpora.source import Source, SplitRule
from outburst.errors import OutburstError, listing
from outburst.extraction.workers import Compute
from outburst.heads.settings import BurstsHead, ClipsHead
from outburst.labels.bursts import BurstRule
from outburst.project import PARAMS, Project, checked
from outburst.reporting.settings import Report
from outburst.settings import Settings
from outburst.training.settings import Train


class Clips(Settings):
    corpus: Source
    audio: ClipAudio
    augment: Augmentation
    features: dict[str, dict[str, Any]]
    head: ClipsHead


class Bursts(Settings):
    corpus: Source
    labels: BurstRule
    features: dict[str, dict[str, Any]]
    head: BurstsHead


class Params(Settings):
    train: Train
    split: SplitRule
    clips: Clips | None = None
    bursts: Bursts | None = None
    report: Report
    tables: tuple[Literal["clips", "bursts"], ...]
    compute: Compute


def read_params(project: Project) -> Params:
    params = checked("", Params, project.params)
    if stray := set(params.tables) - set(project.tasks):
        raise OutburstError(
            f"{PARAMS}: tables names {listing(stray)}, but the project has only "
            f"{listing(project.tasks)}."
        )
    return params
