"""Running a torch encoder: the device, its precision, and batches of similar length."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from outburst.audio import RATE
from outburst.base.errors import OutburstError
from outburst.base.parallel import map_ahead
from outburst.base.progress import say
from outburst.features.extractor import DEVICES

# A CPU is fastest while a batch's activations stay in its cache; a GPU needs far more to be busy.
BATCH_SECONDS = {"cpu": 15, "cuda": 1200}
FLOAT16_MAX = float(np.finfo(np.float16).max)


def choose_device(name: str) -> torch.device:
    if not re.fullmatch(DEVICES, name):
        raise OutburstError(f"The device is {name!r}. Choose auto, cpu, cuda or cuda:N.")
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise OutburstError(f"There is no GPU {name!r} here. Choose the device auto or cpu.")
    return device


class _OneDnnLinear(nn.Linear):
    # torch sends float32 products to MKL, which is half as fast as oneDNN on AMD's cores.
    packed: Tensor

    def forward(self, input: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(input, self.packed, self.bias, "none", [], "")


def freeze(network: nn.Module, device: torch.device) -> None:
    """Ready `network` for inference on `device`, with dropout and layer drop off."""
    network.eval().requires_grad_(False).to(device)
    if device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        for layer in network.modules():
            if type(layer) is nn.Linear:
                layer.__class__ = _OneDnnLinear
                layer.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 1024)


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
        *,
        equal_size: Callable[[int], int] | None = None,
    ) -> None:
        """`equal_size` is for a network with no mask: sounds share a batch only at one size."""
        self.device = choose_device(device)
        self.network = network
        self.equal_size = equal_size
        self.budget = BATCH_SECONDS[self.device.type] * RATE
        freeze(network, self.device)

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
        lengths = [len(sound) for sound in sounds]
        padded = nn.utils.rnn.pad_sequence([torch.tensor(s) for s in sounds], batch_first=True)
        padded = padded.to(self.device)
        on_gpu = self.device.type == "cuda"
        with torch.autocast("cuda", torch.float16) if on_gpu else nullcontext():
            features, frames = self.network(padded, lengths)
        peaks = _peaks(features)
        if not peaks.isfinite().all():  # large models overflow float16
            features, frames = self.network(padded, lengths)
            peaks = _peaks(features)
        fits = (peaks < FLOAT16_MAX).tolist()
        halves = features.half().cpu().numpy()
        return [
            halves[row, :count] if fits[row] else features[row, :count].float().cpu().numpy()
            for row, count in enumerate(frames)
        ]


def _peaks(features: Tensor) -> Tensor:
    """Each sound's largest magnitude, which is NaN if any of its features is."""
    return features.abs().flatten(1).amax(dim=1)


def length_mask(lengths: Sequence[int], longest: int, device: torch.device) -> Tensor:
    """True (sounds, longest) wherever there is sound and not padding."""
    return torch.arange(longest, device=device) < torch.tensor(lengths, device=device)[:, None]
