"""The models and tables of the KFDCNN paper."""

from collections.abc import Mapping

import pandas as pd

from outburst.evaluation.results import Results
from outburst.features.extractor import Extractor
from outburst.tasks.bursts.settings import BurstsHead
from outburst.tasks.bursts.statistics import burst_statistics
from outburst.training.variants import Variant

EVERY_EXTRACTOR = False


def tables(results: Results, scores: pd.DataFrame, models: pd.DataFrame) -> list[pd.DataFrame]:
    return [burst_statistics(results), models]


def variants(extractors: Mapping[str, Extractor], head: BurstsHead) -> list[Variant[BurstsHead]]:
    """Table 2 of the KFDCNN paper."""
    inputs, head = list(extractors), head.model_copy(update={"with_linear": False})
    names = ["FFN", "CNN", "DCNN", "KFDCNN"]
    return [
        Variant(name, inputs, head.model_copy(update={"network": name.lower()}), before)
        for name, before in zip(names, [None, *names[:-1]], strict=True)
    ]
