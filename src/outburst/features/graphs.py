"""A network's own `forward` as an ONNX graph, which then runs without importing torch."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from outburst.audio import RATE
from outburst.base.digest import digest_file, digest_json
from outburst.base.files import write_whole
from outburst.base.parallel import map_ahead
from outburst.base.progress import say
from outburst.features.batches import BATCH_SECONDS, length_sorted_batches, padded
from outburst.features.extractor import Encode, Extractor
from outburst.features.speech import Speech

OPSET = 20
_PACKAGE = Path(__file__).parent.parent


def is_traceable(extractor: Extractor) -> bool:
    """The other encoders take each sound of a batch by itself, which a graph cannot."""
    return type(extractor) is Speech and extractor.config()["model_type"] == "whisper"


def traced(
    forward: Callable[..., Any],
    parts: Sequence[Any],
    example: Mapping[str, Any],
    outputs: Sequence[str],
) -> bytes:
    """The graph of `forward`, which calls the modules `parts`, for inputs of any size."""
    import torch

    class Whole(torch.nn.ModuleList):
        def forward(self, *inputs: torch.Tensor) -> Any:
            return forward(*inputs)

    def transposed(graph: Any, values: Any) -> Any:
        return graph.op("Einsum", values, equation_s="...ij->...ji")

    torch.onnx.register_custom_op_symbolic("aten::mT", transposed, OPSET)
    given = tuple(torch.as_tensor(each) for each in example.values())
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(min(2, each.ndim))}
        for name, each in zip(example, given, strict=True)
    }
    # The tracing exporter takes a second, and the newer one a minute.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            *(Whole(parts).eval(), given, content := io.BytesIO()),  # type: ignore[arg-type]
            input_names=list(example),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return content.getvalue()


def cached_session(key: object, make: Callable[[], bytes]) -> Any:
    """A graph from the user's cache, where it is kept by `key` and by the code that makes it."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each core gets a batch of its own
    options.enable_mem_pattern = False  # no two batches have one shape
    name = digest_json([key, _code_digest()])
    graph: Path | bytes = platformdirs.user_cache_path("outburst") / "graphs" / f"{name}.onnx"
    if isinstance(graph, Path) and not graph.exists():
        path, graph = graph, make()
        with suppress(OSError):  # it is then made again next time
            write_whole(path, graph)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def encoder_graph(speech: Any) -> bytes:
    network, example = speech.network(), padded([np.ones(RATE), np.ones(RATE // 2)], np.float32)
    inputs = dict(zip(("sounds", "lengths"), example, strict=True))
    return traced(network, [network], inputs, ["features", "frames"])


def graph_encoder(speech: Any) -> Encode:
    def make() -> bytes:
        say("Preparing the encoder, which is done once.")
        return encoder_graph(speech)

    session = cached_session(speech.signature(), make)
    return in_batches(lambda inputs: session.run(None, inputs))


def in_batches(run: Callable[[dict[str, np.ndarray]], Any]) -> Encode:
    """`run` takes an `encoder_graph`'s inputs by name, and gives its outputs in order."""

    def encode_batch(sounds: list[np.ndarray]) -> list[np.ndarray]:
        values, lengths = padded(sounds, np.float32)
        features, frames = run({"sounds": values, "lengths": lengths})
        return [own[:count] for own, count in zip(features, frames, strict=True)]

    def encode(sounds: Sequence[np.ndarray]) -> list[np.ndarray]:
        batches = list(length_sorted_batches([*map(len, sounds)], BATCH_SECONDS["cpu"] * RATE))
        results = map_ahead(encode_batch, ([sounds[index] for index in batch] for batch in batches))
        found = {
            i: f for b, r in zip(batches, results, strict=True) for i, f in zip(b, r, strict=True)
        }
        return [found[index] for index in range(len(sounds))]

    return encode


@cache
def _code_digest() -> list[str]:
    folders = (_PACKAGE / "features", _PACKAGE / "heads", *sorted(_PACKAGE.glob("tasks/*")))
    return [digest_file(file) for folder in folders for file in sorted(folder.glob("*.py"))]
