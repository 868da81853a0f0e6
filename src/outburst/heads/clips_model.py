"""The clips model: a network and a linear model side by side, from features to the user's units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from outburst.features.extractor import Extractor
from outburst.heads.batch import Batch, Frames, Input, pooled_columns
from outburst.heads.clips_network import ClipsNetwork, SraTa
from outburst.heads.fine_tuning import top_layers
from outburst.heads.novelty import Novelty
from outburst.heads.scaling import Standardise
from outburst.heads.settings import ClipsHead
from outburst.plugins import load_plugin


class ClipsModel(nn.Module):
    """Its raw outputs are logits and standard scores, which are averaged over a clip's windows."""

    blend: Tensor
    """(2, outputs): the weights of the network and of the linear model."""
    shift: Tensor
    units: Tensor
    """(4, outputs): the mean, spread, least and most of each numeric target in training."""

    def __init__(
        self,
        inputs: Mapping[str, Input],
        outputs: Sequence[int],
        settings: ClipsHead,
        extractors: Mapping[str, Extractor],
    ) -> None:
        """`outputs` has 1 for a numeric target and the number of classes for a class target."""
        super().__init__()
        self.inputs = dict(inputs)
        self.bounded = settings.bounded
        ends = accumulate(outputs)
        self.slices = [slice(end - size, end) for size, end in zip(outputs, ends, strict=True)]
        self.numeric: Tensor
        numeric = torch.tensor([size == 1 for size in outputs for _ in range(size)])
        self.register_buffer("numeric", numeric, persistent=False)
        self.register_buffer("blend", torch.ones(2, sum(outputs)))
        self.register_buffer("shift", torch.zeros(sum(outputs)))
        self.register_buffer("units", torch.zeros(4, sum(outputs)))

        columns = list(pooled_columns(inputs).values())
        self.pooled_scale = Standardise(columns[-1][1].stop)
        self.linear = nn.Linear(columns[-1][1].stop, sum(outputs)).requires_grad_(False)
        # The first input's mean, two thirds up its layers, best tells talk from laughs and sighs.
        first = next(iter(inputs.values()))
        start = (first.layers - 1) * 2 // 3 * first.width
        self.novelty_columns = slice(start, start + first.width)
        self.novelty = Novelty(first.width)

        self.scales: Any = nn.ModuleList(Standardise(shape.size) for shape in inputs.values())
        self.tuned_input, self.tuned = top_layers(extractors, settings.fine_tune)
        seen = {
            name: shape.model_copy(update={"layers": shape.layers + (name == self.tuned_input)})
            for name, shape in inputs.items()
        }
        self.network: ClipsNetwork | None = None
        if settings.network != "linear":
            own = settings.network != "sra-ta"
            kind = load_plugin(settings.network, ClipsNetwork) if own else SraTa
            self.network = kind(seen, outputs, settings)

    def prepare(self, batch: Batch) -> dict[str, Frames]:
        """What the network sees: standardised frames, and the fine-tuned layers' beside them."""
        prepared = {}
        for (name, shape), scale in zip(self.inputs.items(), self.scales, strict=True):
            frames = batch[name]
            values = scale(frames.values)
            if self.tuned is not None and name == self.tuned_input:
                top = self.tuned(frames.values[..., -shape.width :].float(), frames.mask)
                values = torch.cat([values, functional.layer_norm(top, top.shape[-1:])], dim=2)
            prepared[name] = replace(frames, values=values)
        return prepared

    def by_network(self, batch: Batch) -> Tensor:
        if self.network is None:
            return self.shift.new_zeros(len(next(iter(batch.values())).mask), len(self.shift))
        raw = self.network(self.prepare(batch)).float()
        if not self.bounded:
            return raw
        # The paper's sigmoid, stretched over the range of the ratings.
        mean, spread, least, most = self.units
        return torch.where(
            self.numeric, (least + raw.sigmoid() * (most - least) - mean) / spread, raw
        )

    def by_linear(self, pooled: Tensor) -> Tensor:
        return self.linear(self.pooled_scale(pooled))

    def strangeness(self, pooled: Tensor) -> Tensor:
        """Above 1 for a window that is unlike the training data."""
        return self.novelty(self.pooled_scale(pooled)[:, self.novelty_columns])

    def join(self, by_network: Tensor, by_linear: Tensor) -> Tensor:
        return self.blend[0] * by_network + self.blend[1] * by_linear

    def in_units(self, raw: Tensor) -> Tensor:
        """Raw outputs (clips, outputs) as ratings and class probabilities."""
        mean, spread, least, most = self.units
        raw = raw + self.shift
        ratings = (raw * spread + mean).clamp(least, most)
        chances = torch.cat([raw[:, columns].softmax(dim=1) for columns in self.slices], dim=1)
        return torch.where(self.numeric, ratings, chances)


def mean_by_clip(values: Tensor, clip: Tensor) -> Tensor:
    """The mean of the windows' `values` (windows, n) for each distinct `clip`, in rising order."""
    _, index, counts = clip.cpu().unique(return_inverse=True, return_counts=True)
    sums = torch.zeros(len(counts), values.shape[1]).index_add_(0, index, values.cpu())
    return (sums / counts[:, None]).to(values.device)
