"""From a corpus on disk to checked tables, or to one report of all that is wrong with it."""

from pathlib import Path

import numpy as np
import pandas as pd

from outburst.base.errors import listing
from outburst.base.tasks import Task
from outburst.corpora.checks.alignment import align
from outburst.corpora.checks.groups import check_leaks, find_duplicates, link_groups
from outburst.corpora.checks.sounds import check_sounds
from outburst.corpora.checks.survey import Survey
from outburst.corpora.corpus import COLUMN, FINAL, Corpus, Summary, Target
from outburst.corpora.draft import item_names
from outburst.corpora.findings import Findings
from outburst.corpora.layouts.detect import read_draft
from outburst.corpora.source import DEMO, Source, corpus_folder, corpus_path
from outburst.corpora.splits.protocol import make_splits, read_given
from outburst.corpora.splits.rule import SplitRule
from outburst.corpora.tables.spelling import canonical

_ITEMS = [
    "file",
    "path",
    "recording",
    "channel",
    "start",
    "end",
    "seconds",
    "sound",
    "speaker",
    "group",
]
_RATINGS = {"item": "int64", "target": "str", "rater": "str", "frame": "int64", "value": "float64"}


def read_corpus(
    task: Task, source: Source, rule: SplitRule | None, *, root: Path, memo: Path | None
) -> Corpus:
    """Read, check and split a corpus. What is learnt of its audio is kept in the folder `memo`.

    With no `rule` the corpus is only to be scored: it keeps its own split, or else is all test.
    """
    findings = Findings()
    path = corpus_path(source, task, root)
    if source.path == DEMO:
        from outburst.corpora.demo import demo  # SciPy is slow to import

        demo.write_demo(task, path)
        source = source.model_copy(update={"targets": source.targets or demo.TARGETS[task]})
    draft = read_draft(task, path, source, findings)
    rows, given = read_given(draft.rows, rule or SplitRule(), findings)
    channel = rows.channel.mask(rows.channel == "", source.channel or "")
    rows = rows.assign(channel=channel.str.strip().str.lower())

    labels = draft.labels.reindex(rows.index)
    if task == "bursts":
        rows = _leave_out(rows, ~rows.index.isin(draft.traces), "has no ratings", findings)
    elif not findings.problems:  # else a label that is faulty would pass for one that is absent
        to_predict = (rows.split == "test") & (given == "split")
        rows = _leave_out(rows, labels.isna().all(axis=1) & ~to_predict, "has no label", findings)
    _stop_if_empty(rows, findings)

    rows = check_sounds(rows, task, Survey(corpus_folder(source, task, root), memo), findings)
    silent_test_files = sorted(rows.file[rows.silent & (rows.split == "test")])
    rows = _leave_out(rows, rows.silent, "silent", findings)
    rows = rows.sort_values(
        ["path", "start", "end", "track", "file", "channel"], na_position="first"
    )
    if task == "bursts":
        names, ratings = align(rows[rows.sound != ""], draft.traces, source.targets, findings)
        targets = [Target(name=name) for name in names]
        rated = rows.index.isin([] if ratings is None else ratings["item"].unique())
        if not findings.problems:
            rows = _leave_out(rows, ~rated, "has no ratings", findings)
    else:
        ratings = draft.ratings
        targets = _clip_targets(labels.loc[rows.index], source, findings, to_learn=bool(rule))
    if given and rule:
        check_leaks(rows, given, findings)
    _stop_if_empty(rows, findings)
    findings.stop_at_problems()

    ratings = _renumber(ratings, rows.index)
    labels, rows = labels.loc[rows.index].reset_index(drop=True), rows.reset_index(drop=True)
    rows["group"] = link_groups(rows, findings)
    if rule:
        splits, protocol = make_splits(rows, given, task, draft.folds, rule, findings)
    else:
        splits, protocol = pd.DataFrame({FINAL: rows.split.replace("", "test")}), "none"
    _note_unknown_speakers(rows, findings)
    summary = Summary(
        layout=draft.layout,
        targets=targets,
        protocol=protocol,
        hours=float(rows.seconds.sum()) / 3600,
        speakers=rows.speaker[rows.speaker != ""].nunique(),
        combine=source.combine,
        synthetic=source.path == DEMO,
        left_out=dict(sorted(findings.left_out.items())),
        duplicates=find_duplicates(rows),
        notes=sorted(findings.notes),
        submissions=draft.submissions,
        silent_test_files=silent_test_files,
    )
    further = [column for column in rows if column.startswith(COLUMN)]
    items = rows.assign(channel=rows.track)[_ITEMS + further]
    return Corpus(items, labels, splits, ratings, summary)


def _leave_out(
    rows: pd.DataFrame, chosen: pd.Series | np.ndarray, reason: str, findings: Findings
) -> pd.DataFrame:
    findings.left_out |= dict.fromkeys(item_names(rows[chosen]), reason)
    return rows[~chosen]


def _stop_if_empty(rows: pd.DataFrame, findings: Findings) -> None:
    if rows.empty:
        findings.problem("Nothing to learn from", "No audio has both a sound and a label.")
        findings.stop_at_problems()


def _clip_targets(
    labels: pd.DataFrame, source: Source, findings: Findings, *, to_learn: bool
) -> list[Target]:
    targets = []
    for name, column in labels.items():
        values = column.dropna().unique()
        if len(values) < 2 and to_learn and not findings.problems:
            held = f"is {listing(values)} for every clip" if len(values) else "has no labels"
            findings.problem("Targets", f"{name} {held}, so nothing can be learnt. Leave it out.")
        classes = () if column.dtype == float else tuple(sorted(values))
        targets.append(Target(name=name, classes=classes))
    if targets and (stray := set(map(canonical, source.classes)) - set(map(canonical, labels))):
        findings.problem(
            "Targets",
            f"`classes` names {listing(sorted(stray))}, but the targets are {listing(labels)}.",
        )
    return targets


def _renumber(ratings: pd.DataFrame | None, kept: pd.Index) -> pd.DataFrame:
    """The ratings of the rows in `kept`, by their positions in it."""
    if ratings is None:
        return pd.DataFrame(columns=list(_RATINGS)).astype(_RATINGS)
    ratings = ratings.assign(item=kept.get_indexer(ratings["item"]))[list(_RATINGS)]
    ratings = ratings[ratings["item"] >= 0].astype(_RATINGS)
    return ratings.sort_values(["item", "target", "rater", "frame"], ignore_index=True)


def _note_unknown_speakers(rows: pd.DataFrame, findings: Findings) -> None:
    unknown = int((rows.speaker == "").sum())
    if unknown:
        which = (
            "The corpus names no speakers"
            if unknown == len(rows)
            else f"No speaker is named for {unknown} of {len(rows)} rows"
        )
        findings.note(
            f"{which}, so nothing shows that a voice stays on one side of a split. "
            "Scores may be too kind."
        )
