"""Folders of audio: one for each class, names that a pattern reads, or Hugging Face's layout."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.described import describe_table
from outburst.corpora.tables.headers import SPEAKER_WORDS, SPLITS, meaning_of
from outburst.corpora.tables.patterns import fields_of
from outburst.corpora.tables.table import SUFFIXES, Table, read_table
from outburst.corpora.tables.targets import MAX_CLASSES

CLASS_FOLDERS = "class folders"
A_PERSON = rf"({SPEAKER_WORDS}|session|ses|id|[spmf])[ _-]?\d+"


def read_folders(
    folder: Path, files: list[str], source: Source, findings: Findings
) -> tuple[str, Table, Source]:
    """`CLASS/clip.wav` or `SPLIT/CLASS/clip.wav`, unless a pattern or side table gives labels."""
    if not files:
        raise OutburstError(f"{folder} holds no audio. Name a manifest, or a folder of audio.")
    top = len(Path(source.audio or "").parts)
    steps = {file: file.split("/")[top:-1] for file in files}
    tops = {folders[0].lower() for folders in steps.values() if folders}
    depth = int("train" in tops and all(re.fullmatch(SPLITS, name) for name in tops))
    layout, table = "file names", Table.of_files(folder.name, files)
    if depth:
        table = table.with_column("split", pd.Series(["".join(steps[f][:1]) for f in files]))
    labelled = source.join or not all(map(meaning_of, fields_of(source.pattern or "")))
    if not labelled:
        layout, target = CLASS_FOLDERS, _target_name(source)
        classes = pd.Series(["".join(steps[file][depth:][:1]) for file in files], dtype="str")
        _check_classes(folder, classes[classes != ""], findings)
        findings.left_out |= dict.fromkeys(
            table.cells.file[classes == ""], "not in a class's folder"
        )
        table = table.with_column(target, classes).keeping(classes != "")
        table = replace(table, coded=frozenset(table.headers) - {"file"})
    listed = source.model_copy(update={"audio": None})
    return layout, describe_table(table, folder, listed, findings), source


def _target_name(source: Source) -> str:
    if len(source.targets) > 1 and not source.among_others:
        raise OutburstError(
            f"A folder for each class gives one target, not {listing(source.targets)}."
        )
    named = source.targets if len(source.targets) == 1 else source.classes
    return next(iter(named or [name for name in source.map if not meaning_of(name)]), "label")


def _check_classes(folder: Path, classes: pd.Series, findings: Findings) -> None:
    tables = sorted(path.name for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    advice = f" Name the manifest, if it is among these: {listing(tables)}." if tables else ""
    if not 2 <= classes.str.lower().nunique() <= MAX_CLASSES:
        raise OutburstError(
            f"{folder} is no corpus that Outburst knows, and does not hold 2 to {MAX_CLASSES} "
            f"folders of audio, one for each class.{advice}"
        )
    if classes.str.lower().str.fullmatch(A_PERSON).all():
        raise OutburstError(
            f"The folders of {folder.name} ({listing(classes.unique(), most=3)}) are named like "
            f"speakers, not like classes. Say with --pattern what the names mean.{advice}"
        )
    if advice:
        findings.note(f"The names of the folders are taken as classes.{advice}")


def read_hub_folder(
    folder: Path, source: Source, findings: Findings
) -> tuple[str, Table, Source] | None:
    """Hugging Face's audio folder: a `metadata` table at the top, or one in each split's folder."""
    tables = []
    for pattern in ("", "*/", "data/*/"):
        for file in sorted(folder.glob(f"{pattern}metadata.*")):
            if file.suffix not in (".csv", ".jsonl", ".parquet"):
                continue
            name = file.relative_to(folder)
            table = read_table(file, str(name), (), findings)
            if "file_name" not in table:
                continue
            paths = [(name.parent / each).as_posix() for each in table.cells.file_name]
            table = table.with_column("file", pd.Series(paths, table.cells.index))
            tables.append(table.without("file_name"))
        if tables:
            break
    else:
        return None
    table = Table.stacked("The metadata", tables)
    split = table.cells.file.str.lower().str.extract(f"(?:^|/)({SPLITS})/")[0]
    if split.notna().all() and "split" not in table:
        table = table.with_column("split", split)
    return "Hugging Face audio folder", table, source
