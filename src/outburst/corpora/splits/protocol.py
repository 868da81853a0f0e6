"""The protocol: which role each item has in each fit."""

import re

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.checks.groups import FEWEST_GROUPS
from outburst.corpora.corpus import FINAL
from outburst.corpora.draft import Draft
from outburst.corpora.findings import Findings
from outburst.corpora.splits.folds import Strata, deal_folds, set_aside, strata_of
from outburst.corpora.splits.rule import SplitRule

_MORE = "Add speakers or recordings, or check the `speaker` and `session` columns."


def make_splits(
    draft: Draft, given: str, rule: SplitRule, findings: Findings
) -> tuple[pd.DataFrame, str]:
    """The roles, as `Corpus.splits` has them, and the protocol in words."""
    rows, strata = draft.rows, strata_of(draft.rows, draft.labels)
    train = pd.Series("train", rows.index, dtype="str")
    if given == "split":
        if "train" not in set(rows.split):
            raise OutburstError(
                "No labelled row has the split train. Give some, or set split.folds."
            )
        fits, protocol = {FINAL: rows.split}, "the corpus's own split"
    else:
        fold, protocol = _choose_folds(draft, strata, given, rule, findings)
        fits = {f"fold{k + 1}": train.mask(fold == k, "test") for k in range(fold.max() + 1)}
        if rule.by == "corpus":
            fits = {name: apart_from_test(roles, rows.group) for name, roles in fits.items()}
        fits[FINAL] = train
    splits = {name: with_dev(roles, rows.group, strata, name, rule) for name, roles in fits.items()}
    return pd.DataFrame(splits), protocol


def apart_from_test(roles: pd.Series, groups: pd.Series) -> pd.Series:
    """Two corpora may hold the same audio, which must not train a model that it tests."""
    return roles.mask((roles != "test") & groups.isin(groups[roles == "test"]), "unused")


def with_dev(
    roles: pd.Series, groups: pd.Series, strata: Strata, fit: str, rule: SplitRule
) -> pd.Series:
    if "val" in set(roles):
        return roles
    training = (roles == "train").to_numpy()
    if groups[training].nunique() < 2:
        raise OutburstError(
            f"The fit {fit!r} has only {listing(groups[training].unique()) or 'nothing'} to train "
            f"on, which leaves nothing to validate on. Raise split.folds if it is set. {_MORE}"
        )
    seed, aside = f"{rule.seed} {fit}", training.copy()
    aside[training] = set_aside(groups[training], strata[training], rule.validation, seed)
    return roles.mask(aside, "dev")


def _choose_folds(
    draft: Draft, strata: Strata, given: str, rule: SplitRule, findings: Findings
) -> tuple[pd.Series, str]:
    rows = draft.rows
    if rule.by == "corpus":
        if rows.corpus.nunique() < 2 or rule.folds:
            raise OutburstError(
                "split.by is corpus, which needs several corpora and split.folds 0."
            )
        return _numbered(rows.corpus), f"leave-one-corpus-out ({rows.corpus.nunique()} folds)"
    groups = rows.group.nunique()
    if groups < max(FEWEST_GROUPS, rule.folds):
        raise OutburstError(
            f"Cross-validation needs {max(FEWEST_GROUPS, rule.folds)} groups that share no "
            f"speaker, session, file or sound, but the corpus has {groups}: "
            f"{listing(sorted(set(rows.group)))}. "
            + (f"Set split.folds to {groups} or fewer." if groups >= FEWEST_GROUPS else _MORE)
        )
    if given == "fold":
        if rows.fold.nunique() < 2:
            raise OutburstError("The `fold` column names only one fold. Give more, or remove it.")
        return _numbered(rows.fold), f"the corpus's own {rows.fold.nunique()} folds"
    if draft.by_session and not rule.folds and (rows.session != "").any():
        if groups < rows.session.nunique():
            findings.note("Sessions that share a speaker or a recording are left out together.")
        return _numbered(rows.group), f"leave-one-session-out ({groups} folds)"
    folds = rule.folds or min(draft.folds, groups)
    if not rule.folds and folds < draft.folds:
        findings.note(
            f"There are only {groups} independent groups, so {folds} folds, not {draft.folds}."
        )
    kind = "speaker-disjoint " if (rows.speaker != "").all() else ""
    fold = _numbered(pd.Series(deal_folds(rows.group, strata, folds, rule.seed), rows.index))
    return fold, f"{fold.nunique()} {kind}folds"


def _numbered(names: pd.Series) -> pd.Series:
    """Each name's rank, where 10 comes after 9."""
    order = sorted(
        set(names), key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), str(name)), name)
    )
    return names.map({name: rank for rank, name in enumerate(order)})
