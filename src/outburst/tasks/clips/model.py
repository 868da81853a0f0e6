"""The clips model: a network and a linear model side by side, from features to the user's units."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from outburst.base.plugins import load_plugin
from outburst.features.extractor import Extractor
from outburst.heads.batch import Batch, Frames, merged, pool
from outburst.heads.clips_network import ClipsNetwork
from outburst.heads.inputs import Input, pooled_columns
from outburst.heads.scaling import Standardise
from outburst.tasks.clips.fine_tuning import top_layers
from outburst.tasks.clips.out_of_distribution import OutOfDistribution
from outburst.tasks.clips.settings import ClipsHead
from outburst.tasks.clips.sra_ta import SraTa


class Answers(NamedTuple):
    """For each clip, ratings and class probabilities (clips, outputs)."""

    outputs: Tensor
    network: Tensor
    """By the network alone, as `linear` is by the linear model alone."""
    linear: Tensor
    out_of_distribution: Tensor
    """(clips,): above 1 for a clip that is unlike the training data."""


class ClipsModel(nn.Module):
    """Its raw outputs are logits and standard scores, which are averaged over a clip's windows."""

    blend: Tensor
    """(2, outputs): the weights of the network and of the linear model."""
    shift: Tensor
    units: Tensor
    """(4, outputs): the mean, standard deviation, least and most of each rating in training."""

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
        self.settings = settings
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
        self.as_recorded: nn.Linear | None = None
        """The linear model that saw no copies and, as its last output, the other one's share."""
        if settings.gate:
            self.as_recorded = nn.Linear(columns[-1][1].stop, sum(outputs) + 1)
            self.as_recorded.requires_grad_(False)
        # The first input's mean, two thirds up its layers, best tells talk from laughs and sighs.
        first = next(iter(inputs.values()))
        start = (first.layers - 1) * 2 // 3 * first.width
        self.novelty_columns = slice(start, start + first.width)
        self.novelty = OutOfDistribution(first.width)  # stored weights know it by this name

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

    def forward(
        self, batches: Iterable[Batch], clip: Tensor, held_out: Tensor | None = None
    ) -> Answers:
        """From windows' features to answers for each clip. `clip` (windows,) counts them from 0.

        `held_out` (clips, outputs) stands in for the linear model wherever it is not NaN.
        """
        parts = [self._by_window(batch) for batch in batches]
        network, linear, score = (
            mean_by_clip(torch.cat(part), clip) for part in zip(*parts, strict=True)
        )
        if held_out is not None:
            linear = torch.where(held_out.isnan(), linear, held_out)
        blended = self.blend[0] * network + self.blend[1] * linear
        return Answers(
            self.in_units(blended), self.in_units(network), self.in_units(linear), score[:, 0]
        )

    def _by_window(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        pooled = self.pooled_scale(pool(batch, self.inputs))
        score = self.novelty(pooled[:, self.novelty_columns])
        return self.by_network(batch), self.by_linear(pooled), score[:, None]

    def by_linear(self, pooled: Tensor) -> Tensor:
        """What holds in noise is blunt on clean sound, so a gate chooses by how a window sounds."""
        robust = self.linear(pooled)
        if self.as_recorded is None:
            return robust
        outputs = self.as_recorded(pooled)
        return outputs[:, :-1] + outputs[:, -1:].clamp(0, 1) * (robust - outputs[:, :-1])

    def prepare(self, batch: Batch) -> dict[str, Frames]:
        """What the network sees: standardised frames, and the fine-tuned layers' beside them."""
        prepared = {}
        for (name, shape), scale in zip(self.inputs.items(), self.scales, strict=True):
            frames = batch[name]
            if shape.sequence and self.settings.merge > 1 and name != self.tuned_input:
                frames = merged(frames, self.settings.merge)
            values = frames.values
            if frames.centre is not None:
                values = values - frames.centre[:, None, : shape.size]
            values = scale(values) if self.settings.standardise else values.float()
            if self.tuned is not None and name == self.tuned_input:
                top = self.tuned(frames.values[..., -shape.width :].float(), frames.mask)
                values = torch.cat([values, functional.layer_norm(top, top.shape[-1:])], dim=2)
            prepared[name] = replace(frames, values=values)
        return prepared

    def by_network(self, batch: Batch) -> Tensor:
        if self.network is None:
            return self.shift.new_zeros(next(iter(batch.values())).mask.shape[0], len(self.shift))
        raw = self.network(self.prepare(batch)).float()
        if not self.settings.bounded:
            return raw
        # The paper's sigmoid, stretched over the range of the ratings.
        mean, std, least, most = self.units
        return torch.where(self.numeric, (least + raw.sigmoid() * (most - least) - mean) / std, raw)

    def in_units(self, raw: Tensor) -> Tensor:
        """Raw outputs (clips, outputs) as ratings and class probabilities."""
        mean, std, least, most = self.units
        raw = raw + self.shift
        ratings = (raw * std + mean).clamp(least, most)
        chances = torch.cat([raw[:, columns].softmax(dim=1) for columns in self.slices], dim=1)
        return torch.where(self.numeric, ratings, chances)


def mean_by_clip(values: Tensor, clip: Tensor) -> Tensor:
    """The mean of the windows' `values` (windows, n) for each `clip`, which counts from 0."""
    # On the CPU, where the order of a sum is fixed.
    counted = functional.pad(values.cpu(), (0, 1), value=1.0)
    sums = counted.new_zeros(clip.max() + 1, counted.shape[1])  # type: ignore[call-overload]
    sums = sums.scatter_add(0, clip[:, None].expand_as(counted), counted)
    return (sums[:, :-1] / sums[:, -1:]).to(values.device)
