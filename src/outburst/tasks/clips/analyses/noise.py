"""Does it hold in noise, in a room, over the telephone?"""

import pandas as pd

from outburst.evaluation.board import MAIN
from outburst.extraction.extract import open_features
from outburst.extraction.prepared import WINDOWS
from outburst.reporting.charts import bars
from outburst.reporting.findings import Finding, score_rows
from outburst.scores.intervals import estimate
from outburst.tasks.clips.analyses.extraction import CONDITIONS, ITEMS, TALKERS
from outburst.tasks.clips.analyses.study import Study
from outburst.tasks.clips.answers import among_own_classes
from outburst.tasks.clips.windows import Windows

TEXT = (
    "{count:,} held-out clips in each condition, scored by the fit that never saw its speaker. "
    f"Babble is {TALKERS} other clips of the corpus at once. The change from the clean score is "
    "paired, and the share is of the clean score."
)


def analyse(study: Study) -> Finding:
    items = pd.read_parquet(study.folder / ITEMS)
    clean = study.held_out[study.held_out["item"].isin(items.index)]
    features = open_features(study.folder / "features", study.extractors)
    listed, boards = (
        pd.read_parquet(study.folder / "audio" / WINDOWS),
        {"clean": study.board(clean)},
    )
    for condition in CONDITIONS:
        own = listed[listed["copy"] == f"{condition}-1"].assign(copy="")
        windows, tables = Windows(items.reset_index(drop=True), own, features), []
        for fit, rows in clean.groupby("fit"):
            chosen, model = items.index.isin(rows["item"]), study.project.data("clips", "fits", fit)
            outputs = study.answers(model, items, windows, chosen)
            outputs = among_own_classes(study.corpus, items.index[chosen], outputs)
            tables.append(pd.DataFrame({"item": items.index[chosen], "outputs": list(outputs)}))
        boards[condition] = study.board(pd.concat(tables).assign(seed=0))
    found = []
    for condition, board in boards.items():
        measures = [measure for measure in board if measure.metric in MAIN]
        for row, measure in zip(score_rows(board, condition=condition), measures, strict=True):
            before = boards["clean"][measure]
            change = estimate(board[measure], minus=before)
            share = estimate(board[measure]).value / (estimate(before).value or float("nan"))
            ends = {"change_low": change.low, "change_high": change.high}
            found.append(row | {"share": share, "change": change.value, **ends})
    table = pd.DataFrame(found)
    charts = {
        f"figure{number}": bars(f"{score} in each condition", own.condition, own)
        for number, (score, own) in enumerate(table.groupby("score", sort=False), start=1)
    }
    title = "Does it hold in noise, in a room, over the telephone?"
    return Finding(title, TEXT.format(count=len(items)), {"table": table}, charts)
