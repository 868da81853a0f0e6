"""A table as Markdown, CSV and LaTeX."""

import re
from pathlib import Path

import pandas as pd

from outburst.base.files import write_whole
from outburst.exports.tables import write_table

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
}


def typeset(table: pd.DataFrame, stem: Path) -> None:
    write_table(table, stem.with_suffix(".csv"))
    write_whole(stem.with_suffix(".md"), markdown(table).encode())
    write_whole(stem.with_suffix(".tex"), latex(table).encode())


def markdown(table: pd.DataFrame) -> str:
    r"""
    >>> print(markdown(pd.DataFrame({"a|b": ["<i>"]})), end="")
    | a\|b |
    |---|
    | \<i\> |
    """
    special = re.compile(r"[\\|<>*_`$&]|\](?=\()")
    head, *body = (
        "| " + " | ".join(special.sub(r"\\\g<0>", cell) for cell in row) + " |"
        for row in _rows(table)
    )
    return "\n".join([head, "|---" * table.shape[1] + "|", *body, ""])


def latex(table: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package."""
    signs = str.maketrans(_LATEX)
    head, *body = (" & ".join(c.translate(signs) for c in row) + r" \\" for row in _rows(table))
    begin = r"\begin{tabular}{l" + "c" * (table.shape[1] - 1) + "}"
    return "\n".join(
        [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", "\\end{tabular}\n"]
    )


def _rows(table: pd.DataFrame) -> list[list[str]]:
    rows = [table.columns, *table.to_numpy()]
    return [[" ".join(str(cell).split()) for cell in row] for row in rows]
