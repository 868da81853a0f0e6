from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from outburst.corpora.source import Source, corpus_folder
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.extract import extract_clips, extract_frames
from outburst.extraction.workers import Compute, Workers
from outburst.features.extractor import Extractor
from outburst.project import Project
from outburst.store.cache import Store


def run(project: Project, task: str) -> None:
    extract(project, task, chosen_extractors(project, task), project.data(task, "features"))


def extract(project: Project, task: str, extractors: Mapping[str, Extractor], out: Path) -> None:
    store = Store(project.store)
    with Workers(project.section("compute", Compute), keys=store.folder) as workers:
        if task == "clips":
            extract_clips(extractors, project.data(task, "audio"), store, workers, out)
        else:
            recordings = pd.read_parquet(project.data(task, "recordings.parquet"))
            corpus = corpus_folder(project.section(f"{task}.corpus", Source), task, project.home)
            extract_frames(extractors, recordings, corpus, store, workers, out)
