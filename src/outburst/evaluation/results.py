"""All that is scored about one task's held-out predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from outburst.base.digest import digest_bytes, digest_json
from outburst.base.errors import OutburstError, listing
from outburst.base.tasks import task_module
from outburst.corpora.corpus import Corpus
from outburst.corpora.tables.channels import channel_name
from outburst.evaluation.board import HEADLINES, Board, make_board
from outburst.scores.intervals import estimate

MOST_SUBSETS = 20
"""A manifest's column with more values than this is scored only on request."""


@dataclass(frozen=True)
class Results:
    task: str
    corpus: Corpus
    outputs: pd.DataFrame
    _boards: dict[tuple[str, str], Board] = field(default_factory=dict, init=False)

    @classmethod
    def read(cls, task: str, folder: Path) -> Self:
        return cls(
            task, Corpus.read(folder / "corpus"), pd.read_parquet(folder / "outputs.parquet")
        )

    @property
    def _rules(self) -> Any:
        return task_module(self.task, "scoring")

    @cached_property
    def splits(self) -> list[str]:
        """Those that have labels. The first gives the headline scores."""
        rows = {split: self.rows(split) for split in ("test", "val")}
        return [s for s in rows if not np.isnan(self._rules.truths(self.corpus, rows[s])).all()]

    def rows(self, split: str, model: str = "model", *, every_seed: bool = False) -> pd.DataFrame:
        outputs = self.outputs
        seeds = every_seed | (outputs.seed == outputs.seed.min())
        return outputs[(outputs.split == split) & (outputs.model == model) & seeds]

    def board(self, split: str, model: str = "model") -> Board:
        if (split, model) not in self._boards:
            rows = self.rows(split, model, every_seed=True)
            self._boards[split, model] = make_board(self.corpus, rows, self._rules.tally)
        return self._boards[split, model]

    def identity(self, split: str) -> str:
        """Equal for two results just when they hold the same audio, labels and speakers."""
        rows = self.rows(split)
        items = self.corpus.items.loc[rows["item"].unique()]
        cases = pd.DataFrame(self._rules.truths(self.corpus, rows).round(9))
        cases["recording"] = self.corpus.items.recording.to_numpy()[rows["item"]]
        hashes = np.sort(pd.util.hash_pandas_object(cases, index=False).to_numpy())
        targets = [target.model_dump() for target in self.corpus.summary.targets]
        groups = sorted(zip(items.recording, items.group, strict=True))
        return digest_json([digest_bytes(hashes.data), targets, groups])

    def scores(self, by: Sequence[str] = ()) -> pd.DataFrame:
        """A row for each `split`, `subset`, `model`, `target` and `metric`, with its interval."""
        boards = [
            (split, "", model, self.board(split, model))
            for split in self.splits
            for model in self.outputs.model.unique()
        ]
        headline = self.splits[0]
        boards += [(headline, subset, "model", board) for subset, board in self._subsets(by)]
        rows = [
            {"split": split, "subset": subset, "model": model, **figure._asdict()}
            | asdict(estimate(score))
            for split, subset, model, board in boards
            for figure, score in board.items()
            # With no burst matched, there is no direction to be right about.
            if figure.metric != "direction" or score[0][0].sums.any()
        ]
        levels = {
            "chance": self._rules.chance(self.corpus, self.rows(headline)),
            "raters": self._rules.raters(self.corpus),
        }
        rows += [
            {"split": headline, "subset": "", "model": model, **figure._asdict(), "value": value}
            for model, values in levels.items()
            for figure, value in values.items()
        ]
        return pd.DataFrame(rows).astype({"low": float, "high": float})

    def predictions(self) -> pd.DataFrame:
        """The first seed's. Under cross-validation each item has just its test rows."""
        rows = pd.concat([self.rows("test"), self.rows("val")])
        rows = self._rules.listed(self.corpus, rows).sort_values("item", kind="stable")
        table = self._rules.predictions(self.corpus, rows)
        # Rows that share a file are told apart by their part of it.
        parts = self.corpus.items[["channel", "start", "end"]].dropna(axis=1, how="all")
        parts = parts.loc[rows["item"]].reset_index(drop=True)
        if "channel" in parts:
            parts["channel"] = parts.channel.map(channel_name, na_action="ignore")
        return pd.concat([table.reset_index(drop=True), parts], axis=1)

    def _subsets(self, by: Sequence[str]) -> Iterator[tuple[str, Board]]:
        rows = self.rows(self.splits[0], every_seed=True)
        for name, values in subset_columns(self.corpus, by).items():
            for value, own in rows.groupby(values.to_numpy()[rows["item"]]):
                board = make_board(self.corpus, own, self._rules.tally)
                yield f"{name}: {value}", {f: s for f, s in board.items() if f.metric in HEADLINES}


def subset_columns(corpus: Corpus, by: Sequence[str]) -> dict[str, pd.Series]:
    """The columns that `by` names, or else every further one of the manifest with few values."""
    further = corpus.further
    if not by:
        return {name: v for name, v in further.items() if 2 <= v.nunique() <= MOST_SUBSETS}
    known = {name.casefold(): v for name, v in further.items()} | {"speaker": corpus.items.speaker}
    return {name: known[name.casefold()] for name in by if name.casefold() in known}


def check_columns(corpora: Sequence[Corpus], by: Sequence[str]) -> None:
    if missing := [n for n in by if not any(subset_columns(corpus, [n]) for corpus in corpora)]:
        valid = ["speaker", *sorted({name for corpus in corpora for name in corpus.further})]
        raise OutburstError(
            f"Scores cannot be given by {listing(missing)}. The columns are {listing(valid)}."
        )
