"""Where a trained clips model runs: in torch, or in graphs that are traced from it and cached."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from outburst.base.digest import digest_json
from outburst.features.batches import padded
from outburst.features.extractor import Encode, Extractor
from outburst.features.graphs import cached_session, graph_encoder, is_traceable, traced
from outburst.features.hardware import choose_device, is_cpu
from outburst.models.stored import Stored
from outburst.tasks.clips.spec import Spec

Features = Mapping[str, np.ndarray]
"""A window's frames (frames, layers, width), by input."""

HEAD_BATCH = 64
_encoders: dict[str, Encode] = {}


class Scores(NamedTuple):
    outputs: np.ndarray
    """(clips, outputs), as is `linear`."""
    linear: np.ndarray
    out_of_distribution: np.ndarray


class Engine:
    def __init__(self, stored: Stored[Spec], device: str) -> None:
        self.stored, self.device, spec = stored, device, stored.spec
        plain = not (spec.plugins() or spec.head.fine_tune or spec.head.centre != "none")
        self.in_graphs = (
            plain and is_cpu(device) and all(map(is_traceable, spec.extractors.values()))
        )

    def encode(self, windows: Sequence[np.ndarray]) -> list[Features]:
        found = {name: self._encoder(e)(windows) for name, e in self.stored.spec.extractors.items()}
        return [{name: each[n] for name, each in found.items()} for n in range(len(windows))]

    def score(self, clips: Sequence[Sequence[Features]], voices: Sequence[str]) -> Scores:
        """Each clip has one window or more. `voices` say whose mean a centred model takes out."""
        windows = [window for clip in clips for window in clip]
        clip = np.repeat(np.arange(len(clips)), [len(each) for each in clips])
        if not self.in_graphs:
            return self._in_torch(windows, clip, voices)
        return Scores(*self._session.run(None, self._inputs(windows, clip)))

    def _encoder(self, extractor: Extractor) -> Encode:
        """Models on one encoder share it."""
        key = digest_json([extractor.signature(), self.device, self.in_graphs])
        if key not in _encoders:
            if len(_encoders) >= 2 * len(self.stored.spec.inputs):
                _encoders.clear()
            # On a CPU, answers are those of float32 on every machine, as the graphs' are.
            load = extractor.at("float32" if is_cpu(self.device) else "auto").load
            _encoders[key] = graph_encoder(extractor) if self.in_graphs else load(self.device)
        return _encoders[key]

    @cached_property
    def _model(self) -> Any:
        return self.stored.build().to("cpu" if self.in_graphs else choose_device(self.device))

    def _inputs(self, windows: Sequence[Features], clip: np.ndarray) -> dict[str, np.ndarray]:
        inputs = {"clip": clip}
        for name in self.stored.spec.inputs:
            values, frames = padded([window[name] for window in windows], np.float32)
            inputs |= {f"{name}/values": values, f"{name}/frames": frames}
        return inputs

    @cached_property
    def _session(self) -> Any:
        spec = self.stored.spec

        def make() -> bytes:
            from outburst.features.layers import length_mask
            from outburst.heads.batch import Frames

            def forward(clip: Any, *arrays: Any) -> tuple[Any, ...]:
                batch = {
                    name: Frames(values.flatten(2), length_mask(frames, values.shape[1]))
                    for name, values, frames in zip(
                        spec.inputs, arrays[::2], arrays[1::2], strict=True
                    )
                }
                answers = self._model([batch], clip)
                return answers.outputs, answers.linear, answers.out_of_distribution

            window = {n: np.ones((5, each.layers, each.width)) for n, each in spec.inputs.items()}
            example = self._inputs([window] * 3, np.array([0, 0, 1]))
            return traced(forward, [self._model], example, Scores._fields)

        return cached_session(spec.model_dump(mode="json"), make)

    def _in_torch(self, windows: list[Features], clip: np.ndarray, voices: Sequence[str]) -> Scores:
        import torch

        from outburst.heads.batch import collate, less_centres, pool
        from outburst.tasks.clips.model import mean_by_clip

        model, clips = self._model, torch.from_numpy(clip)
        starts, device = range(0, len(windows), HEAD_BATCH), model.shift.device

        def batch(at: int) -> Any:
            some = windows[at : at + HEAD_BATCH]
            return {
                name: collate([window[name] for window in some], device) for name in model.inputs
            }

        with torch.inference_mode():
            batches: Iterable[Any] = map(batch, starts)
            if self.stored.spec.head.centre != "none":
                voice = torch.from_numpy(np.unique(voices, return_inverse=True)[1])
                pooled = torch.cat([pool(each, model.inputs) for each in batches])
                centres = mean_by_clip(mean_by_clip(pooled, clips), voice)[voice[clips]]
                batches = (
                    less_centres(batch(at), model.inputs, centres[at : at + HEAD_BATCH])
                    for at in starts
                )
            answers = model(batches, clips)
        found = (answers.outputs, answers.linear, answers.out_of_distribution)
        return Scores(*(each.cpu().numpy() for each in found))
