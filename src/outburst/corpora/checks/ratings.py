"""Ratings on their scale: the values that cannot be ratings, and scales that cannot be one."""

import numpy as np

from outburst.base.errors import listing
from outburst.corpora.draft import Draft
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.spelling import canonical

Range = tuple[float, float]

_CODES_FOR_A_GAP = (9, 77, 88, 98, 99, 777, 888, 998, 999, 9999, 99999)
_USUAL_SCALES = (
    *((0, 1), (-1, 1), (1, 5), (0, 5), (-2, 2), (1, 7), (0, 7), (-3, 3), (1, 9), (0, 10)),
    *((-5, 5), (-10, 10), (0, 100), (-100, 100), (-np.inf, np.inf)),
)


def bring_to_scale(draft: Draft, source: Source, findings: Findings) -> None:
    """Check each target's ratings, and move those that have a `scale` to run from -1 to 1."""
    numeric = [target.name for target in draft.targets if not target.classes]
    stray = set(map(canonical, source.scale)) - set(map(canonical, numeric))
    stray -= {column.removeprefix("column:") for column in draft.rows}
    if stray and not source.among_others and not findings.problems:
        findings.problem(
            "Targets",
            f"`scale` names {listing(sorted(stray))}, but the ratings are "
            f"{listing(numeric) or 'none'}.",
        )
    for name in numeric:
        raw = draft.ratings is not None and (own := draft.ratings.target == name).any()
        if raw and draft.ratings is not None:
            values = draft.ratings[own].set_index("item").value
        else:
            values = draft.labels[name].dropna()
        values = values[values.index.isin(draft.rows.index)]
        if ends := source.scale_of(name):
            wrong = values[~values.between(min(ends), max(ends))]
            fault = f"outside its scale {ends[0]:g} to {ends[1]:g}. Correct it"
        else:
            wrong = values[values.isin(far_values(values.to_numpy()))]
            fault = "far from all its other values. If it is a rating, give the `scale`"
        for item, value in wrong.groupby(level=0).first().items():
            findings.problem(
                "Values that are no ratings",
                f"{draft.rows.place[item]}{name} of {draft.rows.file[item]} is {value:g}, {fault}. "
                f"If it means a gap, leave it empty, or set `map: {{{name}: {{{value:g}: ''}}}}`.",
            )
        if ends:
            gain, middle = 2 / (ends[1] - ends[0]), sum(ends) / 2
            draft.scaled |= {name}
            if name in draft.labels:
                draft.labels[name] = (draft.labels[name] - middle) * gain
            if raw and draft.ratings is not None:
                moved = draft.ratings.value.mask(own, (draft.ratings.value - middle) * gain)
                draft.ratings = draft.ratings.assign(value=moved)


def far_values(values: np.ndarray) -> list[float]:
    """Those that lie so far out that they are a code for "missing", or a slip.

    >>> far_values(np.array([1, 2, 3, 5, 7, 7, 98, 99, -1.0])), far_values(np.arange(10.0))
    ([98.0, 99.0, -1.0], [])
    """
    distinct, counts = np.unique(values, return_counts=True)
    is_code = np.isin(np.abs(distinct), _CODES_FOR_A_GAP)
    usual = distinct[~is_code & (distinct != -1)]
    if len(usual) < 3:
        return []
    low, high = np.quantile(values[np.isin(values, usual)], [0.02, 0.98], method="nearest")
    low, high = (usual[0], usual[-1]) if low == high else (low, high)
    near = usual[(usual >= low - 8 * (high - low)) & (usual <= high + 8 * (high - low))]
    beyond = np.maximum(near[0] - distinct, distinct - near[-1]) / (near[-1] - near[0])
    far = beyond > np.where(is_code, 0.9, 4)
    minus_one = [-1.0] if -1 in distinct and near[0] >= 1 and not far[distinct == -1].any() else []
    return [*distinct[far].tolist(), *minus_one] if counts[far].sum() < counts.sum() / 2 else []


def plainly_differ(one: Range, other: Range) -> bool:
    """Whether ratings with these least and greatest values cannot be on one scale.

    >>> plainly_differ((1, 5), (1.2, 6.9)), plainly_differ((-0.7, 0.4), (-1, 1))
    (True, False)
    """

    def holds(scale: Range, values: Range) -> bool:
        return scale[0] <= values[0] and values[1] <= scale[1]

    scales = [next(s for s in _USUAL_SCALES if holds(s, values)) for values in (one, other)]
    narrow, wide = sorted(high - low for low, high in (one, other))
    if scales[0] == scales[1]:
        return wide > 5 * narrow
    return wide > 1.4 * narrow or not (holds(scales[0], other) or holds(scales[1], one))
