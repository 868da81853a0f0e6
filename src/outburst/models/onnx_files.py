"""What the exported graphs of both tasks share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from outburst.base.errors import OutburstError
from outburst.features.graphs import is_traceable
from outburst.models.stored import Stored


def encoders_of(stored: Stored, obstacles: Mapping[str, object]) -> dict[str, Any]:
    """Each input's network, unless the model has one of the settings in `obstacles`."""
    extractors = stored.spec.extractors
    reasons = [f"the plugin {name}" for name in stored.spec.plugins()]
    reasons += [f"its `{name}` features" for name, e in extractors.items() if not is_traceable(e)]
    reasons += [f"its setting {name}" for name, value in obstacles.items() if value]
    if reasons:
        raise OutburstError(
            f"{stored.name} cannot be exported, because of {' and '.join(reasons)}. Export takes "
            "the models of the `fast` recipe, on a Whisper encoder."
        )
    return {name: extractor.network() for name, extractor in extractors.items()}


def with_words(model: onnx.ModelProto, words: Mapping[str, Sequence[str]]) -> onnx.ModelProto:
    """The outputs that `words` names become text, where the graph gave each word's number."""
    graph = model.graph
    for name, choices in words.items():
        for node in graph.node:
            for ends in (node.input, node.output):
                ends[:] = [f"{name}/number" if each == name else each for each in ends]
        graph.initializer.append(
            numpy_helper.from_array(np.array(choices, object), f"{name}/words")
        )
        graph.node.append(helper.make_node("Gather", [f"{name}/words", f"{name}/number"], [name]))
        [output] = [each for each in graph.output if each.name == name]
        output.type.tensor_type.elem_type = onnx.TensorProto.STRING
    return model
