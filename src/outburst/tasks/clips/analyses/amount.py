"""Would more data help?"""

import numpy as np
import pandas as pd

from outburst.base.digest import digest_json
from outburst.corpora.corpus import Corpus
from outburst.reporting.charts import Plot, with_intervals
from outburst.reporting.findings import Finding, score_rows
from outburst.tasks.clips.analyses.study import Study

SHARES = (1 / 8, 1 / 4, 1 / 2)
TEXT = (
    "The model trained again on an eighth, a quarter and a half of each fit's training speakers, "
    "with the same test clips. A curve that still climbs at its end would gain from more speakers."
)


def analyse(study: Study) -> Finding:
    corpus, found, sizes = study.corpus, [], set()
    scored = study.results.splits[0]
    for share in (*SHARES, 1):
        splits = {fit: _fewer(corpus, fit, share, scored) for fit in corpus.scored_fits}
        learning = [corpus.items[roles.isin(["train", "dev"])] for roles in splits.values()]
        if (clips := round(np.mean([len(each) for each in learning]))) in sizes:
            continue
        sizes.add(clips)
        whole = clips == round(
            corpus.splits[corpus.scored_fits].isin(["train", "dev"]).sum().mean()
        )
        board = study.results.board(scored) if whole else study.board(study.trained(corpus, splits))
        people = [len(each.drop_duplicates(["group", "speaker"])) for each in learning]
        found += score_rows(board, speakers=round(np.mean(people), 1), clips=clips)
    table, charts = pd.DataFrame(found), {}
    for number, (score, own) in enumerate(table.groupby("score", sort=False), start=1):
        series = [with_intervals("", own.speakers, own)]
        charts[f"figure{number}"] = Plot(title=score, x="training speakers", y=score, series=series)
    return Finding("Would more data help?", TEXT, {"table": table}, charts)


def _fewer(corpus: Corpus, fit: str, share: float, scored: str) -> pd.Series:
    """The roles with only a `share` of the groups, or as many more as it takes to vary."""
    roles, groups = corpus.splits[fit], corpus.items.group
    kept = roles.mask(roles.isin(["train", "dev"]), "unused")
    for role in ("train", "dev"):
        names = sorted(set(groups[roles == role]), key=lambda name: digest_json([fit, name]))
        for count in range(max(1, round(share * len(names))), len(names) + 1):
            chosen = (roles == role) & groups.isin(names[:count])
            kept = kept.mask(chosen, role)
            if role == "dev" or (corpus.labels[chosen].nunique() > 1).all():
                break
    if scored == "test" or share == 1:
        return kept
    # With no test labels, the validation clips are scored, and a training group validates.
    held, names = roles.isin(["val", "dev"]), groups[kept == "train"].unique()
    spare = groups[(roles == "train") & ~groups.isin(names)].tolist()[:1] or names[:1]
    kept = kept.mask(kept == "test", "unused").mask(held, "test")
    return kept.mask(groups.isin(spare) & (roles == "train"), "dev")
