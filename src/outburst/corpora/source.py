"""The settings that say where a corpus is, how to read it and how to split it."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from outburst.base.settings import Settings
from outburst.corpora.tables.raters import Combine

DEMO = "synthetic-demo"
_DEMO_REVISION = 1


class Source(Settings):
    path: str = Field(min_length=1)
    """A manifest or a corpus folder."""
    targets: tuple[str, ...] = ()
    """Empty for the layout's default."""
    classes: tuple[str, ...] = ()
    """Targets that are classes although they look numeric."""
    channel: str | None = None
    """The channel of rows that name none."""
    combine: Combine = "mean"
    ratings: Literal["auto", "gold", "individual"] = "auto"
    """Which of RECOLA's ratings to read. `auto` is the gold standard where there is one."""

    @field_validator("targets", "classes", mode="before")
    @classmethod
    def _split_at_commas(cls, given: object) -> object:
        if given is None or isinstance(given, str):
            return [name.strip() for name in (given or "").split(",") if name.strip()]
        return given

    @field_validator("targets")
    @classmethod
    def _each_once(cls, targets: tuple[str, ...]) -> tuple[str, ...]:
        if len({name.casefold() for name in targets}) < len(targets):
            raise ValueError("name each target once")
        return targets


def corpus_path(source: Source, task: str, root: Path) -> Path:
    """The manifest or folder that `source` names, for the project at `root`."""
    if source.path == DEMO:
        return root.absolute() / ".outburst" / f"{DEMO}-{_DEMO_REVISION}" / task
    return root.absolute() / os.path.expanduser(source.path)


def corpus_folder(source: Source, task: str, root: Path) -> Path:
    """The folder that `Corpus.items.path` is relative to."""
    path = corpus_path(source, task, root)
    return path.parent if path.is_file() else path
