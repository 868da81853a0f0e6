"""EmoGator (Buhl, 2023): 32,130 vocal bursts in 30 categories, by 357 speakers."""

import re
from pathlib import Path

import pandas as pd

from outburst.corpora.draft import Draft, make_rows
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.channels import MIX
from outburst.corpora.tables.paths import audio_files
from outburst.corpora.tables.targets import name_single_target

CATEGORIES = tuple(
    "Adoration,Amusement,Anger,Awe,Confusion,Contempt,Contentment,Desire,Disappointment,Disgust,"
    "Distress,Ecstasy,Elation,Embarrassment,Fear,Guilt,Interest,Neutral,Pain,Pride,Realization,"
    "Relief,Romantic Love,Sadness,Serenity,Shame,Surprise (Negative),Surprise (Positive),Sympathy,"
    "Triumph".split(",")
)
_NAME = re.compile(r"(?:.*/)?(\d{6})-(0[1-9]|[12]\d|30)-\d\.\w+")


def is_test_speaker(speaker: str) -> bool:
    """Whether the shipped model is tested on this speaker, and so never trained on them."""
    return int(speaker) % 8 == 5


def audio_folder(folder: Path) -> str | None:
    """Where the clips are, if `folder` is EmoGator or one of its inner folders."""
    inner = ("data/mp3", "mp3", "")
    return next((name for name in inner if any((folder / name).glob("??????-??-?.mp3"))), None)


def read_emogator(folder: Path, source: Source, findings: Findings) -> Draft:
    files = audio_files(folder, audio_folder(folder) or "")
    named = [match for file in files if (match := _NAME.fullmatch(file))]
    for file in set(files) - {match[0] for match in named}:
        findings.left_out[file] = "not named SPEAKER-CATEGORY-INSTANCE"
    # Each file is one person's, whatever its channels sound like.
    rows = make_rows(
        [m[0] for m in named], speaker=[m[1] for m in named], channel=source.channel or MIX
    )
    emotions = [CATEGORIES[int(match[2]) - 1] for match in named]
    return Draft("EmoGator", rows, pd.DataFrame({name_single_target(source, "emotion"): emotions}))
