"""A clip's features: those of each of its prepared windows."""

from collections.abc import Mapping
from pathlib import Path

from outburst.base.workspace import Project
from outburst.extraction.extract import extract_clips
from outburst.extraction.workers import Compute, Workers
from outburst.features.extractor import Extractor
from outburst.store.cache import Store


def adapted(extractor: Extractor) -> Extractor:
    return extractor


def extract(project: Project, extractors: Mapping[str, Extractor], out: Path) -> None:
    store = Store(project.store)
    with Workers(project.section("compute", Compute), keys=store.folder) as workers:
        extract_clips(extractors, project.data("clips", "audio"), store, workers, out)
