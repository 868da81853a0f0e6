"""The pattern or description that would most likely read a corpus. It is never used unasked."""

import json
import posixpath
import re
from collections import Counter
from pathlib import Path, PureWindowsPath

from outburst.base.errors import OutburstError, listing
from outburst.corpora.findings import Findings
from outburst.corpora.layouts.folders import A_PERSON, CLASS_FOLDERS
from outburst.corpora.source import Source
from outburst.corpora.tables.headers import FILE_HEADERS, SPLITS, meaning_of
from outburst.corpora.tables.paths import audio_files
from outburst.corpora.tables.table import SUFFIXES, read_table

_MOST_TABLES = 20


def name_advice(paths: list[str], source: Source, layout: str) -> str:
    """How the names break into parts, and the pattern that may find the speaker among them."""
    label = _label(source) if layout == CLASS_FOLDERS else None
    parts, pattern = guess_pattern(paths, label)
    lines = [f"The names break into these parts, as in {paths[0]}:", *parts]
    if "{speaker" in pattern:
        lines.append(f"If that part is the speaker, pass --pattern '{pattern}' (`pattern`).")
    else:
        lines.append(
            "Add a `speaker` column, or say where the speaker is with --pattern, as in "
            "'{speaker}_{}', or '{speaker:2}{}' for the first two letters."
        )
    return "\n  ".join(lines)


def guess_pattern(paths: list[str], label: str | None) -> tuple[list[str], str]:
    """A line about each part of the names, and a pattern. `label` names the part with the class.

    >>> paths = [f"{k}/p{n % 5}_{n}.wav" for n, k in enumerate(["sob", "yell"] * 9)]
    >>> guess_pattern(paths, "kind")[1]
    '{kind}/{speaker}_{}'
    """
    split = [re.split(r"([/_ -])", posixpath.splitext(path)[0]) for path in paths]
    split = [_join_numbered_folders(parts) for parts in split]
    shape = Counter(tuple(parts[1::2]) for parts in split).most_common(1)[0][0]
    usual = [parts[::2] for parts in split if tuple(parts[1::2]) == shape]
    columns = [sorted(set(column)) for column in zip(*usual, strict=True)]
    few = [at for at, values in enumerate(columns) if 2 <= len(values) <= len(usual) / 2]
    few = [at for at in few if not all(re.fullmatch(SPLITS, v.lower()) for v in columns[at])]
    people = [at for at in few if all(re.fullmatch(A_PERSON, v.lower()) for v in columns[at])]
    words = [at for at in few if at not in people and all(v.isalpha() for v in columns[at])]
    others = [at for at in few if at not in people]
    fields = {(words or others)[0]: label} if label and others else {}
    ids = [at for at in others if at not in words] + words
    if candidates := [at for at in people + ids if at not in fields and len(columns[at]) > 2]:
        fields[candidates[0]] = "speaker"
    lines = [
        f"  {at + 1}: {len(values):,} values ({listing(values, most=3)})"
        + (f", perhaps the {fields[at]}" if at in fields else "")
        for at, values in enumerate(columns)
    ]
    ends = enumerate([*shape, ""])
    pattern = "".join(f"{{{fields.get(at, '')}}}{separator}" for at, separator in ends)
    pattern = re.sub(r"\{\}(?:[_ -]\{\})+(?=/|$)", "{}", pattern)
    return lines, re.sub(r"^(\{\}/)+", "", pattern)


def _join_numbered_folders(parts: list[str]) -> list[str]:
    """A folder's name, such as Actor_01, is one part."""
    *folders, name = "".join(parts).split("/")
    return [step for folder in folders for step in (folder, "/")] + re.split(r"([_ -])", name)


def suggested_description(path: Path, source: Source) -> str:
    """Words to end an error with; none if nothing is known that the user has not tried."""
    folder = path.parent if path.is_file() else path
    if source.describes_columns or source.audio or not (files := audio_files(folder)):
        return ""
    tables = [path] if path.is_file() else [*folder.glob("*.*"), *folder.glob("*/*.*")]
    tables = sorted(table for table in tables if table.suffix.lower() in SUFFIXES)
    found = (_for_manifest(table, folder, files) for table in tables[:_MOST_TABLES])
    settings = next(filter(None, found), None)
    if not settings and path.is_dir():
        pattern = guess_pattern(files, _label(source))[1]
        settings = {"path": ".", "pattern": pattern} if re.search(r"\{\w", pattern) else None
    if not settings or (list(settings) == ["path"] and path.is_file()):
        return ""
    lines = [f"  {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
    where = folder / "corpus.yaml"
    return "\n".join([f"\n\nThis description may work. Save it as {where}, and name that:", *lines])


def _for_manifest(path: Path, folder: Path, files: list[str]) -> dict[str, object] | None:
    try:
        table = read_table(path, path.name, (), Findings())
    except OutburstError:
        return None
    by_stem = {PureWindowsPath(file).stem.lower(): file for file in files}
    for column, cells in table.cells.items():
        own = [by_stem.get(PureWindowsPath(cell).stem.lower()) for cell in cells]
        if len(named := list(filter(None, own))) < len(own) / 2:
            continue
        settings: dict[str, object] = {"path": path.relative_to(folder).as_posix()}
        if not (path.parent / cells.iloc[0]).is_file():
            common = folder / posixpath.commonpath([posixpath.dirname(file) for file in named])
            settings["audio"] = posixpath.relpath(common, path.parent)
        if column not in FILE_HEADERS:
            settings["columns"] = {"file": table.headers[str(column)]}
        if "speaker" not in map(meaning_of, table.headers):
            if "{speaker" in (pattern := guess_pattern(named, None)[1]):
                settings["pattern"] = pattern
        return settings
    return None


def _label(source: Source) -> str:
    return source.targets[0] if len(source.targets) == 1 else "label"
