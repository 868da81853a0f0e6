"""What an analysis is given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from outburst.base.workspace import Project
from outburst.corpora.corpus import Corpus
from outburst.evaluation.board import Board, make_board
from outburst.evaluation.results import Results
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.extract import open_features
from outburst.features.extractor import Extractor
from outburst.models.stored import open_model
from outburst.store.reader import Arrays
from outburst.tasks.clips import training
from outburst.tasks.clips.centring import voices_of
from outburst.tasks.clips.scoring import tally
from outburst.tasks.clips.windows import CPU, Windows


@dataclass(frozen=True)
class Study:
    project: Project
    folder: Path
    """What its extraction stage made."""

    @cached_property
    def results(self) -> Results:
        return Results.read("clips", self.project.data("clips"))

    @property
    def corpus(self) -> Corpus:
        return self.results.corpus

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """The first seed's predictions that the scores rest on."""
        return self.results.rows(self.results.splits[0])

    @cached_property
    def extractors(self) -> dict[str, Extractor]:
        return chosen_extractors(self.project, "clips")

    @cached_property
    def features(self) -> dict[str, Arrays]:
        return open_features(self.project.data("clips", "features"), self.extractors)

    def windows(self, features: Mapping[str, Arrays]) -> Windows:
        """The corpus's clips, without their copies, in other features."""
        table = pd.read_parquet(self.folder / "audio/windows.parquet")
        return Windows(self.corpus.items, table, features)

    def board(self, rows: pd.DataFrame, corpus: Corpus | None = None) -> Board:
        return make_board(corpus or self.corpus, rows, tally)

    def trained(self, corpus: Corpus, splits: Mapping[str, pd.Series]) -> pd.DataFrame:
        """The project's model, trained on other `splits`: its predictions for their test clips."""
        head, corpus = (
            training.head_settings(self.project),
            replace(corpus, splits=pd.DataFrame(splits)),
        )
        runs = training.train(
            self.project, corpus, self.features, self.extractors, head, final=False
        )
        return runs.outputs.query("split == 'test' and model == 'model'")

    @torch.no_grad()
    def answers(
        self, model: Path, items: pd.DataFrame, windows: Windows, chosen: np.ndarray
    ) -> np.ndarray:
        """A stored model's outputs for the `chosen` of other clips than the corpus's own."""
        stored = open_model(model, trust_plugins=True)
        if (centre := stored.spec.head.centre) != "none":
            windows = windows.centred(voices_of(items, centre))
        return stored.build()(*windows.in_batches(chosen, 64, CPU)).outputs.numpy()
