"""From a table's text to numbers, times and names. Nothing ambiguous is guessed."""

import re
import unicodedata
from functools import lru_cache

import numpy as np
import pandas as pd

from outburst.corpora.findings import Findings
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.table import Table

_MISSING = ("", "na", "nan", "nat", "n/a", "#n/a", "<na>", "null", "?")
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
_GROUPED = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_CLOCK = r"(?:\d+ days?,? )?(?:\d+:)?\d+:[0-5]\d(?:[.,]\d+)?|\d+ days?"


def is_missing(text: pd.Series) -> pd.Series:
    return text.str.lower().isin(_MISSING)


def looks_numeric(text: pd.Series) -> bool:
    """Whether any cell is meant as a number, even one as `50%` or `0.5 s` that cannot be read."""
    return bool(text.str.fullmatch(rf"{_NUMBER}|\W*\d[\d\W]*|\W*\d+[.,]\d+\s*\w+").any())


def numbers(
    table: Table, column: str, findings: Findings, *, clock: bool = False, hint: str = ""
) -> pd.Series:
    """A column as floats, NaN where missing or faulty. With `clock`, h:mm:ss gives seconds."""
    text = table.text(column).str.replace("\u2212", "-")
    plain = text.str.fullmatch(_NUMBER)
    dotted = text.str.replace(",", ".")
    values = dotted.where(plain).astype(float)
    if clock and (timed := text.str.fullmatch(_CLOCK)).any():
        values[timed] = [_seconds(stamp) for stamp in dotted[timed]]
    values = values.where(np.isfinite(values))
    wanted = "a time in seconds or h:mm:ss" if clock else "a number"
    findings.each(
        "Values that are not numbers",
        (
            f"{cell}, not {wanted}. Correct it, or leave it empty.{hint}"
            for cell in table.quote(column, values.isna() & ~is_missing(text))
        ),
    )
    findings.each(
        "Ambiguous numbers",
        (
            f"{cell}, where the mark could be a decimal or a thousands separator. "
            "Write decimals with a point throughout, and no thousands separators."
            for cell in table.quote(column, _ambiguous(table, text))
        ),
    )
    return values


def names(text: pd.Series) -> pd.Series:
    """Names with one spelling for those that differ only in case, spaces or accents' encoding.

    >>> names(pd.Series(["Joy", "joy", "joy", "None", "3.0", "3"])).tolist()
    ['joy', 'joy', 'joy', 'None', '3', '3']
    """
    # A column of whole numbers gains a decimal when it passes through a program as floats.
    text = text.str.replace(r"^(-?\d+)[.,]0{1,2}$", r"\1", regex=True)
    counts = text.value_counts().to_dict()
    spellings: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        spellings.setdefault(canonical(name), " ".join(unicodedata.normalize("NFC", name).split()))
    return text.map({name: spellings[canonical(name)] for name in counts}).astype("str")


def without_zeros(text: str) -> str:
    """The form in which names are equal that a spreadsheet may have changed.

    >>> without_zeros("P007"), without_zeros("3.0")
    ('p7', '3')
    """
    return re.sub(r"(?<![\d.,])0+(?=\d)|(?<=\d)[.,]0+$", "", canonical(text))


def _seconds(stamp: str) -> float:
    """
    >>> _seconds("1 days 00:01:00.25"), _seconds("0 days"), _seconds("1:02")
    (86460.25, 0.0, 62.0)
    """
    *days, clock = re.split(r" days?\.? ?", stamp)
    fields = reversed((clock or "0").split(":"))
    seconds = sum(float(field) * 60**power for power, field in enumerate(fields))
    return round(seconds + 86_400 * sum(map(int, days)), 9)


def _ambiguous(table: Table, text: pd.Series) -> pd.Series:
    """Cells like 1,234 or 1.234 whose mark the column, or else the table, does not settle."""
    grouped = text.str.fullmatch(_GROUPED)
    if not grouped.any():
        return grouped
    marks = _decimal_marks(text) or _marks_of_table(table)
    decimal = {".": "," not in marks, ",": marks == {","}}
    return grouped & text.str.contains(",").map({True: not decimal[","], False: not decimal["."]})


@lru_cache(maxsize=1)  # each of hundreds of columns may ask
def _marks_of_table(table: Table) -> set[str]:
    return set().union(*(_decimal_marks(text) for _, text in table.cells.items()))


def _decimal_marks(text: pd.Series) -> set[str]:
    sure = text[text.str.fullmatch(_NUMBER) & ~text.str.fullmatch(_GROUPED)]
    return {mark for mark in ".," if sure.str.contains(mark, regex=False).any()}
