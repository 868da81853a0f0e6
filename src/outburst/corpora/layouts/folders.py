"""A folder for each class, with no manifest."""

from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.draft import Draft, make_rows
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.splits.protocol import SPELLINGS
from outburst.corpora.tables.cells import names
from outburst.corpora.tables.paths import audio_files
from outburst.corpora.tables.table import SUFFIXES
from outburst.corpora.tables.targets import MAX_CLASSES, name_single_target


def read_class_folders(folder: Path, source: Source, findings: Findings) -> Draft:
    """`CLASS/clip.wav`, or `SPLIT/CLASS/clip.wav`."""
    steps = {file: file.split("/")[:-1] for file in audio_files(folder)}
    tops = {folders[0].lower() for folders in steps.values() if folders}
    depth = 1 if "train" in tops and tops <= set(SPELLINGS) else 0
    files = [file for file, folders in steps.items() if len(folders) > depth]
    classes = names(pd.Series([steps[file][depth] for file in files], dtype="str"))
    tables = sorted(path.name for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    advice = f"Name the manifest, if it is among these: {listing(tables)}." if tables else ""
    if not 2 <= classes.nunique() <= MAX_CLASSES:
        raise OutburstError(
            f"{folder} is not Hume-VB or EmoGator, and does not hold 2 to {MAX_CLASSES} folders "
            f"of audio, one for each class. {advice or 'Write a manifest, and name that file.'}"
        )
    if advice:
        findings.note(f"The names of the folders are taken as classes. {advice}")
    findings.left_out |= dict.fromkeys(set(steps) - set(files), "not in a class's folder")
    rows = make_rows(files, split=[steps[file][0] for file in files] if depth else "")
    return Draft(
        "class folders", rows, pd.DataFrame({name_single_target(source, "label"): classes})
    )
