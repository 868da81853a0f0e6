"""What every layout's reader returns: a corpus whose audio nobody has looked at yet."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from outburst.corpora.corpus import Target
from outburst.corpora.findings import Findings
from outburst.corpora.tables.channels import MIX
from outburst.corpora.tables.traces import Trace

PART = ["path", "start", "end", "channel"]
"""The columns that tell one item from another."""
LINKS = ["speaker", "session", "split", "fold"]


def make_rows(file: Any, **columns: Any) -> pd.DataFrame:
    """Rows with every column that later steps expect. `place` begins a message about the row."""
    rows = pd.DataFrame({"file": pd.Series(file, dtype="str")})
    blank = dict.fromkeys(["channel", "place", "corpus", *LINKS], "")
    return rows.assign(**{"path": rows.file, "start": np.nan, "end": np.nan, **blank, **columns})


def item_names(rows: pd.DataFrame) -> list[str]:
    """Each row's file, with its part where it has one."""
    names = []
    columns = (rows[column].tolist() for column in ("file", "start", "end", "channel"))
    for file, start, end, channel in zip(*columns, strict=True):
        marks = {"from": start, "to": end}
        part = [f"{word} {time:.10g} s" for word, time in marks.items() if not np.isnan(time)]
        part += [f"channel {channel}"] if channel not in ("", MIX) else []
        names.append(f"{file} ({' '.join(part)})" if part else file)
    return names


@dataclass
class Draft:
    layout: str
    rows: pd.DataFrame
    """From `make_rows`. The fields below refer to its index."""
    labels: pd.DataFrame = field(default_factory=pd.DataFrame)
    ratings: pd.DataFrame | None = None
    """Raw ratings of clips, with the columns of `Corpus.ratings`."""
    traces: dict[int, list[Trace]] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)
    """Known once the draft is checked, as are `unlabelled` and `silent_test_files`."""
    unlabelled: pd.DataFrame = field(default_factory=lambda: make_rows([]))
    silent_test_files: list[str] = field(default_factory=list)
    scaled: frozenset[str] = frozenset()
    """The targets that `scale` has brought to run from -1 to 1."""
    by_session: bool = False
    """Whether its protocol leaves one session out, where it names sessions."""
    folds: int = 5
    """The folds of the corpus's protocol, where its rows give no split."""
    submissions: dict[str, list[str]] = field(default_factory=dict)

    def leave_out(self, chosen: pd.Series | np.ndarray, reason: str, findings: Findings) -> None:
        findings.left_out |= dict.fromkeys(item_names(self.rows[chosen]), reason)
        self.rows = self.rows[~chosen]
        if self.rows.empty:
            findings.problem("Nothing to learn from", "No audio has both a sound and a label.")
            findings.stop_at_problems()
