"""Telling from a path which layout a corpus has."""

from pathlib import Path

from outburst.base.errors import OutburstError
from outburst.base.tasks import Task
from outburst.corpora.draft import Draft
from outburst.corpora.findings import Findings
from outburst.corpora.layouts import emogator, folders, hume, recola
from outburst.corpora.source import Source
from outburst.corpora.tables import manifest
from outburst.corpora.tables.table import SUFFIXES, read_table


def guess_task(path: Path | str) -> Task:
    """The task that the corpus at `path` is made for."""
    path = Path(path).expanduser()
    if path.is_file():
        table = read_table(path, path.name, manifest.FILE_HEADERS, Findings())
        return "bursts" if "ratings" in table else "clips"
    return "bursts" if recola.find_release(path) or _manifest(path, "bursts") else "clips"


def read_draft(task: Task, path: Path, source: Source, findings: Findings) -> Draft:
    if not path.exists():
        raise OutburstError(f"The corpus {path} does not exist. Set `path` to where it is now.")
    if file := _manifest(path, task):
        read = manifest.read_clips if task == "clips" else manifest.read_bursts
        return read(file, source, findings)
    if release := recola.find_release(path):
        if task == "clips":
            raise OutburstError(f"{path} is RECOLA, whose ratings are traces. Use --bursts.")
        return recola.read_recola(path, release, source, findings)
    if task == "bursts":
        raise OutburstError(
            f"{path} is not a release of RECOLA. For other rated recordings, name a manifest "
            "with the columns `file` and `ratings`."
        )
    if hume.is_hume(path):
        return hume.read_hume(path, source, findings)
    if emogator.audio_folder(path) is not None:
        return emogator.read_emogator(path, source, findings)
    return folders.read_class_folders(path, source, findings)


def _manifest(path: Path, task: Task) -> Path | None:
    """`path` itself, or the clips.csv or bursts.csv in it."""
    candidates = (path, *(path / f"{task}{suffix}" for suffix in SUFFIXES if suffix != ".txt"))
    return next((file for file in candidates if file.is_file()), None)
