"""Traces on the frames of their recordings, and the checks that the two fit."""

import math

import numpy as np
import pandas as pd

from outburst.audio import FRAME_RATE
from outburst.base.errors import listing
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.targets import refuse_many_targets
from outburst.corpora.tables.traces import Trace

COARSEST_STEP = 0.8
_MISFIT = "Ratings that do not fit their recording"
_TICK = 1e-6


def to_frames(trace: Trace, start: float, seconds: float) -> np.ndarray:
    """The trace at `start + k / 25` for each such time within `seconds`; NaN in gaps.

    >>> to_frames(Trace("", "", "", np.array([0, 0.08]), np.array([0.0, 1.0])), 0, 0.12)
    array([0. , 0.5, 1. ])
    """
    at = start + np.arange(math.ceil(seconds * FRAME_RATE - _TICK)) / FRAME_RATE
    times, values, step = trace.times, trace.values, trace.step
    before = np.searchsorted(times, at + _TICK) - 1
    if trace.holds:
        return np.where((before >= 0) & (at <= trace.last + _TICK), values[before], np.nan)
    before = before.clip(0)
    after = np.searchsorted(times, at - _TICK).clip(max=len(times) - 1)
    span = times[after] - times[before]
    share = np.divide(at - times[before], span, out=np.zeros(len(at)), where=span > 0)
    frames = values[before] + share * (values[after] - values[before])
    # A rating speaks for half a step on either side, which is the whole of a bin.
    outside = np.maximum(times[0] - at, at - times[-1]) > step / 2 + _TICK
    return np.where(outside | (span > max(3.5 * step, 0.5)), np.nan, frames)


def align(
    rows: pd.DataFrame, traces: dict[int, list[Trace]], source: Source, findings: Findings
) -> tuple[list[str], pd.DataFrame | None]:
    """The attributes' names, and the ratings of `rows`, whose `seconds` are known, in long form."""
    traces = {item: [t for t in group if t.times.size] for item, group in traces.items()}
    spellings = sorted({trace.attribute for group in traces.values() for trace in group})
    rated = set(map(canonical, spellings))
    own = tuple(name for name in source.targets if canonical(name) in rated)
    targets = own if own and source.among_others else source.targets
    names = {canonical(name): name for name in targets or spellings}
    refuse_many_targets(names, "The corpus")
    for key in sorted(set(names) - rated):
        findings.problem(
            "Targets",
            f"No trace rates {names[key]!r}. Leave --targets out to see the attributes there are.",
        )
    pieces, lacking = [], []
    for row in rows.itertuples():
        start = 0.0 if np.isnan(row.start) else row.start
        for key, name in names.items():
            found = [t for t in traces.get(row.Index, []) if canonical(t.attribute) == key]
            if not found:
                lacking += [f"{row.file} ({name})"] if traces.get(row.Index) else []
                continue
            _check_fit(found, row.file, start, start + row.seconds, np.isnan(row.end), findings)
            for trace in found:
                values = to_frames(trace, start, row.seconds)
                frame = np.flatnonzero(~np.isnan(values))
                whose = {"item": row.Index, "target": name, "rater": trace.rater}
                pieces.append(pd.DataFrame({**whose, "frame": frame, "value": values[frame]}))
    if lacking:
        findings.note(f"No trace rates {listing(sorted(lacking))}.")
    ordered = list(names.values()) if targets else [names[key] for key in sorted(names)]
    return ordered, pd.concat(pieces) if pieces else None


def _check_fit(
    traces: list[Trace], file: str, start: float, end: float, whole: bool, findings: Findings
) -> None:
    """`traces` rate one attribute of `file`. With `whole`, `end` is the end of the file."""
    slack = max(2.0, 0.03 * (end - start))
    for trace in traces:
        if not trace.holds and trace.step > COARSEST_STEP + _TICK:
            findings.problem(
                "Ratings that are too coarse",
                f"{trace.file} has a rating every {trace.step:.3g} s, too coarse for a delta over "
                f"{COARSEST_STEP} s. Export finer bins, and give times in seconds.",
            )
        if whole and trace.times[-1] > end + slack:
            findings.problem(
                _MISFIT,
                f"{trace.file} runs to {trace.times[-1]:.1f} s but {file} ends at {end:.1f} s. "
                "Check that the two belong together, and that times are in seconds.",
            )
    # One rater may stop early or start late: that is a gap, as long as another covers it.
    first = min(traces, key=lambda trace: trace.times[0])
    longest = max(traces, key=lambda trace: trace.last)
    if longest.last < end - slack:
        findings.problem(
            _MISFIT,
            f"{longest.file} ends at {longest.last:.1f} s but {file} runs to {end:.1f} s, so "
            f"{end - max(start, longest.last):.0f} s have no rating. Check that the two belong "
            "together, or set `end` for this recording in the manifest.",
        )
    if first.times[0] > start + slack:
        findings.note(
            f"{first.file} begins at {first.times[0]:.1f} s; {file} is unrated till then."
        )
