"""A transformer layer as Whisper, wav2vec2 and HuBERT have it, for inference alone."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from outburst.features.products import Product

Weights = Mapping[str, Tensor]


def layer_norm(weights: Weights, name: str, eps: float = 1e-5) -> nn.LayerNorm:
    norm = nn.LayerNorm(len(weights[f"{name}.weight"]), eps)
    norm.load_state_dict({key: weights[f"{name}.{key}"] for key in ("weight", "bias")})
    return norm


class Layer(nn.Module):
    """Its residual stream stays in float32, whatever its products are taken in."""

    def __init__(
        self, weights: Weights, names: Sequence[str], heads: int, *, norm_first: bool, eps: float
    ) -> None:
        """`names` are those of the attention, its norm, the two dense layers and their norm."""
        super().__init__()
        attention, first_norm, widen, narrow, second_norm = names

        def pair(name: str) -> tuple[Tensor, Tensor]:
            weight = weights[f"{name}.weight"]
            return weight, weights.get(f"{name}.bias", weight.new_zeros(len(weight)))

        three = zip(*(pair(f"{attention}.{part}_proj") for part in "qkv"), strict=True)
        self.queries_keys_values = Product(*map(torch.cat, three))
        self.mix = Product(*pair(f"{attention}.out_proj"))
        self.widen, self.narrow = Product(*pair(widen), gelu=True), Product(*pair(narrow))
        self.norms = nn.ModuleList(layer_norm(weights, n, eps) for n in (first_norm, second_norm))
        self.head_shape, self.norm_first = (3, heads, len(self.mix.weight) // heads), norm_first

    def forward(self, hidden: Tensor, allowed: Tensor) -> Tensor:
        """`allowed` (sounds, 1, 1, frames) says which frames each may attend to."""
        first, second = self.norms
        if self.norm_first:
            hidden = hidden + self._attend(first(hidden), allowed)
            return hidden + self.narrow(self.widen(second(hidden)))
        hidden = first(hidden + self._attend(hidden, allowed))
        return second(hidden + self.narrow(self.widen(hidden)))

    def _attend(self, hidden: Tensor, allowed: Tensor) -> Tensor:
        three = self.queries_keys_values(hidden).reshape(*hidden.shape[:2], *self.head_shape)
        queries, keys, values = three.permute(2, 0, 3, 1, 4).unbind()
        attended = functional.scaled_dot_product_attention(queries, keys, values, allowed)
        return self.mix(attended.transpose(1, 2).flatten(2))


class Stack(nn.Module):
    def __init__(self, layers: Sequence[Layer], last_norm: nn.Module | None) -> None:
        super().__init__()
        self.layers, self.last_norm = nn.ModuleList(layers), last_norm or nn.Identity()

    def each(self, hidden: Tensor, mask: Tensor) -> Iterator[Tensor]:
        """Each layer's output (sounds, frames, width)."""
        allowed = mask[:, None, None, :]
        for layer in self.layers:
            hidden = layer(hidden, allowed)
            yield self.last_norm(hidden) if layer is self.layers[-1] else hidden


def length_mask(lengths: Tensor, longest: int) -> Tensor:
    """True (sounds, longest) wherever there is sound and not padding."""
    return torch.arange(longest, device=lengths.device) < lengths[:, None]
