"""Users' own classes, named in the settings as `module:Class`."""

import importlib
import re
from typing import Any

from outburst.errors import OutburstError


def is_plugin(name: object) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*", str(name)))


def load_plugin(name: str, base: type) -> Any:
    module, _, attribute = name.partition(":")
    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise OutburstError(
            f"{name} cannot be imported ({error}). Put {module}.py in this folder, or install it."
        ) from None
    if not (isinstance(found, type) and issubclass(found, base)):
        raise OutburstError(f"{name} must be a subclass of {base.__module__}.{base.__name__}.")
    return found
