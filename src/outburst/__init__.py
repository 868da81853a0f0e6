"""Emotion in the voice: what a sound expresses, and when the feeling changes fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from outburst.base.errors import OutburstError
    from outburst.inference.evaluate import evaluate
    from outburst.inference.export import export
    from outburst.inference.live import stream
    from outburst.inference.loading import load
    from outburst.inference.predict import predict
    from outburst.inference.timeline import timeline
    from outburst.project.dataset import ClipFeatures
    from outburst.project.history import compare

# Loaded on first use, so that a command or stage pays only for what it needs.
_HOMES = {
    "ClipFeatures": "project.dataset",
    "OutburstError": "base.errors",
    "compare": "project.history",
    "evaluate": "inference.evaluate",
    "export": "inference.export",
    "load": "inference.loading",
    "predict": "inference.predict",
    "stream": "inference.live",
    "timeline": "inference.timeline",
}
__all__ = [
    "ClipFeatures",
    "OutburstError",
    "compare",
    "evaluate",
    "export",
    "load",
    "predict",
    "stream",
    "timeline",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'outburst' has no attribute {name!r}")
    return getattr(import_module(f"outburst.{_HOMES[name]}"), name)
