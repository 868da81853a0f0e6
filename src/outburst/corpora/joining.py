"""Several checked corpora as one, before the split."""

from collections.abc import Mapping
from itertools import combinations

import pandas as pd

from outburst.base.errors import listing
from outburst.corpora.checks.ratings import plainly_differ
from outburst.corpora.corpus import COLUMN, Target
from outburst.corpora.draft import Draft
from outburst.corpora.findings import Findings
from outburst.corpora.tables.cells import names
from outburst.corpora.tables.spelling import canonical

RATINGS = {"item": "int64", "target": "str", "rater": "str", "frame": "int64", "value": "float64"}


def join_drafts(drafts: Mapping[str, Draft], findings: Findings) -> Draft:
    """One draft whose rows are numbered from 0. Targets and classes meet by name."""
    spelt: dict[str, str] = {}
    for target in (target for draft in drafts.values() for target in draft.targets):
        spelt.setdefault(canonical(target.name), target.name)
    rows, labels, ratings, first = [], [], [], 0
    for name, draft in drafts.items():
        ours = {target.name: spelt[canonical(target.name)] for target in draft.targets}
        rows.append(draft.rows.assign(corpus=name))
        labels.append(draft.labels.reindex(draft.rows.index).rename(columns=ours))
        if draft.ratings is not None:
            item = draft.rows.index.get_indexer(draft.ratings["item"])
            own = draft.ratings.assign(item=item + first, target=draft.ratings.target.map(ours))
            ratings.append(own[item >= 0][list(RATINGS)])
        first += len(draft.rows)
    for name in spelt.values():
        _check_comparable(name, drafts, findings)
    findings.stop_at_problems()

    joined = pd.concat(rows, ignore_index=True)
    joined = joined.fillna({column: "" for column in joined if column.startswith(COLUMN)})
    table = pd.concat(labels, ignore_index=True).reindex(joined.index)
    for name in (name for name in table if table[name].dtype != float):
        table[name] = names(table[name].fillna("").astype("str")).replace("", None)
    long = pd.concat([pd.DataFrame(columns=list(RATINGS)), *ratings]).astype(RATINGS)
    alone = next(iter(drafts.values())) if len(drafts) == 1 else None
    return Draft(
        layout=alone.layout if alone else ", ".join(f"{n}: {d.layout}" for n, d in drafts.items()),
        rows=joined,
        labels=table,
        ratings=long.sort_values(["item", "target", "rater", "frame"], ignore_index=True),
        targets=[target_of(name, table.get(name)) for name in spelt.values()],
        unlabelled=pd.concat([d.unlabelled.assign(corpus=name) for name, d in drafts.items()]),
        silent_test_files=alone.silent_test_files if alone else [],
        by_session=bool(alone and alone.by_session),
        folds=alone.folds if alone else Draft.folds,
        submissions=alone.submissions if alone else {},
    )


def target_of(name: str, labels: pd.Series | None) -> Target:
    if labels is None or labels.dtype == float:
        return Target(name=name)
    return Target(name=name, classes=tuple(sorted(labels.dropna().unique())))


def _check_comparable(name: str, drafts: Mapping[str, Draft], findings: Findings) -> None:
    own = {
        corpus: target
        for corpus, draft in drafts.items()
        for target in draft.targets
        if canonical(target.name) == canonical(name)
    }
    classes = {corpus: set(map(canonical, t.classes)) for corpus, t in own.items() if t.classes}
    if len(own) < 2:
        return
    if 0 < len(classes) < len(own):
        findings.problem(
            "Targets",
            f"{name} holds classes in {listing(classes)} and numbers in "
            f"{listing(set(own) - set(classes))}. Make them alike with `map`, or rename one.",
        )
    elif classes:
        for corpus, known in classes.items():
            others = set().union(*(each for other, each in classes.items() if other != corpus))
            if len(known & others) < 2:
                findings.problem(
                    "Targets",
                    f"{corpus} shares fewer than two classes of {name} with the others: it has "
                    f"{listing(sorted(known))}, and they have {listing(sorted(others))}. Give "
                    "them the same names with `map`.",
                )
    else:
        _check_scales(name, {c: (drafts[c], t.name) for c, t in own.items()}, findings)


def _check_scales(name: str, own: Mapping[str, tuple[Draft, str]], findings: Findings) -> None:
    ranges = {}
    for corpus, (draft, target) in own.items():
        if target in draft.labels or draft.ratings is None:
            values = draft.labels[target]
        else:
            values = draft.ratings.value[draft.ratings.target == target]
        ranges[corpus] = (values.min(), values.max())
    stated = {corpus for corpus, (draft, target) in own.items() if target in draft.scaled}
    for one, other in combinations(ranges, 2):
        if not {one, other} <= stated and plainly_differ(ranges[one], ranges[other]):
            findings.problem(
                "Ratings on different scales",
                f"{name} runs from {ranges[one][0]:g} to {ranges[one][1]:g} in {one}, and from "
                f"{ranges[other][0]:g} to {ranges[other][1]:g} in {other}. "
                f"Give each a description with its ends, as `scale: {{{name}: [1, 5]}}`.",
            )
