"""A table as Markdown, CSV and LaTeX."""

import re
from pathlib import Path

import pandas as pd

from outburst.base.files import write_whole
from outburst.exports.tables import as_text, write_table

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
    for suffix in (".csv", ".md", ".tex"):
        write_for_paper(table, stem.with_suffix(suffix))


def write_for_paper(table: pd.DataFrame, path: Path) -> None:
    if spell := {".md": markdown, ".tex": latex}.get(path.suffix.lower()):
        write_whole(path, spell(table).encode())
    else:
        write_table(table, path)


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
    return [[" ".join(as_text(cell).split()) for cell in row] for row in rows]
