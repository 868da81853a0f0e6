"""From corpora on disk to checked tables, or to one report of all that is wrong with them.

Each corpus is read and checked by itself. They are then joined, and split as one.
"""

from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.base.tasks import TASKS, Task, task_module
from outburst.corpora.checks.groups import check_leaks, find_duplicates, is_named, link_groups
from outburst.corpora.checks.ratings import bring_to_scale
from outburst.corpora.checks.survey import Survey
from outburst.corpora.corpus import COLUMN, FINAL, Corpus, Summary
from outburst.corpora.description import each_source
from outburst.corpora.draft import Draft
from outburst.corpora.findings import Findings
from outburst.corpora.joining import join_drafts
from outburst.corpora.layouts.suggest import name_advice, suggested_description
from outburst.corpora.source import DEMO, Source, Sources, corpus_folder, corpus_path
from outburst.corpora.splits.given import read_given
from outburst.corpora.splits.protocol import make_splits
from outburst.corpora.splits.rule import SplitRule
from outburst.corpora.tables.spelling import canonical

NO_SPEAKERS = "speakers unknown: a voice may be on both sides of the split"
LEAKS = "the corpus's own split has speakers or audio on both sides"
_ITEMS = "file path recording channel start end seconds sound speaker group corpus".split()
_UNLABELLED = ["file", "path", "start", "end", "channel", "speaker", "corpus"]


def guess_task(given: Sources | Source, root: Path) -> Task:
    """The task that a corpus is made for. The first takes whatever no other knows."""
    source, *_ = each_source(given, root).values()
    path = corpus_path(source, TASKS[0], root)
    return next((t for t in TASKS[1:] if task_module(t, "corpus").knows(path, source)), TASKS[0])


def read_corpus(
    task: Task, given: Sources | Source, rule: SplitRule | None, *, root: Path, memo: Path | None
) -> Corpus:
    """Read, check and split a task's corpora. What is learnt of their audio is kept in `memo`.

    With no `rule` the corpus is only to be scored: it keeps its own split, or else is all test.
    """
    findings, sources = Findings(), each_source(given, root)
    drafts, columns = {}, set()
    for name, source in sources.items():
        own = Findings() if name else findings
        drafts[name], column = _read_one(task, source, rule, root, memo, own)
        columns.add(column)
        findings.take(own, name)
    findings.stop_at_problems()
    draft = join_drafts(drafts, findings)
    found = {canonical(target.name) for target in draft.targets}
    if absent := [name for name in given.targets if canonical(name) not in found]:
        if len(sources) > 1:
            raise OutburstError(f"No corpus has the target {listing(absent)}. Leave it out.")
    column = columns.pop() if columns == {"split"} or len(sources) == 1 else ""
    if not column and columns - {""}:
        findings.note("The corpora do not all give a split, so they are cross-validated together.")
    if rule:
        task_module(task, "corpus").before_splitting(draft, column, rule, findings)
    corpus = _split(draft, column, rule, findings)
    about = {
        "combine": next(iter(sources.values())).combine,
        "corpora": [*filter(None, sources)],
        "synthetic": any(source.path == DEMO for source in sources.values()),
    }
    corpus = Corpus(**vars(corpus) | {"summary": corpus.summary.model_copy(update=about)})
    return task_module(task, "corpus").learnable(corpus) if rule else corpus


def _read_one(
    task: Task,
    source: Source,
    rule: SplitRule | None,
    root: Path,
    memo: Path | None,
    findings: Findings,
) -> tuple[Draft, str]:
    """One corpus's checked draft, and the column that gives its split."""
    own, path = task_module(task, "corpus"), corpus_path(source, task, root)
    if source.path == DEMO:
        from outburst.corpora.demo import demo  # SciPy is slow to import

        demo.write_demo(task, path)
        source = source.model_copy(update={"targets": source.targets or demo.TARGETS[task]})
    if not path.exists():
        raise OutburstError(f"The corpus {path} does not exist. Set `path` to where it is now.")
    try:
        draft, source = own.read(path, source, findings)
    except OutburstError as error:
        raise OutburstError(f"{error}{suggested_description(path, source)}") from None
    if "Missing audio" in findings.problems:
        findings.advice = suggested_description(path, source)
    rows, column = read_given(draft.rows, rule or SplitRule(), findings)
    channel = rows.channel.mask(rows.channel == "", source.channel or "")
    draft.rows = rows.assign(channel=channel.str.strip().str.lower())
    if rule and not (column or rule.no_speakers or rule.by == "corpus" or is_named(rows)):
        findings.problem(
            "No speakers",
            "The corpus names no speakers, or few, so a voice could be on both sides of a split "
            f"and flatter the scores. {name_advice(rows.path.tolist(), source, draft.layout)}\n  "
            "If nobody knows who speaks, --no-speakers (split.no_speakers) goes on, and marks the "
            "scores.",
        )
    survey = Survey(corpus_folder(source, task, root), memo)
    own.check(draft, source, survey, findings, own_split=column == "split")
    bring_to_scale(draft, source, findings)
    if column and rule and not rule.allow_leaks and not source.among_others:
        check_leaks(draft.rows, column, findings)
    return draft, column


def _split(draft: Draft, column: str, rule: SplitRule | None, findings: Findings) -> Corpus:
    rows, marks = draft.rows, []
    if rule and column:
        leaks = Findings() if rule.allow_leaks else findings
        check_leaks(rows, column, leaks)
        findings.stop_at_problems()
        marks += [LEAKS] if leaks.problems else []
    rows["group"] = link_groups(rows, findings)
    if rule:
        splits, protocol = make_splits(draft, column, rule, findings)
        marks += [] if column or rule.by == "corpus" or is_named(rows) else [NO_SPEAKERS]
    else:
        splits, protocol = pd.DataFrame({FINAL: rows.split.replace("", "test")}), "none"
    if 0 < (unknown := int((rows.speaker == "").sum())) < len(rows):
        findings.note(f"{unknown} of {len(rows)} rows are of no known speaker.")
    elif unknown and not marks:
        findings.note("The corpus names no speakers, so no voice is known to stay on one side.")
    summary = Summary(
        layout=draft.layout,
        targets=draft.targets,
        protocol=protocol,
        hours=float(rows.seconds.sum()) / 3600,
        speakers=len(rows[rows.speaker != ""].drop_duplicates(["corpus", "speaker"])),
        marks=marks,
        left_out=dict(sorted(findings.left_out.items())),
        duplicates=find_duplicates(rows),
        notes=sorted(findings.notes),
        submissions=draft.submissions,
        silent_test_files=draft.silent_test_files,
    )
    further = [name for name in rows if name.startswith(COLUMN)]
    items = rows.assign(channel=rows.track)[_ITEMS + further]
    unlabelled = draft.unlabelled[_UNLABELLED].sort_values(_UNLABELLED[1:], ignore_index=True)
    assert draft.ratings is not None
    return Corpus(items, draft.labels, splits, draft.ratings, unlabelled, summary)
