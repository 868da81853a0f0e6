"""Messages and progress bars. They go to stderr, so that stdout holds results alone."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def progress(label: str, total: float, unit: str, items: Iterable | None = None) -> tqdm:
    """A bar that appears once work has taken two seconds, and is sparing in a log file."""
    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(items, label, total, unit=unit, delay=2, mininterval=interval, maxinterval=60)
