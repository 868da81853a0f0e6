"""A project's cached features, for training one's own models on them."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch.utils.data import Dataset

from outburst.base.errors import OutburstError
from outburst.base.workspace import Project
from outburst.corpora.corpus import Corpus
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.prepared import WINDOWS
from outburst.heads.batch import collate
from outburst.store.reader import Arrays
from outburst.tasks.clips.windows import Windows


class ClipFeatures(Dataset[dict[str, Any]]):
    """The clips of a project after `dvc repro extract-clips`, without augmented copies.

    An item maps each extractor's name to a tensor (frames, layers, width), a long clip's windows
    one after another, and `labels` to a tensor (targets,) of ratings and class numbers.
    """

    def __init__(self, project: str | os.PathLike[str] = ".") -> None:
        self._project = Project(Path(project))
        data = self._project.data("clips")
        if not (data / "features").is_dir():
            raise OutburstError(f"{data} holds no features. Run `dvc repro extract-clips` there.")
        corpus = Corpus.read(data / "corpus")
        features = {path.name: Arrays(path) for path in sorted((data / "features").iterdir())}
        windows = pd.read_parquet(data / "audio" / WINDOWS).query("copy == ''")
        self._windows = Windows(corpus.items, windows, features)
        self._truth = torch.from_numpy(corpus.truth()).float()
        known = corpus.items[["file", "speaker", "group", "seconds"]]
        self.clips = pd.concat([known, corpus.further], axis=1)
        """A row for each clip. Those of one `group` must stay on one side of a split."""
        self.labels = corpus.labels
        self.splits = corpus.splits
        """Each clip's role in each fit: train, dev, val or test."""
        self.targets = corpus.summary.targets

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, index: int) -> dict[str, Any]:
        item = range(len(self))[index]
        keys = self._windows.keys[slice(*np.searchsorted(self._windows.item, [item, item + 1]))]
        features = {
            name: torch.from_numpy(np.concatenate([arrays.read(key) for key in keys])).float()
            for name, arrays in self._windows.features.items()
        }
        return {**features, "labels": self._truth[item]}

    def pooled(self) -> np.ndarray:
        """Each clip's means and standard deviations over time: (clips, columns)."""
        return self._windows.by_version.numpy().copy()

    @property
    def columns(self) -> list[str]:
        """The name of each column of `pooled`, such as `egemaps loudness_sma3_amean`."""
        extractors, names = chosen_extractors(self._project, "clips"), []
        for name, shape in self._windows.inputs.items():
            own = extractors[name].column_names(shape.width)
            own = own if len(own) == shape.size else list(map(str, range(shape.size)))
            for statistic in (" mean", " sd") if shape.sequence else ("",):
                names += [f"{name} {column}{statistic}" for column in own]
        return names

    @staticmethod
    def collate(items: list[dict[str, Any]]) -> dict[str, Any]:
        """A DataLoader's `collate_fn`: each extractor's padded `.values` and their `.mask`."""
        names, cpu = [name for name in items[0] if name != "labels"], torch.device("cpu")
        batch = {name: collate([item[name].numpy() for item in items], cpu) for name in names}
        return {**batch, "labels": torch.stack([item["labels"] for item in items])}
