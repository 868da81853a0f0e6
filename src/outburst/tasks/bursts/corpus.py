"""What makes a corpus one of rated recordings."""

from contextlib import suppress
from pathlib import Path

from outburst.base.errors import OutburstError
from outburst.corpora.checks.alignment import align
from outburst.corpora.checks.sounds import keep_sounding
from outburst.corpora.checks.survey import Survey
from outburst.corpora.corpus import Corpus, Target
from outburst.corpora.draft import Draft
from outburst.corpora.findings import Findings
from outburst.corpora.layouts import recola
from outburst.corpora.layouts.detect import find_manifest, read_listing, refuse_description
from outburst.corpora.source import Source
from outburst.corpora.splits.rule import SplitRule
from outburst.corpora.tables.described import header_keys
from outburst.corpora.tables.manifest import read_bursts
from outburst.corpora.tables.table import read_table


def knows(path: Path, source: Source) -> bool:
    if not path.is_file():
        return bool(recola.find_release(path) or find_manifest(path, "bursts"))
    with suppress(OutburstError):  # reading it as clips then says what is wrong
        return "ratings" in {
            *read_table(path, path.name, header_keys(source), Findings()).headers,
            *source.columns,
        }
    return False


def read(path: Path, source: Source, findings: Findings) -> tuple[Draft, Source]:
    if file := find_manifest(path, "bursts"):
        _, table, source = read_listing(file, "bursts", source, findings)
        return read_bursts(table, file.parent, source, findings), source
    if release := recola.find_release(path):
        refuse_description(release.name, source)
        return recola.read_recola(path, release, source, findings), source
    raise OutburstError(
        f"{path} is not a release of RECOLA. For other rated recordings, name a manifest "
        "with the columns `file` and `ratings`."
    )


def check(
    draft: Draft, source: Source, survey: Survey, findings: Findings, *, own_split: bool
) -> None:
    draft.leave_out(~draft.rows.index.isin(draft.traces), "has no ratings", findings)
    keep_sounding(draft, survey, findings, short=False)
    names, draft.ratings = align(draft.rows[draft.rows.sound != ""], draft.traces, source, findings)
    rated = [] if draft.ratings is None else draft.ratings["item"].unique()
    if not findings.problems:
        draft.leave_out(~draft.rows.index.isin(rated), "has no ratings", findings)
        draft.targets = [Target(name=name) for name in names]


def before_splitting(draft: Draft, given: str, rule: SplitRule, findings: Findings) -> None:
    """The labels come after the split, as each fit has its own threshold."""


def learnable(corpus: Corpus) -> Corpus:
    findings, rated = Findings(), corpus.ratings.groupby("target").item.unique()
    for fit, roles in corpus.splits.items():
        for name in (target.name for target in corpus.summary.targets):
            if not (roles[rated.get(name, [])] == "train").any():
                findings.problem(
                    "Targets",
                    f"No training recording of {fit!r} has a rating of {name}, so nothing can be "
                    "learnt. Leave it out of the targets, or rate more speakers.",
                )
    findings.stop_at_problems()
    return corpus
