"""A checked corpus: what the index stage writes and every later stage reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from outburst.corpora.tables.channel_names import channel_name
from outburst.corpora.tables.raters import Combine

FINAL = "final"
"""The column of `Corpus.splits` whose model is kept."""
COLUMN = "column:"
"""The prefix, in `Corpus.items`, of a manifest's further columns, such as sex or country."""


TEST_SET = "test set"
"""The further column that tells a corpus's test sets apart, where it has several."""


class Target(BaseModel, frozen=True):
    name: str
    classes: tuple[str, ...] = ()
    """Sorted class names; none for a numeric target."""

    @property
    def size(self) -> int:
        """How many outputs a model has for it."""
        return len(self.classes) or 1


def split_outputs(outputs: np.ndarray, targets: Sequence[Target]) -> list[np.ndarray]:
    """`outputs` (clips, outputs) by target: a rating (clips, 1) or each class's probability."""
    return np.split(outputs, np.cumsum([target.size for target in targets])[:-1], axis=1)


class Summary(BaseModel):
    layout: str
    targets: list[Target]
    protocol: str
    """How the corpus is split, in words."""
    hours: float
    speakers: int
    """0 where the corpus names none."""
    combine: Combine = "mean"
    """How several raters become one rating."""
    synthetic: bool = False
    corpora: list[str] = []
    """Their names, where several are joined."""
    marks: list[str] = []
    """Why the scores are not plain held-out ones, in a few words each. Shown wherever they are."""
    left_out: dict[str, str] = {}
    """The reason for each file that is not used."""
    duplicates: list[list[str]] = []
    notes: list[str] = []
    submissions: dict[str, list[str]] = {}
    """For Hume-VB, the targets of each A-VB task in use (High, Two, Culture, Type)."""
    silent_test_files: list[str] = []
    """Left out, yet a submission needs a row for each."""


@dataclass(frozen=True)
class Corpus:
    """The tables share one row order, which never depends on the manifest's."""

    items: pd.DataFrame
    """A row for each clip or rated recording, with a RangeIndex.

    `file` as the manifest spells it; `path` relative to the corpus's folder; `recording`, a hash
    of the file's bytes and the part used; `channel` (Int64, from 0, missing for the mean of all);
    `start` and `end` in seconds (NaN where not given); `seconds`; `sound`, a hash of its samples;
    `speaker` ("" where unknown); `corpus` ("" for a corpus on its own);
    `group`, equal for rows that must stay on one side of a split; and `column:NAME` as text.
    """
    labels: pd.DataFrame
    """Clips: a column for each target, float or text, missing where unrated. Bursts: no columns."""
    splits: pd.DataFrame
    """A column for each fit, holding each item's role in it.

    Roles are `train`; `val`, a validation set that the corpus gives; `dev`, one that is set aside
    from the training speakers; and `test`. Cross-validation has the columns `fold1`, `fold2`, ...
    and a `final` with no `test`. A fixed split has `final` alone. An item whose sound is also in
    another corpus's test set is `unused` in that fit.
    """
    ratings: pd.DataFrame
    """Each rater's ratings: `item`, `target`, `rater`, `frame`, `value`.

    Bursts: traces at 25 frames a second from the item's start, with no rows in gaps.
    Clips: raw ratings at frame 0, and no rows where the corpus has none.
    """
    unlabelled: pd.DataFrame
    """Clips that are listed with no label: `file`, `path`, `start`, `end`, `channel` as it is
    written, `speaker` and `corpus`. Their audio is not checked."""
    summary: Summary

    _TABLES = ("items", "labels", "splits", "ratings", "unlabelled")

    @property
    def scored_fits(self) -> list[str]:
        return [name for name in self.splits if name != FINAL] or [FINAL]

    @property
    def further(self) -> pd.DataFrame:
        """The manifest's further columns, under their own names."""
        columns = [name for name in self.items if name.startswith(COLUMN)]
        return self.items[columns].rename(columns=lambda name: name.removeprefix(COLUMN))

    def names(self, items: Sequence[int] | np.ndarray) -> list[str]:
        """Each item's file, with its corpus, times and channel where it has them."""
        names = []
        for row in self.items.loc[items].itertuples():
            part = [] if pd.isna(row.start) else [f"from {row.start:g} s"]
            part += [] if pd.isna(row.end) else [f"to {row.end:g} s"]
            part += [] if pd.isna(row.channel) else [f"channel {channel_name(row.channel)}"]
            file = f"{row.corpus}: {row.file}" if row.corpus else row.file
            names.append(f"{file} ({' '.join(part)})" if part else file)
        return names

    def marked(self, *marks: str) -> Self:
        summary = self.summary.model_copy(update={"marks": [*self.summary.marks, *marks]})
        return replace(self, summary=summary)

    def truth(self) -> np.ndarray:
        """The clips' labels (items, targets): ratings and class numbers, NaN where unrated."""
        columns = []
        for target in self.summary.targets:
            column = self.labels[target.name]
            numbers = {name: number for number, name in enumerate(target.classes)}
            columns.append((column.map(numbers) if numbers else column).to_numpy(float))
        return np.stack(columns, axis=1)

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name in self._TABLES:
            getattr(self, name).to_parquet(folder / f"{name}.parquet")
        (folder / "summary.json").write_text(self.summary.model_dump_json(indent=1), "utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        tables = {name: pd.read_parquet(folder / f"{name}.parquet") for name in cls._TABLES}
        # Parquet keeps no rows for a table with no columns.
        tables["labels"] = tables["labels"].reindex(tables["items"].index)
        summary = Summary.model_validate_json((folder / "summary.json").read_bytes())
        return cls(**tables, summary=summary)
