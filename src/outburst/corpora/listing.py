"""The audio that a manifest names, for scoring it without labels."""

from pathlib import Path

import pandas as pd

from outburst.base.progress import say
from outburst.corpora.checks.survey import Survey
from outburst.corpora.description import each_source
from outburst.corpora.draft import PART
from outburst.corpora.findings import Findings
from outburst.corpora.layouts.detect import read_listing
from outburst.corpora.source import Source, corpus_folder, corpus_path
from outburst.corpora.tables.channels import MIX, resolve_channels
from outburst.corpora.tables.manifest import manifest_rows


def list_audio(path: Path) -> pd.DataFrame:
    """`file`, `path` (absolute), `channel`, `start`, `end` and `speaker`, in the manifest's order.

    They are as in `Corpus.items`. `mix` is true where a row asks for the mean of the channels.
    Raw ratings give each clip once. Audio that is missing is left for the caller to find.
    """
    findings, [source] = Findings(), each_source(Source(path=str(path)), Path()).values()
    folder = corpus_folder(source, "", Path())
    _, table, source = read_listing(corpus_path(source, "", Path()), "clips", source, findings)
    rows = manifest_rows(table, findings)
    if "rater" in table:
        rows = rows.drop_duplicates(PART)
    rows = rows.assign(channel=rows.channel.mask(rows.channel == "", source.channel or ""))
    rows = rows.assign(
        mix=rows.channel == MIX,
        channel=resolve_channels(rows, Survey(folder, None), findings),
        path=[str(folder / name) for name in rows.path.tolist()],
    )
    findings.stop_at_problems()
    for note in findings.notes:
        say(note)
    columns = ["file", "path", "channel", "start", "end", "speaker", "mix"]
    return rows[columns].reset_index(drop=True)
