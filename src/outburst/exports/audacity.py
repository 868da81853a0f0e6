"""Audacity's label files."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError
from outburst.corpora.findings import Findings
from outburst.corpora.tables.table import read_text
from outburst.exports.tiers import Segment, one_line

_LABEL = re.compile(r"\s*(\d+(?:[.,]\d*)?)\s+(\d+(?:[.,]\d*)?)(?:\s+(?:\[(.+?)\] ?)?(.*))?")


def read_audacity(path: Path) -> Iterator[Segment]:
    """All labels are one tier, but for those that name theirs in brackets."""
    for number, line in enumerate(read_text(path, str(path), Findings()).splitlines(), 1):
        if not line.strip() or line.startswith("\\"):  # a label's frequencies
            continue
        if not (fit := _LABEL.fullmatch(line)):
            raise OutburstError(
                f"{path}, line {number}, is no Audacity label. Write the start and the end in "
                "seconds, and then the text, with tabs between them."
            )
        start, end = (float(time.replace(",", ".")) for time in fit.group(1, 2))
        yield Segment(fit[3] or "labels", start, end, (fit[4] or "").strip())


def audacity_text(table: pd.DataFrame) -> str:
    r"""A timeline as one label track. Labels may overlap, and each names its tier.

    >>> audacity_text(pd.DataFrame({"tier": ["Ann"], "start": 1, "end": 2.5, "label": "joy"}))
    '1.000000\t2.500000\t[Ann] joy\n'
    """
    rows = table.sort_values(["start", "end"]).fillna({"label": ""})
    # The bracket also keeps a name from being taken for a formula or a quoted field.
    return "".join(
        f"{row.start:.6f}\t{row.end:.6f}\t{one_line(f'[{row.tier}] {row.label}')}\n"
        for row in rows.itertuples()
    )
