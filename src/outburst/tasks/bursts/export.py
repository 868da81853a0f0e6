"""A bursts model as one ONNX graph."""

import onnx
import torch
from torch import Tensor
from torch.nn import functional

from outburst.audio import FRAME_RATE, RATE
from outburst.features.frames import FRAME
from outburst.features.graphs import traced
from outburst.models.onnx_files import encoders_of, with_words
from outburst.models.stored import Stored

OUTPUTS = ["attribute", "time", "probability", "burst_pred", "contour_pred"]


def bursts_graph(stored: Stored) -> onnx.ModelProto:
    encoders, model = encoders_of(stored, {}), stored.build()
    attributes = [target.name for target in stored.spec.targets]

    def features(audio: Tensor, name: str, frames: Tensor | int) -> Tensor:
        """In the pieces that `stream_frames` makes."""
        speech = stored.spec.extractors[name]
        size, margin, lead = speech.piece_frames, speech.margin_frames, speech.lead()
        length, starts = (size + 2 * margin) * FRAME, torch.arange(0, frames, size)
        padded = functional.pad(audio, (margin * FRAME, length))
        pieces = functional.pad(padded[starts[:, None] * FRAME + torch.arange(length)], (lead, 0))
        lengths = (frames - starts + 2 * margin).clamp(max=length // FRAME) * FRAME + lead
        found = encoders[name](pieces, lengths)[0][:, margin : margin + size]
        held = torch.arange(-model.context, frames + model.context).clamp(min=0)
        return found.flatten(2).flatten(0, 1)[torch.minimum(held, torch.as_tensor(frames - 1))]

    def forward(audio: Tensor) -> tuple[Tensor, ...]:
        frames = audio.shape[0] // FRAME + 1
        outputs = model.every_frame([features(audio, name, frames) for name in model.widths])
        probability, burst, contour = (each.T.flatten() for each in model.decide(outputs))
        rows = torch.arange(frames * len(attributes))
        return rows // frames, rows % frames / FRAME_RATE, probability, burst.long(), contour

    graph = traced(forward, [model, *encoders.values()], {"audio": torch.randn(10 * RATE)}, OUTPUTS)
    return with_words(onnx.load_from_string(graph), {"attribute": attributes})
