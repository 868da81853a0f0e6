"""What a model has learnt from, as hashes: it holds neither audio nor names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from outburst.base.digest import digest_bytes
from outburst.corpora.corpus import Corpus


@dataclass(frozen=True)
class Seen:
    clips: np.ndarray
    speakers: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, chosen: np.ndarray) -> Self:
        items = corpus.items[chosen]
        return cls(_numbers(items.sound), hashed_names(set(items.speaker) - {""}))

    def __or__(self, other: Seen) -> Seen:
        return Seen(np.append(self.clips, other.clips), np.append(self.speakers, other.speakers))

    def clips_of(self, corpus: Corpus) -> np.ndarray:
        return np.isin(_numbers(corpus.items.sound), self.clips)

    def speakers_of(self, corpus: Corpus) -> np.ndarray:
        """A shipped model knows its speakers as `EmoDB/03`, so that no one else's 03 is taken."""
        scopes = ["", *(f"{name}/" for name in re.split(r"[:,] ", corpus.summary.layout))]
        speaker, names = corpus.items.speaker.factorize()
        known = [np.isin(hashed_names(scope + names), self.speakers) for scope in scopes]
        return np.any(known, axis=0)[speaker]


def hashed_names(names: Iterable[str]) -> np.ndarray:
    return _numbers(digest_bytes(name.casefold().encode()) for name in names)


def _numbers(digests: Iterable[str]) -> np.ndarray:
    return np.array([int(digest[:15], 16) for digest in digests], np.int64)
