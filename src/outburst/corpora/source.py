"""The settings that say where a corpus is and how to read it."""

import os
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, field_validator

from outburst.base.settings import Settings
from outburst.corpora.tables.raters import Combine
from outburst.corpora.tables.spelling import canonical

DEMO = "synthetic-demo"
_DEMO_REVISION = 1


class Reading(Settings):
    """How to read a corpus, wherever it is."""

    name: str | None = None
    targets: tuple[str, ...] = ()
    """Empty for the layout's default."""
    classes: tuple[str, ...] = ()
    """Targets that are classes although they look numeric."""
    channel: str | None = None
    """The channel of rows that name none."""
    combine: Combine = "mean"
    ratings: Literal["auto", "gold", "individual"] = "auto"
    """Which of RECOLA's ratings to read. `auto` is the gold standard where there is one."""
    audio: str | None = None
    pattern: str | None = None
    join: str | None = None
    columns: dict[str, str | None] = Field(default_factory=dict)
    map: dict[str, dict[str, str | None]] = Field(default_factory=dict)
    scale: dict[str, tuple[float, float]] = Field(default_factory=dict)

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

    @field_validator("columns", "map", "scale", mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        """YAML reads `true` as no word, and an empty section as null."""
        if not isinstance(given, dict):
            return {} if given is None else given
        return {str(key): _text(value) for key, value in given.items()}

    @field_validator("scale")
    @classmethod
    def _two_ends(cls, scale: dict[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
        if any(first == last for first, last in scale.values()):
            raise ValueError("give the two ends of the scale, as in [1, 5]")
        return scale

    @property
    def describes_columns(self) -> bool:
        return bool(self.pattern or self.join or self.columns or self.map or self.scale)

    def map_of(self, column: str) -> dict[str, str | None]:
        return _by_name(self.map).get(canonical(column), {})

    def scale_of(self, column: str) -> tuple[float, float] | None:
        return _by_name(self.scale).get(canonical(column))

    def over(self, base: Reading) -> Self:
        """These settings, and those of `base` where these have none. Maps apply in turn."""
        merged = base.model_dump(include=set(Reading.model_fields))
        merged |= self.model_dump(exclude_defaults=True)
        merged["columns"] = base.columns | self.columns
        merged["scale"] = _by_name(base.scale) | _by_name(self.scale)
        merged["map"] = _by_name(base.map)
        for column, later in _by_name(self.map).items():
            folded, first = _by_name(later), base.map_of(column)
            chained = {key: folded.get(canonical(ours or ""), ours) for key, ours in first.items()}
            merged["map"][column] = chained | later
        return self.model_copy(update=merged)


class Source(Reading):
    """One corpus."""

    path: str = Field(min_length=1)
    """A manifest, a corpus folder or a description."""
    _among_others: bool = PrivateAttr(False)

    @property
    def among_others(self) -> bool:
        """Whether it is one of several corpora, which need not all have each target."""
        return self._among_others


class Sources(Reading):
    """The `corpus` section of a task. Its settings hold for every corpus."""

    path: str | tuple[str, ...] = Field(min_length=1)


def corpus_path(source: Source, task: str, root: Path) -> Path:
    """The manifest or folder that `source` names, for the project at `root`."""
    if source.path == DEMO:
        return root.absolute() / ".outburst" / f"{DEMO}-{_DEMO_REVISION}" / task
    return root.absolute() / os.path.expanduser(source.path)


def corpus_folder(source: Source, task: str, root: Path) -> Path:
    """The folder that `Corpus.items.path` is relative to."""
    path = corpus_path(source, task, root)
    return path.parent if path.is_file() else path


def _by_name[Value](settings: dict[str, Value]) -> dict[str, Value]:
    return {canonical(name): value for name, value in settings.items()}


def _text(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _text(inner) for key, inner in value.items()}
    return str(value) if isinstance(value, bool) else value
