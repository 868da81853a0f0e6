"""Rating traces: the plain table, and the files that CARMA, DARMA and PAGAN export."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.base.errors import OutburstError
from outburst.corpora.findings import Findings
from outburst.corpora.tables.cells import is_missing, looks_numeric, names, numbers
from outburst.corpora.tables.headers import meaning_of
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.table import Table, read_table
from outburst.corpora.tables.targets import refuse_many_targets

_TIMES = ("time", "second", "videotime", "frametime", "seconds", "time (s)", "time_s")


@dataclass(frozen=True)
class Trace:
    file: str
    attribute: str
    """Empty where the file does not say what was rated."""
    rater: str
    """Empty where the whole file is one rater's."""
    times: np.ndarray
    """Seconds from the start of the audio file, rising."""
    values: np.ndarray
    holds: bool = False
    """Whether a value stands until the next one, however far off that is."""
    held_until: float = math.inf
    media: str = ""
    """The recording's name, where one file rates several."""

    @property
    def last(self) -> float:
        """The time up to which it rates."""
        return self.held_until if self.holds else float(self.times[-1])

    @property
    def step(self) -> float:
        """The usual time between two ratings."""
        return float(np.median(np.diff(self.times))) if len(self.times) > 1 else 0.0


def read_traces(folder: Path, name: str, only: Iterable[str], findings: Findings) -> list[Trace]:
    """Each trace in a file. If `only` names attributes, other columns are not read."""
    try:
        table = read_table(folder / name, name, _TIMES, findings)
    except OutburstError as error:
        findings.problem("Unreadable ratings", str(error))
        return []
    if "videotime" in table and "value" in table:
        return _read_pagan(table, findings)
    clock = next(column for column in _TIMES if column in table)
    rule = table.cells[clock].str.startswith("%")
    binned = clock == "second" and bool(rule.any())
    table = table.keeping(~rule)
    times = _times(table, clock, findings, clock=True)
    if binned and times.nunique() > 1:
        # CARMA and DARMA stamp a bin's mean at its end.
        times = times - np.median(np.diff(np.unique(times.dropna()))) / 2
    skipped = {clock, "rater", "instance_name", *(("button", "b") if binned else ())}
    skipped |= {column for column in table.headers if meaning_of(column)}
    attributes = {
        column: table.headers[column] for column in table.headers if column not in skipped
    }
    wanted = set(map(canonical, only))
    if binned and list(attributes) == ["rating"]:
        attributes = {"rating": ""}
    elif wanted:
        attributes = {column: title for column, title in attributes.items() if column in wanted}
    refuse_many_targets(attributes, name)
    for column in [] if wanted else list(attributes):
        if not looks_numeric(table.cells[column]):
            del attributes[column]
            title = table.headers[column]
            findings.note(f"The column {title!r} is skipped in traces where it holds no numbers.")
    whose = next((column for column in table.headers if meaning_of(column) == "rater"), "rater")
    raters = names(table.text(whose))
    return [
        Trace(name, title, str(rater), *_in_order(times, values))
        for column, title in attributes.items()
        for rater, values in numbers(table, column, findings).groupby(raters)
    ]


def _read_pagan(table: Table, findings: Findings) -> list[Trace]:
    # A video's name may end in its duration, which differs between sittings.
    media = table.text("originalname").str.replace(r" - \d+([.,]\d+)?$", "", regex=True)
    rows = pd.DataFrame(
        {
            "time": _times(table, "videotime", findings, clock=False) / 1000,
            "value": numbers(table, "value", findings),
            "stamp": numbers(table, "timestamp", findings),
            "media": media,
            "rater": table.text("participant"),
            "sitting": table.text("sessionid"),
        }
    )
    # Two sittings of one rater are two traces; interleaved, they would jump to and fro.
    again = rows.groupby(["media", "rater"]).sitting.transform("nunique") > 1
    rows["rater"] = rows.rater.mask(again | (rows.rater == ""), rows.rater + "/" + rows.sitting)
    sittings = rows.sort_values(["stamp", "time"], kind="stable").groupby(["media", "rater"])
    # Where a closing 0 marks a sitting as finished, one without it was abandoned.
    marked = (media != table.text("originalname")).any() or (
        sittings.value.last() == 0
    ).mean() > 0.5
    traces = []
    for (name, rater), part in sittings:
        until = part.time.max() if marked else math.inf
        part = part[:-1] if marked and part.value.iloc[-1] == 0 else part
        part = part.drop_duplicates("time", keep="last")
        traces.append(
            Trace(table.name, "", rater, *_in_order(part.time, part.value), True, until, name)
        )
    return traces


def _times(table: Table, column: str, findings: Findings, *, clock: bool) -> pd.Series:
    cells = table.quote(column, is_missing(table.cells[column]))
    findings.each(
        "Ratings with no time", (f"{cell}. Give it, or remove the row." for cell in cells)
    )
    return numbers(table, column, findings, clock=clock)


def _in_order(times: pd.Series, values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    # A blank cell counts as an absent row, so attributes in one table may differ in rate.
    rated = values.dropna().sort_values()  # a float sum depends on its order
    means = rated.groupby(times[rated.index]).mean()
    return means.index.to_numpy(float), means.to_numpy(float)
