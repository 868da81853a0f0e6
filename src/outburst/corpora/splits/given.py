"""The split or the folds that a corpus itself gives."""

import re

import pandas as pd

from outburst.corpora.corpus import COLUMN, TEST_SET
from outburst.corpora.findings import Findings
from outburst.corpora.splits.rule import SplitRule
from outburst.corpora.tables.headers import SPLITS

_ROLES = {"train": "train", "test": "test", "eval": "eval"}


def read_given(rows: pd.DataFrame, rule: SplitRule, findings: Findings) -> tuple[pd.DataFrame, str]:
    """`rows` with one spelling for each split, and the column that rules: split, fold or none."""
    given = [column for column in ("split", "fold") if (rows[column] != "").any()]
    if rule.folds or rule.by == "corpus" or not given:
        return rows, ""
    column = given[0]
    if len(given) > 1:
        findings.note("The `split` column is used, and the `fold` column is not.")
    if column == "split":
        values, valid = rows.split.map(_roles(rows.split.unique())), "train, val or test"
        if rows.split[values == "test"].nunique() > 1:
            rows = rows.assign(**{COLUMN + TEST_SET: rows.split.where(values == "test", "")})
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


def _roles(spellings: list[str]) -> dict[str, str]:
    """`eval` is whichever of test and val the corpus has no other name for.

    >>> _roles(["Training", "eval", "Test1", "holdout"])
    {'Training': 'train', 'eval': 'val', 'Test1': 'test', 'holdout': ''}
    """
    fits = {text: re.fullmatch(SPLITS, text.lower()) for text in spellings}
    roles = {text: _ROLES.get(fit[1], "val") if fit else "" for text, fit in fits.items()}
    free = next((role for role in ("test", "val") if role not in roles.values()), "")
    return {text: free if role == "eval" else role for text, role in roles.items()}
