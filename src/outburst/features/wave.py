"""The encoders that read samples: wav2vec2, HuBERT and WavLM, loaded by `transformers`.

Their own `forward` cannot stop early, and lets padding into a group norm.
"""

import json
from pathlib import Path
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from outburst.features.layers import Layer, Stack, layer_norm, length_mask
from outburst.features.pretrained_layers import Layers, load_pretrained
from outburst.features.products import Product

_NAMES = (
    *("attention", "layer_norm", "feed_forward.intermediate_dense", "feed_forward.output_dense"),
    "final_layer_norm",
)


def wave(folder: Path, config: dict[str, Any], last: int) -> tuple[nn.Module, Any]:
    """The front and the first `last` layers."""
    model, depth = load_pretrained(folder, config["model_type"], last), config["num_hidden_layers"]
    file, own = folder / "preprocessor_config.json", model.config
    stated = json.loads(file.read_text()) if file.exists() else {}
    front = WaveFront(model, normalise=stated.get("do_normalize", True))
    if own.model_type == "wavlm" or own.hidden_act != "gelu" or getattr(own, "adapter_attn_dim", 0):
        return front, Layers(model, 0, last, depth=depth)
    weights, first = model.encoder.state_dict(), own.do_stable_layer_norm
    shape = {"heads": own.num_attention_heads, "norm_first": first, "eps": own.layer_norm_eps}
    layers = [
        Layer(weights, [f"layers.{n}.{name}" for name in _NAMES], **shape) for n in range(last)
    ]
    norm = (
        layer_norm(weights, "layer_norm", own.layer_norm_eps) if first and last == depth else None
    )
    return front, Stack(layers, norm)


class WaveFront(nn.Module):
    """From padded sounds to what the first layer reads, whatever the batch."""

    SHORTEST = 400  # samples: the convolutions' reach

    def __init__(self, model: Any, *, normalise: bool) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(*map(_Convolution, model.feature_extractor.conv_layers))
        self.projection = model.feature_projection
        self.positions = _Positions(model.encoder.pos_conv_embed)
        stable = model.config.do_stable_layer_norm
        self.norm = nn.Identity() if stable else model.encoder.layer_norm
        self.normalise = normalise

    def forward(self, sounds: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        # One sound at a time: padding would shift the mean of the input and of the group norm.
        pairs = zip(sounds, lengths.tolist(), strict=True)
        each = [self._convolve(sound[:length]) for sound, length in pairs]
        frames = lengths.new_tensor([len(sound) for sound in each])
        hidden = self.projection(nn.utils.rnn.pad_sequence(each, batch_first=True).float())
        hidden = (hidden[0] if isinstance(hidden, tuple) else hidden).float()
        mask = length_mask(frames, hidden.shape[1])[..., None]
        return self.norm(hidden + self.positions(hidden, mask)), frames

    def _convolve(self, sound: Tensor) -> Tensor:
        sound = functional.pad(sound, (max(0, self.SHORTEST - len(sound)), 0))
        if self.normalise:
            sound = (sound - sound.mean()) / (sound.var(correction=0) + 1e-7).sqrt()
        return self.convolutions(sound[:, None])


class _Convolution(nn.Module):
    """A convolutional layer of wav2vec2 on (steps, channels), as one matrix product.

    A CPU's convolution would repack its weights for every new length of sound.
    """

    def __init__(self, layer: Any) -> None:
        super().__init__()
        [self.size], [self.stride] = layer.conv.kernel_size, layer.conv.stride
        self.norm: Any = getattr(layer, "layer_norm", None)
        weight, on_samples = layer.conv.weight.mT.flatten(1), layer.conv.in_channels == 1
        self.product = Product(weight, layer.conv.bias, gelu=not self.norm, exact=on_samples)

    def forward(self, steps: Tensor) -> Tensor:
        hidden = self.product(steps.unfold(0, self.size, self.stride).mT.flatten(1))
        if not isinstance(norm := self.norm, nn.GroupNorm):
            return functional.gelu(norm(hidden)) if norm else hidden
        # Each channel is a group of its own, so this is a batch norm over the steps.
        own = functional.batch_norm(hidden, None, None, norm.weight, norm.bias, True, eps=norm.eps)
        return functional.gelu(own)


class _Positions(nn.Module):
    """The wide, grouped convolution that gives each frame its place, with its weights fixed."""

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.before = getattr(module, "batch_norm", None) or nn.Identity()
        self.convolution = module.conv
        if nn.utils.parametrize.is_parametrized(module.conv):
            nn.utils.parametrize.remove_parametrizations(module.conv, "weight")

    def forward(self, hidden: Tensor, mask: Tensor) -> Tensor:
        # Masked after the batch norm, which would move the padding away from zero.
        steps = self.before(hidden.mT) * mask.mT
        return functional.gelu(self.convolution(steps)[..., : hidden.shape[1]]).mT
