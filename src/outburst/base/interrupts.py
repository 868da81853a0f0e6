"""What Ctrl-C does in a stage."""

import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


def stopping_at_once() -> AbstractContextManager[None]:
    """Python's KeyboardInterrupt can be lost within an import, and a stage is safe to kill."""
    return _swapped(signal.default_int_handler, signal.SIG_DFL)


def tidying_up() -> AbstractContextManager[None]:
    """For work that must be undone on the way out, such as a cluster's jobs."""
    return _swapped(signal.SIG_DFL, signal.default_int_handler)


@contextmanager
def kept() -> Iterator[None]:
    """Undoes whatever the code within does to Ctrl-C."""
    before = signal.getsignal(signal.SIGINT)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def _swapped(before: Any, during: Any) -> Iterator[None]:
    with kept():
        if signal.getsignal(signal.SIGINT) == before:  # a background job goes on ignoring it
            signal.signal(signal.SIGINT, during)
        yield
