"""The protocol: which role each item has in each fit."""

import re

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.base.tasks import Task
from outburst.corpora.checks.groups import FEWEST_GROUPS
from outburst.corpora.corpus import FINAL
from outburst.corpora.findings import Findings
from outburst.corpora.splits.folds import deal_folds, set_aside
from outburst.corpora.splits.rule import SplitRule

SPELLINGS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev", "devel", "development"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_MORE = "Add speakers or recordings, or check the `speaker` and `session` columns."


def read_given(rows: pd.DataFrame, rule: SplitRule, findings: Findings) -> tuple[pd.DataFrame, str]:
    """`rows` with one spelling for each split, and the column that rules: split, fold or none."""
    given = [column for column in ("split", "fold") if (rows[column] != "").any()]
    if rule.folds or not given:
        return rows, ""
    column = given[0]
    if len(given) > 1:
        findings.note("The `split` column is used, and the `fold` column is not.")
    if column == "split":
        values, valid = rows.split.str.lower().map(SPELLINGS).fillna(""), "train, val or test"
    else:
        values, valid = rows.fold, "the row's fold"
    wrong = rows[values == ""]
    findings.each(
        "Splits",
        (
            f"{place}{column} is {text!r}. Write {valid}."
            for place, text in zip(wrong.place, wrong[column], strict=True)
        ),
    )
    if column == "split" and (values == "train").all():
        findings.note("Every row's split is train, so the corpus is cross-validated.")
        column = ""
    return rows.assign(**{given[0]: values.astype("str")}), column


def make_splits(
    rows: pd.DataFrame,
    given: str,
    task: Task,
    usual_folds: int,
    rule: SplitRule,
    findings: Findings,
) -> tuple[pd.DataFrame, str]:
    """The roles, as `Corpus.splits` has them, and the protocol in words."""
    if given == "split":
        roles = rows.split
        if "train" not in set(roles):
            raise OutburstError(
                "No labelled row has the split train. Give some, or set split.folds."
            )
        if "val" not in set(roles):
            roles = _with_dev(roles, rows.group, FINAL, rule)
        return pd.DataFrame({FINAL: roles}), "the corpus's own split"
    fold, protocol = _choose_folds(rows, given, task, usual_folds, rule, findings)
    train = pd.Series("train", rows.index, dtype="str")
    fits = {f"fold{k + 1}": train.mask(fold == k, "test") for k in range(fold.max() + 1)}
    fits[FINAL] = train
    splits = {name: _with_dev(roles, rows.group, name, rule) for name, roles in fits.items()}
    return pd.DataFrame(splits), protocol


def _choose_folds(
    rows: pd.DataFrame, given: str, task: Task, usual: int, rule: SplitRule, findings: Findings
) -> tuple[pd.Series, str]:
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
    if task == "bursts" and not rule.folds and (rows.session != "").any():
        if groups < rows.session.nunique():
            findings.note("Sessions that share a speaker or a recording are left out together.")
        return _numbered(rows.group), f"leave-one-session-out ({groups} folds)"
    folds = rule.folds or min(usual, groups)
    if not rule.folds and folds < usual:
        findings.note(f"There are only {groups} independent groups, so {folds} folds, not {usual}.")
    kind = "speaker-disjoint " if (rows.speaker != "").all() else ""
    return deal_folds(rows.group, folds, rule.seed), f"{folds} {kind}folds"


def _numbered(names: pd.Series) -> pd.Series:
    """Each name's rank, where 10 comes after 9."""
    order = sorted(
        set(names), key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name), name)
    )
    return names.map({name: rank for rank, name in enumerate(order)})


def _with_dev(roles: pd.Series, groups: pd.Series, fit: str, rule: SplitRule) -> pd.Series:
    training = groups[roles == "train"]
    if training.nunique() < 2:
        raise OutburstError(
            f"The fit {fit!r} has only {listing(training.unique())} to train on, which leaves "
            f"nothing to validate on. Raise split.folds if it is set. {_MORE}"
        )
    aside = set_aside(training, rule.validation, f"{rule.seed} {fit}")
    return roles.mask(aside.reindex(roles.index, fill_value=False), "dev")
