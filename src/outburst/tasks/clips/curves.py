"""Ratings over time from scored segments, and the affective bursts that the delta rule finds."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from outburst.audio import FRAME_RATE
from outburst.models.predictor import CURVE_STEP
from outburst.scores.delta_rule import BurstRule, Contour, is_rising, runs, slope_weights

RULE = BurstRule()
SHORTEST = 0.7  # seconds: a shorter segment's rating is too unsure
LONGEST_PAUSE = 3.0  # seconds: across a longer one, no change is fast
REACH = (RULE.delta_reach + RULE.widen_reach + 1) / FRAME_RATE
"""The seconds on each side that decide whether a frame is in a burst."""


def rated(segments: pd.DataFrame, name: str) -> pd.DataFrame:
    return segments[segments[f"{name}_pred"].notna() & (segments.end - segments.start >= SHORTEST)]


def curve(segments: pd.DataFrame, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Frames, the nearest segment's rating at each, and the seconds to that segment."""
    starts, ends = segments.start.to_numpy(float), segments.end.to_numpy(float)
    first, last = max(0, starts[0] - LONGEST_PAUSE / 2), ends[-1] + LONGEST_PAUSE / 2
    frames = np.arange(int(first * FRAME_RATE), int(last * FRAME_RATE) + 1)
    time = frames / FRAME_RATE
    nearest = np.searchsorted((ends[:-1] + starts[1:]) / 2, time)
    apart = np.maximum(starts[nearest] - time, time - ends[nearest])
    return frames, segments[f"{name}_pred"].to_numpy(float)[nearest], apart


def curve_points(segments: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """One voice's `attribute`, `time` and `value`, within its segments."""
    tables = [pd.DataFrame({"attribute": [], "time": [], "value": []})]
    for name in names:
        if len(own := segments[segments[f"{name}_pred"].notna()]):
            frames, values, apart = curve(own, name)
            kept = (frames % CURVE_STEP == 0) & (apart <= 0)
            points = {"attribute": name, "time": frames[kept] / FRAME_RATE, "value": values[kept]}
            tables.append(pd.DataFrame(points))
    return pd.concat(tables[1:] or tables)


def affective_bursts(segments: pd.DataFrame, steps: Mapping[str, float]) -> pd.DataFrame:
    """One voice's `attribute`, `start`, `end` and `label`."""
    rows = []
    for name, step in steps.items():
        if len(own := rated(segments, name)) < 2:
            continue
        frames, values, apart = curve(own, name)
        values = np.where(apart <= LONGEST_PAUSE / 2, values, np.nan)
        threshold = step * slope_weights(RULE.delta_reach).clip(min=0).sum()
        spans = runs(Contour.of(values[:, None], RULE, "mean").bursts(threshold) == 1)
        for (first, stop), rising in zip(spans, is_rising(values, spans), strict=True):
            start, end = frames[first] / FRAME_RATE, frames[stop - 1] / FRAME_RATE
            rows.append((name, start, end, "rising" if rising else "falling"))
    return pd.DataFrame(rows, columns=["attribute", "start", "end", "label"])
