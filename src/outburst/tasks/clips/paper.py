"""The models and tables of the SRA-TA paper."""

from collections.abc import Mapping
from pathlib import PurePath

import pandas as pd

from outburst.evaluation.results import Results
from outburst.features.extractor import Extractor
from outburst.features.speech import Speech
from outburst.reporting.summary import as_grid, measure_names
from outburst.tasks.clips.settings import ClipsHead
from outburst.training.variants import Variant

EVERY_EXTRACTOR = True
"""The table has a row for each extractor, also those that the model does not use."""


def tables(results: Results, scores: pd.DataFrame, models: pd.DataFrame) -> list[pd.DataFrame]:
    return [models, _target_table(scores)]


def variants(extractors: Mapping[str, Extractor], head: ClipsHead) -> list[Variant[ClipsHead]]:
    """Table 1 of the SRA-TA paper. Each row is the network alone, without the linear model."""

    def with_parts(attention: bool, temporal: bool) -> ClipsHead:
        fixed = {"network": "sra-ta", "with_linear": False, "fine_tune": 0, "start_from": None}
        return head.model_copy(update={**fixed, "attention": attention, "temporal": temporal})

    models = {n: PurePath(getattr(e, "model", n)).name for n, e in extractors.items()}
    distinct = len(set(models.values())) == len(models)
    titles = {name: model if distinct else name for name, model in models.items()}
    rows = [Variant(title, [name], with_parts(False, False)) for name, title in titles.items()]
    speech = next((name for name, each in extractors.items() if isinstance(each, Speech)), None)
    if speech:
        alone, both = titles[speech], with_parts(True, True)
        rows += [
            Variant(f"{alone} + SRA", [speech], with_parts(True, False), alone),
            Variant(f"{alone} + TA", [speech], with_parts(False, True), alone),
            Variant(f"{alone} + SRA-TA", [speech], both, alone),
        ]
        rows += [
            Variant(f"{alone} + {titles[name]} + SRA-TA", [speech, name], both, f"{alone} + SRA-TA")
            for name, each in extractors.items()
            if each.kind == "image"
        ]
    return rows


def _target_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 2 of the SRA-TA paper, turned so that any number of targets fits on a page."""
    chosen = scores.metric.isin(["ccc", "mean_ccc", "accuracy", "uar"])
    scores = scores[chosen & (scores.model == "model") & (scores.subset == "")]
    scores = scores.assign(last=scores.target == "")
    scores = scores.sort_values(["split", "last"], ascending=[False, True], kind="stable")
    splits = scores.split.map({"val": "Validation", "test": "Test"})
    return as_grid(scores, measure_names(scores), splits)
