"""When two names are the same."""

import re
import unicodedata

_INVISIBLE = re.compile("[\0\u200b\ufeff]")


def canonical(text: str) -> str:
    """The form in which two spellings of one name are equal.

    >>> canonical(" Mean  Valence ")
    'mean valence'
    """
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).split()).casefold()
