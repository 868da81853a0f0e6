import pandas as pd

from outburst.audio.clips import Augmentation, ClipAudio
from outburst.corpora.source import Source, corpus_folder
from outburst.extraction.preprocess import preprocess
from outburst.project import Project
from outburst.store.cache import Store


def run(project: Project) -> None:
    preprocess(
        pd.read_parquet(project.data("clips", "recordings.parquet")),
        corpus_folder(project.section("clips.corpus", Source), "clips", project.home),
        project.section("clips.audio", ClipAudio),
        project.section("clips.augment", Augmentation),
        Store(project.store),
        project.data("clips", "audio"),
    )
