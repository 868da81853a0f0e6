"""A bursts model as one ONNX graph."""

import onnx
import torch
from torch import Tensor
from torch.nn import functional

from outburst.audio import FRAME_RATE, RATE
from outburst.features.frames import APART, FRAME, LONGEST, SMOOTHING
from outburst.features.graphs import traced
from outburst.models.onnx_files import encoders_of, with_words
from outburst.models.stored import Stored

OUTPUTS = ["attribute", "time", "probability", "burst_pred", "contour_pred"]


def bursts_graph(stored: Stored) -> onnx.ModelProto:
    encoders, model = encoders_of(stored, {}), stored.build()
    attributes = [target.name for target in stored.spec.targets]

    def features(audio: Tensor, name: str, frames: int) -> Tensor:
        """In the pieces that `stream_frames` makes. A test holds the two equal."""
        speech, steps = stored.spec.extractors[name], torch.arange(frames)
        margin, lead = speech.margin_frames, speech.lead()
        begins = (
            _begins(audio, steps) if speech.cuts_at_pauses else steps % speech.piece_frames == 0
        )
        starts = begins.nonzero()[:, 0]
        ends = torch.cat([starts[1:], steps[-1:] + 1])
        lengths = (ends - starts + 2 * margin) * FRAME
        offsets = torch.arange(lengths.max())
        places = (starts[:, None] - margin) * FRAME + offsets
        real = (places >= 0) & (places < audio.shape[0]) & (offsets < lengths[:, None])
        pieces = audio[places * real] * real
        if speech.cuts_at_pauses:
            pieces = (
                pieces - pieces.sum(dim=1, keepdim=True) / real.sum(dim=1, keepdim=True)
            ) * real
        found = encoders[name](functional.pad(pieces, (lead, 0)), lengths + lead)[0].flatten(2)
        held = torch.arange(-model.context, frames + model.context).clamp(min=0)
        held = torch.minimum(held, steps[-1])
        piece = begins.long().cumsum(0)[held] - 1
        return found.flatten(0, 1)[piece * found.shape[1] + held - starts[piece] + margin]

    def forward(audio: Tensor) -> tuple[Tensor, ...]:
        frames = audio.shape[0] // FRAME + 1
        outputs = model.every_frame([features(audio, name, frames) for name in model.widths])
        probability, burst, contour = (each.T.flatten() for each in model.decide(outputs))
        rows = torch.arange(frames * len(attributes))
        return rows // frames, rows % frames / FRAME_RATE, probability, burst.long(), contour

    graph = traced(forward, [model, *encoders.values()], {"audio": torch.randn(10 * RATE)}, OUTPUTS)
    return with_words(onnx.load_from_string(graph), {"attribute": attributes})


def _begins(audio: Tensor, steps: Tensor) -> Tensor:
    """Whether each frame begins a piece, when those are cut at pauses."""
    padded = torch.cat([audio, audio[-1:].expand(FRAME)])[: steps.shape[0] * FRAME].reshape(
        -1, FRAME
    )
    power = (padded - padded.mean(dim=1, keepdim=True)).square().mean(dim=1)[None, None] + 1e-12
    held = functional.pad(power, (len(SMOOTHING) // 2,) * 2, "replicate")
    level = functional.conv1d(held, torch.tensor(SMOOTHING).float()[None, None])
    least = -functional.max_pool1d(functional.pad(-level, (APART, APART), value=-1e30), APART, 1)[
        0, 0
    ]
    level = level[0, 0]
    pause = (level * 1.001 < least[: steps.shape[0]]) & (level <= least[APART + 1 :] * 1.001)
    pause = pause | (steps == 0)
    return (steps - pause.nonzero()[:, 0][pause.long().cumsum(0) - 1]) % LONGEST == 0
