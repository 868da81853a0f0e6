"""Whether one experiment really beats another: paired differences on the same test set."""

import io
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.base.errors import OutburstError
from outburst.evaluation.board import HEADLINES, Board, Measure
from outburst.evaluation.results import Results
from outburst.scores import formulas
from outburst.scores.intervals import Tally, by_seed, estimate

FORMAT = 2
TALLIES = "tallies.npz"


@dataclass(frozen=True)
class Scored:
    identity: str
    board: Board
    marks: list[str]


def save_tallies(results: Results, path: Path) -> None:
    """Keep the headline measures by speaker, which is all that a comparison needs."""
    arrays, splits = {}, {}
    for split in results.splits:
        measures: list[list[str]] = []
        for measure, score in results.board(split).items():
            if measure.metric in HEADLINES:
                arrays[f"{split}{len(measures)}"] = [[t.sums for t in seed] for seed in score]
                measures.append([*measure, score[0][0].formula.__name__])
        splits[split] = {"identity": results.identity(split), "figures": measures}
    index = json.dumps({"format": FORMAT, "splits": splits, "marks": results.marks})
    np.savez_compressed(path, allow_pickle=False, index=index, **arrays)


def load_tallies(content: bytes, name: str) -> dict[str, Scored]:
    """By split, the headline one first."""
    arrays = np.load(io.BytesIO(content), allow_pickle=False)
    index = json.loads(str(arrays["index"]))
    if index["format"] > FORMAT:
        raise OutburstError(
            f"{name} has score format {index['format']}, and this Outburst reads up to {FORMAT}. "
            "Upgrade Outburst."
        )
    found = {}
    for split, stored in index["splits"].items():
        board = {
            Measure(target, metric): [
                [Tally(sums, getattr(formulas, formula)) for sums in seed]
                for seed in arrays[f"{split}{number}"]
            ]
            for number, (target, metric, formula) in enumerate(stored["figures"])
        }
        found[split] = Scored(stored["identity"], board, index.get("marks", []))
    return found


def differences(first: Board, second: Board, comparisons: int = 1) -> pd.DataFrame:
    """`second` minus `first` for each headline measure, with its interval and a verdict."""
    rows = []
    for measure in (measure for measure in first if measure.metric in HEADLINES):
        gain = estimate(second[measure], minus=first[measure], comparisons=comparisons)
        if gain.low is None or gain.high is None:
            verdict = "too few speakers to tell"
        elif gain.low > 0:
            verdict = "B is better"
        elif gain.high < 0:
            verdict = "A is better"
        else:
            verdict = "no clear difference"
        means = [float(by_seed(board[measure]).mean()) for board in (first, second)]
        rows.append([str(measure), *means, gain.value, gain.low, gain.high, verdict])
    return pd.DataFrame(rows, columns=["score", "A", "B", "difference", "low", "high", "verdict"])
