"""The table of recordings: all that preprocessing and extraction know of a corpus."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from outburst.audio.decode import AudioError, Part, digest_audio
from outburst.base.workspace import Project
from outburst.corpora.checks.survey import recording_key
from outburst.corpora.description import each_source
from outburst.corpora.source import Sources, corpus_folder

COLUMNS = ["recording", "corpus", "path", "channel", "start", "end", "seconds"]


def corpus_folders(project: Project, task: str) -> dict[str, Path]:
    """The folder that each corpus's paths are relative to."""
    sources = each_source(project.section(f"{task}.corpus", Sources), project.home)
    return {name: corpus_folder(source, task, project.home) for name, source in sources.items()}


def read_recordings(project: Project, task: str) -> pd.DataFrame:
    """The table that the index stage wrote, with each `path` absolute."""
    table = pd.read_parquet(project.data(task, "recordings.parquet"))
    folders, places = corpus_folders(project, task), zip(table.corpus, table.path, strict=True)
    return table.assign(path=[str(folders[corpus] / path) for corpus, path in places])


def check_unchanged(path: Path, keys: Sequence[str], parts: Sequence[Part]) -> None:
    """New audio must never enter the cache under the key of the old."""
    digest = digest_audio(path) if path.is_file() else ""
    if [recording_key(digest, part) for part in parts] != list(keys):
        raise AudioError(path, "has changed since the corpus was indexed. Run `dvc repro`.")
