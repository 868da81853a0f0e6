"""How outputs name a channel."""

_LETTERS = 11  # the next is L, which means left


def channel_name(channel: int) -> str:
    """A name that leaves no doubt whether channels count from 0 or 1.

    >>> channel_name(1)
    'B'
    """
    return chr(ord("A") + int(channel)) if channel < _LETTERS else f"number {channel + 1}"
