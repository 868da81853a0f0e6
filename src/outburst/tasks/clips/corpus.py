"""What makes a corpus one of labelled clips, and whether a model can be learnt from it."""

from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.checks.sounds import keep_sounding
from outburst.corpora.checks.survey import Survey
from outburst.corpora.corpus import Corpus
from outburst.corpora.draft import Draft
from outburst.corpora.findings import Findings
from outburst.corpora.joining import target_of
from outburst.corpora.layouts import hume, recola
from outburst.corpora.layouts.detect import find_manifest, read_listing, refuse_description
from outburst.corpora.source import Source
from outburst.corpora.splits.rule import SplitRule
from outburst.corpora.tables.manifest import read_clips
from outburst.corpora.tables.spelling import canonical

OWN_CLASSES = "each corpus's clips are scored among its own classes"


def read(path: Path, source: Source, findings: Findings) -> tuple[Draft, Source]:
    if not find_manifest(path, "clips"):
        if recola.find_release(path):
            raise OutburstError(f"{path} is RECOLA, whose ratings are traces. Use --bursts.")
        if hume.is_hume(path):
            refuse_description(hume.LAYOUT, source)
            return hume.read_hume(path, source, findings), source
    layout, table, source = read_listing(path, "clips", source, findings)
    return read_clips(layout, table, source, findings), source


def check(
    draft: Draft, source: Source, survey: Survey, findings: Findings, *, own_split: bool
) -> None:
    labels = draft.labels.reindex(draft.rows.index)
    # A label that is faulty must not pass for one that is absent.
    unlabelled = labels.isna().all(axis=1) & (not findings.problems)
    unlabelled &= ~((draft.rows.split == "test") & own_split)  # those are there to be predicted
    draft.unlabelled = draft.rows[unlabelled]
    draft.leave_out(unlabelled, "has no label", findings)
    keep_sounding(draft, survey, findings, short=True)
    draft.labels = labels.loc[draft.rows.index]
    draft.targets = [target_of(str(name), column) for name, column in draft.labels.items()]
    stray = set(map(canonical, source.classes)) - set(map(canonical, labels))
    if stray and draft.targets and not source.among_others:
        findings.problem(
            "Targets",
            f"`classes` names {listing(sorted(stray))}, but the targets are {listing(labels)}.",
        )


def before_splitting(draft: Draft, given: str, rule: SplitRule, findings: Findings) -> None:
    for name, column in draft.labels.items():
        if len(values := column.dropna().unique()) < 2:
            held = f"is {listing(values)} for every clip" if len(values) else "has no labels"
            findings.problem("Targets", f"{name} {held}, so nothing can be learnt. Leave it out.")
    findings.stop_at_problems()
    # Left out of training, a corpus could never be right about a class that it alone has.
    if rule.by == "corpus" and draft.rows.corpus.nunique() > 1:
        draft.labels = shared_classes(draft.labels, draft.rows.corpus)
    if given != "split" and (unlabelled := draft.labels.isna().all(axis=1)).any():
        draft.leave_out(unlabelled, "has no label that the corpora share", findings)
        kept = draft.rows.index
        assert draft.ratings is not None
        ratings = draft.ratings.assign(item=kept.get_indexer(draft.ratings["item"]))
        draft.ratings = ratings[ratings["item"] >= 0].reset_index(drop=True)
        draft.rows = draft.rows.reset_index(drop=True)
        draft.labels = draft.labels.loc[kept].reset_index(drop=True)
    draft.targets = [target_of(str(name), column) for name, column in draft.labels.items()]


def shared_classes(labels: pd.DataFrame, corpus: pd.Series) -> pd.DataFrame:
    """`labels` without the classes that only one corpus has."""
    return labels.apply(
        lambda column: (
            column
            if column.dtype == float
            else column.where(corpus.groupby(column).transform("nunique") > 1)
        )
    )


def learnable(corpus: Corpus) -> Corpus:
    """The corpus with its marks, if every fit can learn all that it is scored on."""
    findings, labels = Findings(), corpus.labels
    for fit, roles in corpus.splits.items():
        training = labels[roles == "train"]
        for target in corpus.summary.targets:
            name, known = target.name, set(training[target.name].dropna())
            scored = set(labels[name][roles.isin(["val", "test"])].dropna())
            if len(known) < 2:
                findings.problem(
                    "Targets",
                    f"{name} has fewer than two values among the training clips of {fit!r}, so "
                    "nothing can be learnt. Leave it out of the targets, or label more speakers.",
                )
            elif target.classes and (unseen := sorted(scored - known)):
                findings.problem(
                    "Classes that cannot be learnt",
                    f"No training clip of {fit!r} has the {name} {listing(unseen)}, which it is "
                    "scored on. Label more speakers, or leave the class out with "
                    f"`map: {{{name}: {{{unseen[0]}: null}}}}`.",
                )
    findings.stop_at_problems()
    classes = labels[[target.name for target in corpus.summary.targets if target.classes]]
    counts = classes.groupby(corpus.items.corpus).nunique()
    differ = ((counts > 0) & (counts < classes.nunique())).any(axis=None)
    return corpus.marked(OWN_CLASSES) if differ else corpus
