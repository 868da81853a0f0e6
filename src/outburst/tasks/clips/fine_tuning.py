"""The speech encoder's top layers, to be trained from the deepest layer in the cache."""

from collections.abc import Mapping

from torch import nn

from outburst.features.extractor import Extractor
from outburst.features.speech import Speech, tunable


def top_layers(
    extractors: Mapping[str, Extractor], count: int
) -> tuple[str | None, nn.Module | None]:
    """The speech input's name, and the `count` pretrained layers above its cached ones."""
    if not count:
        return None, None
    from outburst.features.pretrained_layers import Layers, load_pretrained

    name = tunable(extractors, count)
    speech = extractors[name]
    assert isinstance(speech, Speech)
    first = max(speech.layers)
    model = load_pretrained(speech.folder(), speech.config()["model_type"], first + count)
    return name, Layers(model, first, first + count, depth=speech.depth())
