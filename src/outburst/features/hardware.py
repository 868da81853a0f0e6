"""Where an encoder runs, and in what precision. Neither is part of a cache key."""

import re
import warnings
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from outburst.base.errors import OutburstError
from outburst.base.progress import say

if TYPE_CHECKING:
    import torch

DEVICES = r"^(auto|cpu|cuda(:\d+)?)$"
Precision = Literal["auto", "float32"]
_DRIVERS = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")  # NVIDIA's, WSL's and AMD's


def is_cpu(name: str) -> bool:
    """Whether `name` means the CPU here. With no GPU driver, that is known without torch."""
    if not re.fullmatch(DEVICES, name):
        raise OutburstError(f"The device is {name!r}. Choose auto, cpu, cuda or cuda:N.")
    if name == "cpu" or (name == "auto" and not any(Path(file).exists() for file in _DRIVERS)):
        return True
    return choose_device(name).type == "cpu"


@cache
def choose_device(name: str) -> torch.device:
    import torch

    if name == "auto":
        fault = gpu_fault(torch.device("cuda")) if torch.cuda.is_available() else None
        if fault == "":
            say(f"Device: cuda ({torch.cuda.get_device_name()})")
            return torch.device("cuda")
        say(f"Device: cpu, as {fault}" if fault else "Device: cpu")
        return torch.device("cpu")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise OutburstError(f"There is no GPU {name!r} here. Choose the device auto or cpu.")
    if device.type == "cuda" and (fault := gpu_fault(device)):
        raise OutburstError(f"The device is {name}, but {fault}. Install a torch built for it.")
    return device


def gpu_fault(device: torch.device) -> str:
    """Why torch cannot compute there, as when it was built without that GPU's code; or nothing."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            (torch.ones(2, 2, device=device) @ torch.ones(2, 2, device=device)).cpu()
    except (RuntimeError, AssertionError) as error:
        return f"torch {torch.__version__} cannot run this GPU ({str(error).splitlines()[0]})"
    return ""


def has_bfloat16(device: torch.device) -> bool:
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16", False))


def product_type(device: str, precision: Precision) -> str:
    """The type in which an encoder's matrix products are taken."""
    place = choose_device(device)
    if precision == "auto" and place.type == "cuda":
        return "float16"
    return "bfloat16" if precision == "auto" and has_bfloat16(place) else "float32"
