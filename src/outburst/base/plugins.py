"""Users' own classes, named in the settings as `module:Class`."""

import importlib
import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

from outburst.base.digest import digest_file
from outburst.base.errors import OutburstError


def is_plugin(name: object) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*", str(name)))


def load_plugin(name: str, base: type) -> Any:
    module, _, attribute = name.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise OutburstError(
            f"{name} cannot be imported ({error}). Put {module}.py in this folder, or install it."
        ) from None
    if not (isinstance(found, type) and issubclass(found, base)):
        raise OutburstError(f"{name} must be a subclass of {base.__module__}.{base.__name__}.")
    return found


def plugin_digest(name: str) -> str:
    """A hash of the file that defines the class, so that an edit there is never missed."""
    return digest_file(Path(inspect.getfile(load_plugin(name, object))))
