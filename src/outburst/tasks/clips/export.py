"""A clips model as one ONNX graph. A test holds its preparation equal to `audio/clips.py`."""

from typing import Any

import onnx
import torch
from onnx import compose
from torch import Tensor
from torch.nn import functional

from outburst.audio import RATE, detector
from outburst.audio.clips import FULL_SCALE, PEAK, SHORTEST_VOICE, VOICE_MARGIN, ClipAudio
from outburst.audio.levels import HOP, SILENT_PEAK
from outburst.features.graphs import traced
from outburst.heads.batch import Frames
from outburst.models.onnx_files import encoders_of, with_words
from outburst.models.predictor import SILENT, UNFAMILIAR
from outburst.models.stored import Stored


def clips_graph(stored: Stored) -> onnx.ModelProto:
    spec, settings = stored.spec, stored.spec.audio
    obstacles = {"pad": settings.pad, "pauses": settings.pauses == "cut"}
    obstacles |= {"fine_tune": spec.head.fine_tune, "centre": spec.head.centre != "none"}
    encoders, model = encoders_of(stored, obstacles), stored.build()

    def forward(sound: Tensor, chances: Tensor | None = None) -> tuple[Tensor, ...]:
        windows = _windows(_prepared(sound, settings, chances), settings)
        clip, batch = torch.zeros_like(windows[:, 0], dtype=torch.long), {}
        for name, encoder in encoders.items():
            values, frames = encoder(windows, clip + windows.shape[1])
            values = values[:, : frames[0]].flatten(2)
            batch[name] = Frames(values, torch.ones_like(values[..., 0], dtype=torch.bool))
        answers = model([batch], clip)
        silent = (sound.max() - sound.min()) / 2 < SILENT_PEAK
        outputs = torch.where(silent, torch.nan, answers.outputs)
        guesses, chances_of = [], []
        for target, columns in zip(spec.targets, model.slices, strict=True):
            own = outputs[:, columns]
            if target.classes:
                guesses.append(torch.where(silent, target.size, own.argmax(dim=1)))
                chances_of += [own[:, number] for number in range(target.size)]
            else:
                guesses.append(own[:, 0])
        note = torch.where(silent, 2, (answers.out_of_distribution > 1).long())
        return *guesses, note, *chances_of

    names = [*(f"{target.name}_pred" for target in spec.targets), "note"]
    names += [f"{target.name}_p_{name}" for target in spec.targets for name in target.classes]
    words = {f"{t.name}_pred": [*t.classes, ""] for t in spec.targets if t.classes}
    parts, sound = [model, *encoders.values()], torch.randn(9 * RATE)
    if settings.trim == "voice":
        example = {"sound": sound, "chances": torch.zeros(len(sound) // detector.STEP, 3)}
        graph = _after_detector(onnx.load_from_string(traced(forward, parts, example, names)))
    else:
        graph = onnx.load_from_string(traced(forward, parts, {"audio": sound}, names))
    return with_words(graph, words | {"note": ["", UNFAMILIAR, SILENT]})


def _after_detector(rest: onnx.ModelProto) -> onnx.ModelProto:
    def whole_steps(audio: Tensor) -> tuple[Tensor, Tensor]:
        steps = (audio.shape[0] + detector.STEP - 1) // detector.STEP
        return functional.pad(audio, (0, detector.STEP))[: steps * detector.STEP], audio * 1

    graph = traced(whole_steps, [], {"audio": torch.zeros(RATE)}, ["steps", "same"])
    front = compose.add_prefix(onnx.load_from_string(graph), "in/", rename_inputs=False)
    found = compose.add_prefix(onnx.load(detector.MODEL), "detector/")
    front = compose.merge_models(front, found, [("in/steps", "detector/samples")])
    return compose.merge_models(
        front, rest, [("in/same", "sound"), ("detector/chances", "chances")]
    )


def _running_sums(flags: Tensor, before: int, after: int) -> Tensor:
    padded = functional.pad(flags.float(), (before, after))[None, None]
    return functional.conv1d(padded, torch.ones(1, 1, before + after + 1))[0, 0]


def _prepared(sound: Tensor, settings: ClipAudio, chances: Tensor | None) -> Tensor:
    centred, hops = sound - sound.mean(), (sound.shape[0] + HOP - 1) // HOP
    by_hop = torch.cat([centred, centred[-1:].expand(HOP)])[: hops * HOP].reshape(-1, HOP)
    powers = (by_hop - by_hop.mean(dim=1, keepdim=True)).square().mean(dim=1)
    kept = powers >= powers.max() * 10 ** (-settings.trim_db / 10)
    if chances is not None:
        begins = _running_sums(chances[:, 2] < 0.5, 0, SHORTEST_VOICE - 1) > SHORTEST_VOICE - 0.5
        near = _running_sums(begins, SHORTEST_VOICE + VOICE_MARGIN - 1, VOICE_MARGIN) > 0.5
        near = near[torch.arange(hops) // (detector.STEP // HOP)]
        kept = kept & (near | (powers > powers.max() / 4) | (begins.sum() == 0))
    places = kept.nonzero()[:, 0]
    clip = centred[places[0] * HOP : (places[-1] + 1) * HOP]
    return (clip * (PEAK * FULL_SCALE / clip.abs().max().clamp(min=1e-12))).round() / FULL_SCALE


def _windows(clip: Tensor, settings: ClipAudio) -> Tensor:
    total: Any = clip.shape[0]  # a tensor while it is traced
    length = round(settings.seconds * RATE)
    count, size = (total + length - 1) // length, total.clamp(max=length)
    starts = torch.arange(count) * (total - size) // (count - 1).clamp(min=1)
    windows = clip[starts[:, None] + torch.arange(size)]
    swings = windows.amax(dim=1) - windows.amin(dim=1)
    return windows[(swings >= swings.max() * 10 ** (-settings.trim_db / 20)).nonzero()[:, 0]]
