"""What does it listen to?"""

import re
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from outburst.corpora.corpus import split_outputs
from outburst.features.egemaps import Egemaps
from outburst.reporting.charts import bars
from outburst.reporting.findings import Finding
from outburst.scores import formulas
from outburst.scores.intervals import Tally, estimate, number_groups
from outburst.store.reader import Arrays
from outburst.tasks.clips.analyses.study import Study

FAMILIES = {
    "timing": "PerSec|SegmentLength",
    "pitch": "^F0",
    "loudness": "^loudness|SoundLevel",
    "voice quality": "jitter|shimmer|HNR|logRelF0",
    "spectrum": "",
}
"""A feature belongs to the first whose pattern is in its name."""

MOST_TARGETS = 6
TEXT = (
    "How well each family of eGeMAPS features tells the labels, and the model's held-out "
    "predictions: Pearson's r of a ridge on that family, on speakers that it did not see. A family "
    "that tells the predictions better than the labels is one that the model leans on. The "
    "features table has each feature's own r, for classes with the class that it tells best. "
    "These are associations, and no proof of cause."
)


def analyse(study: Study) -> Finding:
    rows, corpus = study.held_out.drop_duplicates("item"), study.corpus
    names, items = Egemaps().column_names(88), rows["item"].to_numpy()
    vectors = study.windows({"egemaps": Arrays(study.folder / "features/egemaps")}).by_version
    # Ranks, as some functionals have wild values; within a corpus, as microphones differ.
    corpora = corpus.items.corpus.to_numpy()[items]
    ranks = pd.DataFrame(vectors.numpy()[items]).groupby(corpora).rank(pct=True)
    cues = ((ranks - 0.5) * 12**0.5).to_numpy()
    family = np.array(
        [next(f for f, form in FAMILIES.items() if re.search(form, n)) for n in names]
    )
    by_family, by_feature = [], []
    for target, classes, rated, both in _targets(study, rows):
        both = [
            (own - pd.DataFrame(own).groupby(corpora[rated]).transform("mean")).to_numpy()
            for own in both
        ]
        group, groups = number_groups(corpus.items.group.to_numpy(str)[items[rated]])

        def r(
            found: np.ndarray, values: np.ndarray, group: np.ndarray = group, groups: int = groups
        ) -> dict:
            sums = formulas.moments(
                values.ravel(), found.ravel(), group.repeat(values.size // len(group)), groups
            )
            return asdict(estimate([[Tally(sums, formulas.pearson)]]))

        apart = group if groups > 1 else np.arange(len(group))
        folds = [*GroupKFold(min(5, len(set(apart)))).split(apart, groups=apart)]
        for name in FAMILIES:
            columns = cues[rated][:, family == name]
            each = (r(cross_val_predict(Ridge(10), columns, own, cv=folds), own) for own in both)
            by_family.append({"target": target, "family": name, **_side_by_side(*each)})
        for name, own_family, cue in zip(names, family, cues[rated].T, strict=True):
            best = np.abs(cue @ both[0] / (both[0].std(axis=0) + 1e-12)).argmax()
            about = {"target": target, "feature": name, "family": own_family}
            about |= {"class": classes[best]} if classes else {}
            by_feature.append(about | _side_by_side(*(r(cue, own[:, best]) for own in both)))
    table, features = (_strongest_first(pd.DataFrame(each)) for each in (by_family, by_feature))
    charts = {}
    for number, (target, own) in enumerate(table.groupby("target", sort=False), start=1):
        long = pd.concat(
            own.filter(like=side)
            .set_axis(["value", "low", "high"], axis=1)
            .assign(name=own.family + f": {side}")
            for side in ("labels", "predictions")
        ).sort_index(kind="stable")
        charts[f"figure{number}"] = bars(f"{target}: r with each family of cues", long.name, long)
    return Finding("What does it listen to?", TEXT, {"table": table, "features": features}, charts)


def _targets(study: Study, rows: pd.DataFrame) -> Iterator[tuple[str, tuple, np.ndarray, list]]:
    """Each target's name, classes, rated rows, and its labels and predictions as columns."""
    targets, truths = study.corpus.summary.targets, study.corpus.truth()[rows["item"]].T
    each = zip(targets, truths, split_outputs(np.stack(rows.outputs), targets), strict=True)
    for target, truth, outputs in list(each)[:MOST_TARGETS]:
        if (rated := ~np.isnan(truth)).sum() > 3:
            labels = (
                np.eye(target.size)[truth[rated].astype(int)]
                if target.classes
                else truth[rated, None]
            )
            yield target.name, target.classes, rated, [labels, outputs[rated]]


def _side_by_side(labels: dict, predictions: dict) -> dict[str, float]:
    sides = {"labels": labels, "predictions": predictions}
    return {
        side if key == "value" else f"{side}_{key}": value
        for side, found in sides.items()
        for key, value in found.items()
    }


def _strongest_first(table: pd.DataFrame) -> pd.DataFrame:
    # A ridge that learns nothing has a negative r on held-out speakers, so families keep the sign.
    strength = table.labels.abs() if "feature" in table else table.labels
    return table.iloc[np.lexsort((-strength, table.target.factorize()[0]))].reset_index(drop=True)
