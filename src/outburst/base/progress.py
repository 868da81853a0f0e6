"""Messages and progress bars. They go to stderr, so that stdout holds results alone."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def say(message: str) -> None:
    # Not tqdm.write, which would draw a bar that has not yet appeared.
    print("\r\033[K" * sys.stderr.isatty() + message, file=sys.stderr, flush=True)


def progress(label: str, total: float, unit: str, items: Iterable | None = None) -> tqdm:
    """A bar that appears once work has taken two seconds, and is sparing in a log file."""
    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(items, label, total, unit=unit, delay=2, mininterval=interval, maxinterval=60)
