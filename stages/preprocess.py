"""Decodes, trims and levels each clip, makes its copies, and cuts them into windows."""

from outburst.audio.clips import Augmentation, ClipAudio
from outburst.audio.noises import Noises
from outburst.base.workspace import Project
from outburst.extraction.preprocess import preprocess
from outburst.extraction.recordings import read_recordings
from outburst.store.cache import Store


def run(project: Project) -> None:
    augmentation = project.section("clips.augment", Augmentation)
    preprocess(
        read_recordings(project, "clips"),
        project.section("clips.audio", ClipAudio),
        augmentation,
        Store(project.store),
        project.data("clips", "audio"),
        Noises(project.find(augmentation.noise)) if augmentation.noise else None,
    )
