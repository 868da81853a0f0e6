"""The model that `clips.head.start_from` names, and whether it may be started from."""

from collections.abc import Mapping

from outburst.base.errors import OutburstError, listing
from outburst.base.workspace import Project
from outburst.corpora.corpus import Corpus
from outburst.features.extractor import Extractor
from outburst.models.stored import SHIPPED_NAMES, Stored, open_model


def open_start(project: Project, name: str) -> Stored:
    folder = name if name in SHIPPED_NAMES else project.find(name)
    if folder in (project.model("clips"), project.home / "models/clips"):
        raise OutburstError(
            "clips.head.start_from names the model that this run replaces. Copy it elsewhere."
        )
    start = open_model(folder, trust_plugins=True)  # the project's own settings name it
    if start.spec.task != "clips":
        raise OutburstError(f"clips.head.start_from is {name}, which is no clips model.")
    return start


def check_start(
    start: Stored, corpus: Corpus, extractors: Mapping[str, Extractor], *, other_speakers: bool
) -> None:
    theirs = {name: each.signature() for name, each in start.spec.extractors.items()}
    if list(theirs.values()) != [each.signature() for each in extractors.values()]:
        needed = {
            name: each.model_dump(mode="json", exclude={"kind"}, exclude_none=True)
            for name, each in start.spec.extractors.items()
        }
        raise OutburstError(
            f"{start.name} reads other features than this project caches. To start from it, use "
            f"just these under clips.features: {needed}."
        )
    held_out = corpus.splits[corpus.scored_fits].isin(["val", "test"]).any(axis=1).to_numpy()
    items = corpus.items
    if (heard := start.seen.clips_of(corpus) & held_out).any():
        raise OutburstError(
            f"{start.name} learnt from held-out clips ({listing(items.file[heard], most=3)}), so "
            "starting from it would flatter the scores. Start from another model."
        )
    if not other_speakers and (known := start.seen.speakers_of(corpus) & held_out).any():
        raise OutburstError(
            f"{start.name} learnt from speakers named {listing(items.speaker[known].unique())}, "
            "who are held out here. Start from another model or, if these are other people, set "
            "clips.head.other_speakers to true."
        )
