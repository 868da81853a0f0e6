"""Audacity's label files."""

import pandas as pd

from outburst.exports.tiers import one_line


def audacity_text(table: pd.DataFrame) -> str:
    r"""A timeline as one label track. Labels may overlap, and each names its tier.

    >>> audacity_text(pd.DataFrame({"tier": ["Ann"], "start": 1, "end": 2.5, "label": "joy"}))
    '1.000000\t2.500000\t[Ann] joy\n'
    """
    rows = table.sort_values(["start", "end"]).fillna({"label": ""})
    # The bracket also keeps a name from being taken for a formula or a quoted field.
    return "".join(
        f"{row.start:.6f}\t{row.end:.6f}\t{one_line(f'[{row.tier}] {row.label}')}\n"
        for row in rows.itertuples()
    )
