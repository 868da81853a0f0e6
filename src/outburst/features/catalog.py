"""From a `features` section of the settings to extractors."""

from collections.abc import Mapping
from typing import Any

from outburst.base.errors import OutburstError
from outburst.base.plugins import is_plugin, load_plugin
from outburst.features.egemaps import Egemaps
from outburst.features.extractor import Extractor
from outburst.features.image import MelImage
from outburst.features.speech import Speech

KINDS: dict[str, type[Extractor]] = {"speech": Speech, "image": MelImage, "egemaps": Egemaps}


def make_extractor(settings: Mapping[str, Any]) -> Extractor:
    kind = settings["kind"]
    if kind in KINDS:
        return KINDS[kind].model_validate(settings)
    if not is_plugin(kind):
        raise OutburstError(
            f"there is no extractor {kind!r}; `kind` is one of {', '.join(KINDS)}, or module:Class."
        )
    return load_plugin(kind, Extractor).model_validate(settings)
