"""Submission files of the A-VB challenge."""

from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from outburst.base.progress import say
from outburst.corpora.corpus import FINAL, Corpus
from outburst.corpora.layouts import hume
from outburst.evaluation.results import Results
from outburst.exports.tables import write_table
from outburst.reporting.settings import Report
from outburst.tasks.clips.answers import best_guesses


def write_submissions(results: Results, reports: Path, settings: Report) -> None:
    if results.corpus.summary.layout == hume.LAYOUT:
        folder = reports / "submissions"
        folder.mkdir(exist_ok=True)  # DVC expects it, whatever the targets and the split
        for name, table in submissions(results.corpus, results.rows("test")).items():
            write_table(table, folder / f"A-VB-{name}_{settings.team}_{settings.submission}.csv")


def submissions(corpus: Corpus, test_rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table for each A-VB task, by its name."""
    summary = corpus.summary
    # Under cross-validation the test rows are folds of the training set, not the challenge's.
    if not summary.submissions or test_rows.empty or corpus.scored_fits != [FINAL]:
        return {}
    files, outputs = corpus.items.file[test_rows["item"]].tolist(), np.stack(test_rows.outputs)
    if silent := summary.silent_test_files:
        # The challenge refuses a file that lacks an id.
        say(f"{len(silent)} silent test clips get the mean prediction in the submissions.")
        files, outputs = files + silent, np.vstack([outputs, [outputs.mean(axis=0)] * len(silent)])
    ids = [f"[{PurePosixPath(file).stem.strip('[]')}]" for file in files]
    table = pd.DataFrame({"File_ID": ids, **best_guesses(outputs, summary.targets)})
    table = table.sort_values("File_ID")
    return {task: table[["File_ID", *names]] for task, names in summary.submissions.items()}
