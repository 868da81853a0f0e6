"""Matrix products for inference, in the fastest form that the processor has."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_OPERATORS = ("_linear_pointwise", "_reorder_linear_weight")


class Product(nn.Module):
    """A linear layer and, if asked for, a GELU. Its outputs have the type that it multiplies in."""

    weight: Tensor
    bias: Tensor | None

    def __init__(
        self, weight: Tensor, bias: Tensor | None = None, *, gelu: bool = False, exact: bool = False
    ) -> None:
        """An `exact` one stays in float32."""
        super().__init__()
        self.register_buffer("weight", weight.detach().float().contiguous())
        self.register_buffer("bias", None if bias is None else bias.detach().float())
        self.gelu, self.exact = gelu, exact
        self.packed: Tensor | None = None

    def forward(self, values: Tensor) -> Tensor:
        if self.packed is None:
            values = functional.linear(values, self.weight, self.bias)
        elif self.gelu and self.packed.dtype == torch.bfloat16:
            return self._packed_product(values, self.packed, "gelu", "none")
        else:
            # In float32 on AVX2, a product with its GELU fused takes 40% longer than the two apart.
            values = self._packed_product(values, self.packed, "none", "")
        return functional.gelu(values) if self.gelu else values

    def _packed_product(self, values: Tensor, packed: Tensor, then: str, algorithm: str) -> Tensor:
        values = values.to(packed.dtype).contiguous()
        return torch.ops.mkldnn._linear_pointwise(values, packed, self.bias, then, [], algorithm)


def freeze(network: nn.Module, device: torch.device, *, bfloat16: bool = False) -> None:
    """Ready `network` for inference on `device`, with dropout and layer drop off."""
    network.eval().requires_grad_(False).to(device)
    fast = torch.backends.cpu.get_cpu_capability().startswith("AVX") and has_private_operators()
    if device.type != "cpu" or not fast:
        return
    # torch sends float32 products to MKL, which is half as fast as oneDNN on AMD's cores.
    for parent in list(network.modules()):
        for name, layer in parent.named_children():
            if type(layer) is nn.Linear:  # another library's, which expects float32 back
                setattr(parent, name, Product(layer.weight, layer.bias, exact=True))
    for layer in network.modules():
        if isinstance(layer, Product):
            weight = layer.weight if layer.exact or not bfloat16 else layer.weight.bfloat16()
            layer.packed = torch.ops.mkldnn._reorder_linear_weight(weight, 1024)


def has_private_operators() -> bool:
    return all(hasattr(torch.ops.mkldnn, name) for name in _OPERATORS)
