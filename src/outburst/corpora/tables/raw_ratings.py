"""From a row for each clip and rater to a label for each clip."""

import numpy as np
import pandas as pd

from outburst.base.errors import OutburstError
from outburst.corpora.findings import Findings
from outburst.corpora.tables.raters import Combine, rater_weights, weighted_mean

MAX_CLIPS_TIMES_RATERS = 50_000_000


def combine_ratings(
    given: pd.DataFrame, item: pd.Series, rater: pd.Series, method: Combine, findings: Findings
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Labels by item, and the numeric ratings in long form. `given` has a column a target."""
    labels, kept = {}, []
    for target, values in given.items():
        long = pd.DataFrame({"item": item, "rater": rater, "value": values}).dropna()
        if values.dtype != float:
            labels[target] = _vote(long, str(target), findings)
            continue
        # Sorted, because a float sum depends on its order. A rater's repeats count once.
        ratings = long.sort_values("value").groupby(["item", "rater"]).value.mean()
        kept.append(ratings.reset_index().assign(target=target, frame=0))
        labels[target] = _average(ratings, method)
    return pd.DataFrame(labels), pd.concat(kept) if kept else None


def _average(ratings: pd.Series, method: Combine) -> pd.Series:
    if method == "mean" or ratings.empty:
        return ratings.groupby("item").mean()  # needs no matrix, so suits a crowd of any size
    clips, raters = ratings.index.levshape
    if clips * raters > MAX_CLIPS_TIMES_RATERS:
        raise OutburstError(
            f"{clips:,} clips by {raters:,} raters are too many to weigh by agreement. "
            "Set `combine` to mean."
        )
    wide = ratings.unstack()
    matrix = wide.to_numpy()
    # Sorted, so that not even the last bit of a weight follows the manifest's order.
    weights = rater_weights(matrix[np.lexsort(matrix.T)], method)
    return pd.Series(weighted_mean(matrix, weights), wide.index)


def _vote(long: pd.DataFrame, target: str, findings: Findings) -> pd.Series:
    votes = long.drop_duplicates().groupby(["item", "value"]).size()
    top = votes[votes == votes.groupby("item").transform("max")].reset_index(name="votes")
    tied = top.duplicated("item", keep=False)
    if tied.any():
        count = top["item"][tied].nunique()
        findings.note(f"The vote on {target} is tied for {count} of the clips. Ties stay unrated.")
    return top[~tied].set_index("item").value
