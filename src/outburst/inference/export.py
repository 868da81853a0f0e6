"""A model as one ONNX file, from samples to answers."""

import json
import os
from pathlib import Path

from outburst.audio import RATE
from outburst.base.files import write_whole
from outburst.exports.suffixes import choose_suffix
from outburst.models.predictor import Predictor


def export(model: Predictor, path: str | os.PathLike[str]) -> None:
    """Its input is `audio`: float32 (samples,) at 16 kHz. Its outputs are `predict`'s columns."""
    from onnx import helper

    choose_suffix(Path(path), [".onnx"], kind="model")
    graph, spec = model.graph(), model.spec
    about = {
        "outburst": spec.outburst,
        "task": spec.task,
        "sample_rate": str(RATE),
        "classes": json.dumps({t.name: t.classes for t in spec.targets if t.classes}),
        "ratings": json.dumps([t.name for t in spec.targets if not t.classes]),
        "encoder": ", ".join(each["model"] for each in spec.features.values()),
        "licence": spec.licence or "Not stated: those of its training data and its encoder apply.",
    }
    helper.set_model_props(graph, about)
    write_whole(Path(path), graph.SerializeToString())
