"""Trains the frame detector on constructed mixtures, and writes it as ONNX."""

import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from outburst.audio.detector import MODEL, STEP
from outburst.base.parallel import map_ahead
from outburst.base.progress import progress, say
from outburst.features.whisper import MelPower
from tools import sources
from tools.mixtures import Sounds, mixture

BANDS, WIDTH = 48, 96
MIXTURES, VALIDATION, UPDATES = 4500, 200, 7000
STEPS_AN_UPDATE = 5000


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mel = MelPower(BANDS, without_offset=True)
        self.picture = nn.Sequential(
            *(nn.Conv2d(2, 16, 3, 2, 1), nn.BatchNorm2d(16), nn.ReLU()),
            *(nn.Conv2d(16, 32, 3, (2, 1), 1), nn.BatchNorm2d(32), nn.ReLU()),
        )
        self.narrow = nn.Conv1d(32 * BANDS // 4, WIDTH, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                *(nn.BatchNorm1d(WIDTH), nn.ReLU()),
                nn.Conv1d(WIDTH, WIDTH, 3, padding=apart, dilation=apart),
            )
            for apart in (1, 2, 4, 8, 16, 1)
        )
        self.kinds = nn.Sequential(nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Conv1d(WIDTH, 3, 1))

    def log_mel(self, samples: Tensor) -> Tensor:
        """(bands, 2 * steps)"""
        return (self.mel(samples[None])[0, 1:] + 1e-12).log10().T

    def logits(self, mel: Tensor) -> Tensor:
        # Against the loudest band nearby, so that gain never matters.
        peak = mel.amax(dim=1, keepdim=True)
        near = mel.maximum(functional.max_pool1d(peak, 41, 1, 20) - 6.5)
        both = [near - functional.max_pool1d(peak, 41, 1, 20) + 3, near - near.mean(1, True)]
        hidden = self.narrow(self.picture(torch.stack(both, dim=1)).flatten(1, 2))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.kinds(hidden)

    def forward(self, samples: Tensor) -> Tensor:
        return self.logits(self.log_mel(samples)[None])[0].T.softmax(dim=1)


def build_detector(folder: Path) -> None:
    torch.manual_seed(0)
    detector, random = Detector(), np.random.default_rng(0)
    mels, kinds = _examples(detector, folder, validation=False)
    held_out = _examples(detector, folder, validation=True)
    optimiser = torch.optim.AdamW(detector.parameters(), weight_decay=0.05, fused=True)
    rate = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, UPDATES, pct_start=0.1)
    for update in range(1, UPDATES + 1):
        steps = int(random.choice([25, 50, 100, 200, 200, 250, 250, 250]))
        rows = random.integers(len(mels), size=STEPS_AN_UPDATE // steps)
        crops = list(
            zip(rows, random.integers(kinds.shape[1] - steps, size=len(rows)), strict=True)
        )
        mel = torch.stack([mels[row, :, 2 * at : 2 * (at + steps)] for row, at in crops])
        truth = torch.stack([kinds[row, at : at + steps] for row, at in crops])
        loss = functional.cross_entropy(detector.train().logits(mel.float()), truth)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        rate.step()
        if update % (UPDATES // 10) == 0:
            say(f"{update}: recall of each kind on validation {_recalls(detector, *held_out)}")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            *(detector.eval(), (torch.zeros(100 * STEP),), MODEL),
            input_names=["samples"],
            output_names=["chances"],
            dynamic_axes={"samples": [0], "chances": [0]},
            dynamo=False,
        )


@torch.no_grad()
def _recalls(detector: Detector, mels: Tensor, kinds: Tensor) -> list[float]:
    found = torch.cat([detector.eval().logits(some.float()).argmax(1) for some in mels.split(20)])
    return [round(float((found[kinds == kind] == kind).float().mean()), 3) for kind in range(3)]


@torch.no_grad()
def _examples(detector: Detector, folder: Path, *, validation: bool) -> tuple[Tensor, Tensor]:
    """Validation has an actor, a synthetic voice's phrases, and burst speakers of its own."""
    bursts = sources.emogator(folder, tested=False)[:: 3 + 7 * validation]
    files = (
        [f for f in sorted(folder.glob("emodb/wav/*")) if (f.name[:2] == "12") == validation],
        [f for f in sorted(folder.glob("talk/*")) if f.stem.endswith("00") == validation],
        [f for f in bursts if (int(f.name[:6]) % 16 == 0) == validation],
        [
            file
            for file in sources.everyday_sounds(folder, tested=False)
            if file.stem.endswith("0-A") == validation
        ],
    )
    sounds = Sounds(
        *(
            [s for s in map_ahead(sources.read, each) if len(s) > 4000 and s.std() > 1e-3]
            for each in files
        )
    )

    def example(number: int) -> tuple[Tensor, Tensor]:
        samples, kinds = mixture(sounds, np.random.default_rng([number, validation]))
        return detector.log_mel(torch.from_numpy(samples).float()).half(), torch.from_numpy(kinds)

    examples = []
    with progress("Mixing", count := VALIDATION if validation else MIXTURES, "mixture") as bar:
        for each in map_ahead(example, range(count)):
            examples.append(each)
            bar.update()
    mels, kinds = zip(*examples, strict=True)
    return torch.stack(mels), torch.stack(kinds)
