"""Which traces belong to each row of a bursts manifest, and whose and of what they are."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath

import pandas as pd

from outburst.base.errors import listing
from outburst.corpora.findings import Findings
from outburst.corpora.tables.paths import Finder
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.traces import Trace, read_traces

_UNNAMED = "rating"


def gather_traces(
    rows: pd.DataFrame, folder: Path, targets: tuple[str, ...], findings: Findings
) -> dict[int, list[Trace]]:
    """The traces of each `item` in `rows`, which also has `pattern` and `rater`."""
    match = cache(Finder(folder).match)
    read = cache(lambda name: read_traces(folder, name, targets, findings))
    found: dict[int, dict[tuple[str, str, str], Trace]] = {}
    claims: dict[str, tuple[str, str]] = {}
    for row in rows[rows.pattern != ""].itertuples():
        traces = found.setdefault(row.item, {})
        if not match(row.pattern):
            findings.problem(
                "Missing ratings",
                f"{row.place}ratings is {row.pattern!r}, which matches no file. "
                "It is relative to the manifest.",
            )
        for name, wildcard in match(row.pattern).items():
            for trace in _of_recording(read(name), row.path, row.place, findings):
                pattern, path = claims.setdefault(name, (row.pattern, row.path))
                if not trace.media and pattern != row.pattern and path != row.path:
                    findings.problem(
                        "Ratings of two recordings",
                        f"{row.place}ratings is {row.pattern!r}, which matches {name}, as does "
                        f"{pattern!r} for {path}. Narrow the patterns, as in `s1_*` for `s1*`.",
                    )
                rater = trace.rater or wildcard or row.rater
                traces[name, trace.attribute, trace.rater] = replace(trace, rater=rater)
    unnamed = {key[0] for traces in found.values() for key in traces if not key[1]}
    attributes = _name_attributes(sorted(unnamed), targets, findings)
    return {
        item: _name_raters(
            [
                replace(trace, attribute=attribute)
                for _, trace in sorted(traces.items())
                if (attribute := trace.attribute or attributes.get(trace.file))
            ]
        )
        for item, traces in found.items()
    }


def _of_recording(traces: list[Trace], path: str, place: str, findings: Findings) -> list[Trace]:
    """A PAGAN project names the video that was rated, whose suffix the audio may not share."""
    media = {trace.media for trace in traces}
    stem = canonical(PureWindowsPath(path).stem)
    own = {
        name for name in media if stem in (canonical(name), canonical(PureWindowsPath(name).stem))
    }
    if any(media) and not own:
        findings.problem(
            "Missing ratings",
            f"{place}{traces[0].file} has no OriginalName like {path!r}, only "
            f"{listing(sorted(media))}. Name the audio as the video was named.",
        )
    return [trace for trace in traces if not trace.media or trace.media in own]


def _name_attributes(
    files: list[str], targets: tuple[str, ...], findings: Findings
) -> dict[str, str]:
    """CARMA and PAGAN do not record what was rated, so a file's path or the one target tells."""
    named = {
        file: [name for name in targets if canonical(name) in canonical(file)] for file in files
    }
    if files and len(targets) < 2 and not any(named.values()):
        attribute = targets[0] if targets else _UNNAMED
        findings.note(
            f"The CARMA or PAGAN files are all taken to rate one attribute, {attribute!r}. For "
            "several, put each one's name in its files' paths and list them with --targets."
        )
        return dict.fromkeys(files, attribute)
    if unclear := [file for file in files if len(named[file]) != 1]:
        findings.note(f"Not used, as their paths do not name one target: {listing(unclear)}.")
    return {file: named[file][0] for file in files if len(named[file]) == 1}


def _name_raters(traces: list[Trace]) -> list[Trace]:
    """Traces whose raters have no name, or the same one, are told apart by their files."""
    counts = Counter((canonical(trace.attribute), trace.rater) for trace in traces)
    return [
        replace(trace, rater=f"{trace.file} {trace.rater}".strip())
        if counts[canonical(trace.attribute), trace.rater] > 1
        else replace(trace, rater=trace.rater or "rater")
        for trace in traces
    ]
