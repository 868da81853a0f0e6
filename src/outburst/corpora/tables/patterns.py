"""Columns from a file's path."""

import posixpath
import re
from functools import cache
from itertools import pairwise

from outburst.audio.decode import SUFFIXES
from outburst.base.errors import OutburstError

_FIELD = re.compile(r"\{([^{}:]*)(?::([1-9]\d*))?\}")


def fields_of(pattern: str) -> list[str]:
    return [name.strip() for name, _ in _FIELD.findall(pattern) if name.strip()]


def match_path(pattern: str, path: str) -> list[str] | None:
    """The value of each of the pattern's fields. It is matched from the end, without the suffix.

    >>> match_path("{emotion}/{speaker}_{}", "corpus/joy/ann_take_2.wav")
    ['joy', 'ann']
    >>> match_path("{speaker:2}{:3}{emotion:1}{}", "03a01Fa.wav"), match_path("{}-{a}", "x-y-z.wav")
    (['03', 'F'], ['z'])
    """
    depth, forms = _compile(pattern)
    tail = "/".join(_without_suffix(path).split("/")[-depth:])
    found = next(filter(None, (form.fullmatch(tail) for form in forms)), None)
    return list(found.groups()) if found else None


def _without_suffix(path: str) -> str:
    stem, suffix = posixpath.splitext(path)
    return stem if suffix.lower() in SUFFIXES else path


@cache
def _compile(pattern: str) -> tuple[int, list[re.Pattern[str]]]:
    """Two forms: in the first, which is preferred, no named field spans a separator."""
    pattern = _without_suffix(pattern.strip().replace("\\", "/")).strip("/")
    parts, names = _FIELD.split(pattern), [name.lower() for name in fields_of(pattern)]
    literals = parts[::3]
    if not names or len(set(names)) < len(names) or re.search("[{}]", "".join(literals)):
        raise OutburstError(
            f"The pattern {pattern!r} must name each of its fields once, in braces, as in "
            "{emotion}/{speaker}_{} or {speaker:2}{:3}{emotion:1}{}."
        )
    fields = list(zip(parts[1::3], parts[2::3], literals[1:], strict=True))
    for (_, width, between), (_, next_width, _) in pairwise(fields):
        if not (width or between or next_width):
            raise OutburstError(
                f"In the pattern {pattern!r}, nothing tells where one field ends and the next "
                "begins. Give a width, as in {speaker:2}."
            )
    forms = []
    for barred in (re.escape("".join(re.findall(r"[\W_]", "".join(literals)))), ""):
        form = re.escape(literals[0])
        for name, width, after in fields:
            if name.strip():
                form += f"([^/]{{{width}}})" if width else f"([^/{barred}]+?)"
            else:
                form += f"[^/]{{{width}}}" if width else "[^/]*?"
            form += re.escape(after)
        forms.append(re.compile(form, re.IGNORECASE))
    return pattern.count("/") + 1, forms
