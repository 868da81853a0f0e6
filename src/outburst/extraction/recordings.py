"""The table of recordings: all that preprocessing and extraction know of a corpus."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from outburst.audio.decode import AudioError, Part
from outburst.base.digest import digest_file
from outburst.base.workspace import Project
from outburst.corpora.checks.survey import recording_key
from outburst.corpora.source import Source, corpus_folder

COLUMNS = ["recording", "path", "channel", "start", "end", "seconds"]


def read_recordings(project: Project, task: str) -> pd.DataFrame:
    """The table that the index stage wrote, with each `path` absolute."""
    table = pd.read_parquet(project.data(task, "recordings.parquet"))
    folder = corpus_folder(project.section(f"{task}.corpus", Source), task, project.home)
    return table.assign(path=[str(folder / path) for path in table.path])


def check_unchanged(path: Path, keys: Sequence[str], parts: Sequence[Part]) -> None:
    """New audio must never enter the cache under the key of the old."""
    digest = digest_file(path) if path.is_file() else ""
    if [recording_key(digest, part) for part in parts] != list(keys):
        raise AudioError(path, "has changed since the corpus was indexed. Run `dvc repro`.")
