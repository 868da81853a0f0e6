"""Which labels look wrong, and what should be labelled next?"""

import numpy as np
import pandas as pd
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import scale

from outburst.corpora.corpus import Corpus, Target, split_outputs
from outburst.corpora.tables.channel_names import channel_name
from outburst.extraction.extract import open_features
from outburst.reporting.charts import Plot, Series
from outburst.reporting.findings import Finding
from outburst.tasks.clips.analyses.extraction import ITEMS
from outburst.tasks.clips.analyses.study import Study
from outburst.tasks.clips.answers import best_guesses, misses_by_target
from outburst.tasks.clips.training import open_windows

CLUSTERS = 20
TEXT = (
    "Held-out clips by how much their prediction disagrees with their label: the label's "
    "surprisal, or a rating's squared error in standard deviations. Listen before you change one: "
    "the model errs too. The table `next` ranks the unlabelled clips: the most doubtful of each "
    "group of like sounds first."
)


def analyse(study: Study) -> Finding:
    corpus, targets = study.corpus, study.corpus.summary.targets
    rows = study.results.rows(study.results.splits[0], every_seed=True)
    means = pd.DataFrame(np.stack(rows.outputs)).groupby(rows["item"].to_numpy()).mean()
    items, outputs = means.index.to_numpy(), means.to_numpy()
    misses, guesses = misses_by_target(corpus, items, outputs), best_guesses(outputs, targets)
    names = [targets[number].name for number in misses.argmax(axis=1)]
    table = _identified(corpus, corpus.items.loc[items]).assign(
        target=names,
        label=[corpus.labels[name][item] for name, item in zip(names, items, strict=True)],
        predicted=[guesses[name][row].item() for row, name in enumerate(names)],
        disagreement=misses.max(axis=1),
    )
    table = table.sort_values("disagreement", ascending=False, kind="stable")
    some = table.disagreement.to_numpy()[:: (step := 1 + len(table) // 500)]
    series = [Series(x=(1 + step * np.arange(len(some))).tolist(), y=some.tolist())]
    chart = Plot(title="Disagreement by rank", x="rank", y="disagreement", series=series)
    tables = {"table": table} | ({"next": _next(study)} if (study.folder / ITEMS).exists() else {})
    title = "Which labels look wrong, and what should be labelled next?"
    return Finding(title, TEXT, tables, {"figure1": chart})


def _next(study: Study) -> pd.DataFrame:
    items, targets = pd.read_parquet(study.folder / ITEMS), study.corpus.summary.targets
    features = open_features(study.folder / "features", study.extractors)
    windows, project = open_windows(items, study.folder / "audio", features), study.project
    models = [
        project.model("clips"),
        *(project.data("clips", "fits", f) for f in study.corpus.scored_fits),
    ]
    final, *others = (study.answers(m, items, windows, np.ones(len(items), bool)) for m in models)
    guesses = {f"{name}_pred": own for name, own in best_guesses(final, targets).items()}
    doubt = _doubt(study.corpus, targets, final, others)
    table = _identified(study.corpus, items).assign(**guesses, doubt=doubt)
    clusters = MiniBatchKMeans(min(CLUSTERS, -(-len(items) // 3)), random_state=0)
    cluster = clusters.fit_predict(scale(windows.by_version.double().numpy()))
    turn = table.doubt.groupby(cluster).rank(method="first", ascending=False)
    return table.assign(cluster=cluster).iloc[np.lexsort((-doubt, turn))]


def _doubt(
    corpus: Corpus, targets: list[Target], final: np.ndarray, others: list[np.ndarray]
) -> np.ndarray:
    """The entropy of the classes as a share of the most, or how far the fits' ratings differ."""
    doubts, apart = [], split_outputs(np.std([final, *others], axis=0), targets)
    for target, own, std in zip(targets, split_outputs(final, targets), apart, strict=True):
        if target.classes:
            doubts.append(-(own * np.log(own + 1e-12)).sum(axis=1) / np.log(target.size))
        else:
            doubts.append(std[:, 0] / corpus.labels[target.name].std())
    return np.mean(doubts, axis=0)


def _identified(corpus: Corpus, items: pd.DataFrame) -> pd.DataFrame:
    parts = items[["start", "end"]].assign(
        channel=items.channel.map(channel_name, na_action="ignore")
    )
    names = items[["file", "speaker", *(["corpus"] if corpus.summary.corpora else [])]]
    return pd.concat([names, parts.dropna(axis=1, how="all")], axis=1).reset_index(drop=True)
