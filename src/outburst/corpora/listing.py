"""The audio that a manifest names, for scoring it without labels."""

from pathlib import Path

import pandas as pd

from outburst.base.progress import say
from outburst.corpora.checks.survey import Survey
from outburst.corpora.draft import PART
from outburst.corpora.findings import Findings
from outburst.corpora.tables.channels import MIX, resolve_channels
from outburst.corpora.tables.manifest import read_manifest


def list_audio(path: Path) -> pd.DataFrame:
    """`file`, `path` (absolute), `channel`, `start` and `end`, in the manifest's order.

    They are as in `Corpus.items`. `mix` is true where a row asks for the mean of the channels.
    Raw ratings give each clip once. Audio that is missing is left for the caller to find.
    """
    findings, folder = Findings(), path.absolute().parent
    table, rows = read_manifest(path, findings)
    if "rater" in table:
        rows = rows.drop_duplicates(PART)
    rows = rows.assign(
        mix=rows.channel == MIX,
        channel=resolve_channels(rows, Survey(folder, None), findings),
        path=[str(folder / name) for name in rows.path.tolist()],
    )
    findings.stop_at_problems()
    for note in findings.notes:
        say(note)
    return rows[["file", "path", "channel", "start", "end", "mix"]].reset_index(drop=True)
