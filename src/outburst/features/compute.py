"""Running a torch encoder on batches of sounds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from outburst.audio import RATE
from outburst.base.errors import OutburstError
from outburst.base.parallel import map_ahead
from outburst.base.progress import say
from outburst.features.batches import BATCH_SECONDS, length_sorted_batches, padded
from outburst.features.hardware import Precision, choose_device, product_type
from outburst.features.products import freeze

FLOAT16_MAX = float(np.finfo(np.float16).max)


@contextmanager
def _share_cores(batches: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` that gives each batch a core, as cores that share one wait on each other."""
    cores = torch.get_num_threads()
    if (threads := min(cores, batches)) < 2:
        yield map
        return
    torch.set_num_threads(cores // threads)
    try:
        yield partial(map_ahead, threads=threads)
    finally:
        torch.set_num_threads(cores)


class BatchedEncoder:
    """Feeds a network batches of sounds, and returns each sound's features as they are stored."""

    def __init__(
        self,
        network: nn.Module,
        device: str,
        precision: Precision = "float32",
        *,
        equal_size: Callable[[int], int] | None = None,
    ) -> None:
        """`equal_size` is for a network with no mask: sounds share a batch only at one size."""
        self.device = choose_device(device)
        self.network = network
        self.equal_size = equal_size
        self.budget = BATCH_SECONDS[self.device.type] * RATE
        self.products = product_type(device, precision)
        freeze(network, self.device, bfloat16=self.products == "bfloat16")

    def __call__(self, sounds: Sequence[np.ndarray]) -> list[np.ndarray]:
        sizes = [self.equal_size(len(s)) if self.equal_size else len(s) for s in sounds]
        features: dict[int, np.ndarray] = {}
        batches = list(length_sorted_batches(sizes, self.budget, equal=bool(self.equal_size)))
        with _share_cores(len(batches) if self.device.type == "cpu" else 1) as each:
            results = each(self._encode_if_room, ([sounds[i] for i in batch] for batch in batches))
            for batch, encoded in zip(batches, results, strict=True):
                if not encoded:
                    self.budget = sizes[batch[0]] * (len(batch) // 2)
                    say(f"Out of memory: going on in batches of {self.budget / RATE:.0f} s.")
                    break
                features.update(zip(batch, encoded, strict=True))
        if rest := [index for index in range(len(sounds)) if index not in features]:
            features.update(zip(rest, self([sounds[index] for index in rest]), strict=True))
        return [features[index] for index in range(len(sounds))]

    def _encode_if_room(self, sounds: list[np.ndarray]) -> list[np.ndarray]:
        try:
            return self._encode(sounds)
        except torch.OutOfMemoryError:
            if len(sounds) == 1:
                raise OutburstError(
                    "The GPU has no memory for even one clip. Free it, or use the CPU."
                ) from None
        return []  # outside the handler, whose traceback holds the batch's memory

    @torch.inference_mode()
    def _encode(self, sounds: list[np.ndarray]) -> list[np.ndarray]:
        given = [torch.from_numpy(each).to(self.device) for each in padded(sounds, np.float32)]
        with torch.autocast(self.device.type, torch.float16, enabled=self.products == "float16"):
            features, frames = self.network(*given)
        peaks = _peaks(features)
        if not peaks.isfinite().all():  # large models overflow float16
            features, frames = self.network(*given)
            peaks = _peaks(features)
        fits = (peaks < FLOAT16_MAX).tolist()
        halves = features.half().cpu().numpy()
        return [
            halves[row, :count] if fits[row] else features[row, :count].float().cpu().numpy()
            for row, count in enumerate(frames.tolist())
        ]


def _peaks(features: Tensor) -> Tensor:
    """Each sound's largest magnitude, which is NaN if any of its features is."""
    return features.abs().flatten(1).amax(dim=1)
