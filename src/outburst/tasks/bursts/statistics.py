"""Table 1 of the KFDCNN paper."""

import numpy as np
import pandas as pd

from outburst.audio import FRAME_RATE
from outburst.evaluation.results import Results
from outburst.scores.delta_rule import runs


def burst_statistics(results: Results) -> pd.DataFrame:
    """The true bursts of the held-out recordings, a column for each attribute."""
    columns = {}
    for attribute, own in results.rows(results.splits[0]).groupby("attribute", sort=False):
        count = sum(len(runs((each == 1).to_numpy())) for _, each in own.burst.groupby(own["item"]))
        seconds = own.burst.sum() / FRAME_RATE
        columns[attribute] = {
            "Bursts": f"{count}",
            "Mean duration (s)": f"{seconds / max(count, 1):.1f}",
            "Total duration (s)": f"{seconds:.0f}",
            "Mean |d| in bursts": f"{np.abs(own.slope[own.burst == 1]).mean():.2g}",
            "Rated duration (s)": f"{own.burst.notna().sum() / FRAME_RATE:.0f}",
        }
    return pd.DataFrame(columns).rename_axis("Statistic").reset_index()
