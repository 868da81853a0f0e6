"""The one error that users are meant to read."""

from collections.abc import Iterable


class OutburstError(Exception):
    """Something the user can fix. The message says which input, what is wrong and what to do."""


def listing(names: Iterable[object], *, most: int = 12) -> str:
    """Names for a message, cut short where there are many.

    >>> listing("abc", most=2)
    'a, b and 1 more'
    """
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
