"""All that is scored about one task's held-out predictions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from math import comb
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from outburst.base.digest import digest_bytes, digest_json
from outburst.base.errors import OutburstError, listing
from outburst.base.tasks import task_module
from outburst.corpora.corpus import TEST_SET, Corpus
from outburst.corpora.tables.channel_names import channel_name
from outburst.evaluation.board import HEADLINES, NAMES, Board, Measure, make_board
from outburst.scores.intervals import Estimate, by_seed, estimate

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

    @property
    def marks(self) -> list[str]:
        """Why the scores are not plain held-out ones."""
        return [*self.corpus.summary.marks, *self.outputs.attrs.get("marks", ())]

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
        headline, rows = self.splits[0], list[dict[str, Any]]()

        def add(split: str, subset: str, model: str, found: Mapping[Measure, Estimate]) -> None:
            names = {"split": split, "subset": subset, "model": model}
            rows.extend(names | m._asdict() | asdict(each) for m, each in found.items())

        for split in self.splits:
            for model in self.outputs.model.unique():
                add(split, "", model, _estimates(self.board(split, model)))
        if "linear" in set(self.outputs.model):
            own, linear = (self.board(headline, model) for model in ("model", "linear"))
            gains = {m: estimate(own[m], minus=linear[m]) for m in own if m.metric in _BY_SUBSET}
            add(headline, "", "gain", gains)
        for subset, model, found in self._subsets(by):
            add(headline, subset, model, found)
        tested = self.rows(headline)
        corpora = tested.groupby(self.corpus.items.corpus.to_numpy()[tested["item"]])
        levels = [self._rules.chance(self.corpus, own) for _, own in corpora]
        chance = {m: float(np.mean([x[m] for x in levels if m in x])) for x in levels for m in x}
        for model, values in (("chance", chance), ("raters", self._rules.raters(self.corpus))):
            add(headline, "", model, {m: Estimate(v, None, None) for m, v in values.items()})
        table = pd.DataFrame(rows).astype({"low": float, "high": float})
        return table.assign(marks="; ".join(self.marks)) if self.marks else table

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
        if self.corpus.summary.corpora:
            parts["corpus"] = self.corpus.items.corpus.to_numpy()[rows["item"]]
        return pd.concat([table.reset_index(drop=True), parts], axis=1)

    def _subsets(self, by: Sequence[str]) -> Iterator[tuple[str, str, dict[Measure, Estimate]]]:
        """The scores of each group, and the gaps between groups."""
        rows, tally = self.rows(self.splits[0], every_seed=True), self._rules.tally
        for name, values in subset_columns(self.corpus, by).items():
            groups = dict(iter(rows.groupby(values.to_numpy()[rows["item"]])))
            groups.pop("", None)
            for value, own in groups.items():
                found = _estimates(make_board(self.corpus, own, tally), _BY_SUBSET)
                yield f"{name}: {value}", "model", found
            if len(groups) <= MOST_SUBSETS:
                boards = {v: make_board(self.corpus, own, tally, rows) for v, own in groups.items()}
                for pair, measure, gap in _gaps(boards):
                    yield f"{name}: {pair}", "gap", {measure: gap}


_BY_SUBSET = (*HEADLINES, "ccc")


def _estimates(board: Board, metrics: Sequence[str] = tuple(NAMES)) -> dict[Measure, Estimate]:
    return {
        measure: estimate(score)
        for measure, score in board.items()
        # With no burst matched, there is no direction to be right about.
        if measure.metric in metrics and (measure.metric != "direction" or score[0][0].sums.any())
    }


def _gaps(boards: Mapping[str, Board]) -> Iterator[tuple[str, Measure, Estimate]]:
    """For each measure, the highest group less the lowest, allowing for that choice of pair."""
    for measure in dict.fromkeys(m for b in boards.values() for m in b if m.metric in _BY_SUBSET):
        values = {name: by_seed(b[measure]).mean() for name, b in boards.items() if measure in b}
        if len(values) > 1:
            lowest, *_, highest = sorted(values, key=values.__getitem__)
            sides, pairs = (boards[highest][measure], boards[lowest][measure]), comb(len(values), 2)
            gap = estimate(sides[0], minus=sides[1], comparisons=pairs)
            yield f"{highest} minus {lowest}", measure, gap


def subset_columns(corpus: Corpus, by: Sequence[str]) -> dict[str, pd.Series]:
    """The columns that `by` names, or else every further one of the manifest with few values."""
    further = corpus.further
    always = {"corpus": corpus.items.corpus} if corpus.summary.corpora else {}
    always |= {TEST_SET: further[TEST_SET]} if TEST_SET in further else {}
    if not by:
        return always | {n: v for n, v in further.items() if 2 <= v.nunique() <= MOST_SUBSETS}
    known = {name.casefold(): v for name, v in further.items()} | {"speaker": corpus.items.speaker}
    return always | {name: known[name.casefold()] for name in by if name.casefold() in known}


def check_columns(corpora: Sequence[Corpus], by: Sequence[str]) -> None:
    if missing := [
        n for n in by if not any(n in subset_columns(corpus, [n]) for corpus in corpora)
    ]:
        valid = ["speaker", *sorted({name for corpus in corpora for name in corpus.further})]
        raise OutburstError(
            f"Scores cannot be given by {listing(missing)}. The columns are {listing(valid)}."
        )
