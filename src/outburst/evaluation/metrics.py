"""The few figures of `metrics.json`, chosen from the table of all scores."""

from typing import Any

import pandas as pd

from outburst.evaluation.board import MAIN

MOST_TARGETS = 10  # beyond that, `dvc metrics diff` would not fit on a screen
_ALONE = ("mean_pearson", "contour_ccc", "ccc", "pearson")


def choose_metrics(scores: pd.DataFrame, *, synthetic: bool) -> dict[str, Any]:
    corpora = scores[scores.subset.str.startswith("corpus: ") & (scores.model == "model")]
    corpora = corpora[corpora.metric.isin(MAIN)]
    scores = scores[scores.subset == ""]
    split = scores.split.iloc[0]
    values = scores.set_index(["target", "metric", "split", "model"]).value.to_dict()
    metrics: dict[str, Any] = {"scored_on": split, **({"corpus": "synthetic"} if synthetic else {})}
    if "marks" in scores:
        metrics["marks"] = scores.marks.iloc[0]
    own = scores[(scores.split == split) & (scores.model == "model")]
    few = (own.metric == "ccc").sum() <= MOST_TARGETS
    has_f1 = set(own.target[own.metric == "uaf1"])
    for row in own.itertuples():
        figures = {"": row.value}
        if row.metric in MAIN and not (row.metric == "uar" and row.target in has_f1):
            key = (row.target, row.metric)
            figures |= {"_low": row.low, "_high": row.high}
            figures |= {
                f"_{m}": values.get((*key, split, m)) for m in ("network", "linear", "chance")
            }
            figures["_val"] = values.get((*key, "val", "model")) if split == "test" else None
        elif row.metric not in (*MAIN, *_ALONE) or (row.metric in _ALONE[2:] and not few):
            continue
        place = metrics.setdefault(row.target, {}) if row.target else metrics
        place |= {row.metric + end: round(v, 4) for end, v in figures.items() if pd.notna(v)}
    for row in corpora.itertuples():
        name = f"{row.target}_{row.metric}".lstrip("_")
        metrics.setdefault(row.subset, {})[name] = round(row.value, 4)
    return metrics
