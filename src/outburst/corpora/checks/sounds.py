"""The checks that need a row's audio."""

import math

import pandas as pd

from outburst.audio.clips import MAX_CLIP_SECONDS, capped
from outburst.audio.decode import Part
from outburst.audio.probe import Probe
from outburst.corpora.checks.survey import Survey, parts_of, recording_key
from outburst.corpora.draft import Draft
from outburst.corpora.findings import Findings
from outburst.corpora.tables.channels import no_such_channel, resolve_channels

_END_SLACK_SECONDS = 0.25


def keep_sounding(draft: Draft, survey: Survey, findings: Findings, *, short: bool) -> None:
    """Check the draft's audio, leave out what is silent, and put the rows in a fixed order."""
    rows = check_sounds(draft.rows, survey, findings, short=short)
    order = ["path", "start", "end", "track", "file", "channel"]
    draft.rows = rows.sort_values(order, na_position="first")
    draft.silent_test_files = sorted(rows.file[rows.silent & (rows.split == "test")])
    draft.leave_out(draft.rows.silent, "silent", findings)


def check_sounds(
    rows: pd.DataFrame, survey: Survey, findings: Findings, *, short: bool
) -> pd.DataFrame:
    """`rows` with `track`, `recording`, `seconds`, `silent` and `sound`, empty for faulty audio."""
    track = resolve_channels(rows, survey, findings)
    parts = parts_of(rows.assign(channel=track))
    paths = rows.path.tolist()
    wanted: dict[str, list[Part]] = {}
    for path, part in zip(paths, parts, strict=True):
        wanted.setdefault(path, []).append(capped(part) if short else part)
    heard = survey.hear(wanted)
    probes = {path: iter(each.probes) for path, each in heard.items()}
    facts = []
    texts = (rows[column].tolist() for column in ("place", "file", "channel"))
    for path, part, place, file, channel in zip(paths, parts, *texts, strict=True):
        probe = next(probes[path], None)
        fault = _fault(probe, part, channel, short) if probe else ("Audio", heard[path].fault)
        if probe and not fault:
            key = recording_key(heard[path].digest, part)
            facts.append((key, probe.seconds, probe.silent, probe.sound))
        elif fault:
            kind, reason = fault
            if not probe:
                kind = next((k for k, word in _KINDS.items() if word in reason), "Unreadable audio")
            findings.problem(kind, f"{place}{file} {reason}")
            facts.append(("", math.nan, False, ""))
    found = pd.DataFrame(facts, rows.index, ["recording", "seconds", "silent", "sound"])
    return rows.assign(track=track).join(found)


_KINDS = {"Missing audio": "does not exist", "Empty audio": "is empty"}


def _fault(probe: Probe, part: Part, channel: str, short: bool) -> tuple[str, str] | None:
    """The kind of problem and its reason, which reads on from the file's name."""
    if short and probe.seconds > MAX_CLIP_SECONDS:
        return "Clips that are too long", (
            f"is longer than {MAX_CLIP_SECONDS} s, the limit. Cut it with `start` and `end`."
        )
    if not probe.seconds:
        return "Segments", f"has no sound from start {part.start:g}. Give times in seconds."
    if part.end is not None and part.start + probe.seconds < part.end - _END_SLACK_SECONDS:
        return "Segments", (
            f"stops at {part.start + probe.seconds:.2f} s, before end {part.end:g}. "
            "Correct it, or leave it empty."
        )
    if part.channel is not None and part.channel >= probe.channels:
        return "Channels", f"lacks a channel: {no_such_channel(channel, probe.channels)}"
    if probe.unmixable and not channel:
        return "Channels that cannot be mixed", (
            f"{probe.unmixable}. Say which is rated with `channel` (left or right), as a column "
            "or a setting; `mix` takes their mean."
        )
    return None
