"""Batches of sounds of similar length."""

from collections.abc import Iterator, Sequence

import numpy as np

# A CPU is fastest while a batch's activations stay in its cache; a GPU needs far more to be busy.
BATCH_SECONDS = {"cpu": 15, "cuda": 1200}


def length_sorted_batches(
    lengths: Sequence[int], budget: int, *, equal: bool = False
) -> Iterator[list[int]]:
    """Indices of batches, longest first, that hold at most `budget` with their padding.

    >>> list(length_sorted_batches([1, 5, 2, 4], budget=10))
    [[1, 3], [2, 0]]
    """
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[batch[0]] if batch else 0
        if longest * (len(batch) + 1) > budget or (equal and lengths[index] < longest):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded(arrays: Sequence[np.ndarray], dtype: type | np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """`arrays` side by side with zeros after each, and their lengths."""
    lengths = np.array([len(array) for array in arrays], np.int64)
    values = np.zeros((len(arrays), lengths.max(), *arrays[0].shape[1:]), dtype)
    for row, array in zip(values, arrays, strict=True):
        row[: len(array)] = array
    return values, lengths
