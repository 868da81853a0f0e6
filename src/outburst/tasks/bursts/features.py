"""A recording's features, at 25 frames a second."""

from collections.abc import Mapping
from pathlib import Path

from outburst.base.errors import OutburstError
from outburst.base.workspace import Project
from outburst.extraction.extract import extract_frames
from outburst.extraction.recordings import read_recordings
from outburst.extraction.workers import Compute, Workers
from outburst.features.extractor import Extractor, FrameExtractor
from outburst.store.cache import Store


def adapted(extractor: Extractor) -> Extractor:
    if not isinstance(extractor, FrameExtractor):
        raise OutburstError("it gives no frames. Use speech or egemaps.")
    return extractor.for_frames()


def extract(project: Project, extractors: Mapping[str, Extractor], out: Path) -> None:
    store = Store(project.store)
    with Workers(project.section("compute", Compute), keys=store.folder) as workers:
        extract_frames(extractors, read_recordings(project, "bursts"), store, workers, out)
