"""RECOLA: the original release, and those of AVEC 2016 and 2018."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from outburst.base.errors import OutburstError, listing
from outburst.corpora.draft import Draft, make_rows
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.paths import audio_files
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.traces import Trace, read_traces

PAPER_FOLDS = 9


@dataclass(frozen=True)
class Release:
    name: str
    audio: str
    ratings: dict[str, str]
    """The folder of each kind of rating, the preferred first."""

    def kinds(self, folder: Path) -> list[str]:
        return [kind for kind, name in self.ratings.items() if (folder / name).is_dir()]


_RELEASES = (
    Release(
        "RECOLA", "RECOLA-Audio-recordings", {"individual": "RECOLA-Annotation/emotional_behaviour"}
    ),
    Release(
        "RECOLA (AVEC 2016)",
        "recordings_audio",
        {"gold": "ratings_gold_standard", "individual": "ratings_individual"},
    ),
    Release(
        "RECOLA (AVEC 2018)",
        "recordings_audio",
        {"gold": "labels/gs_1", "individual": "labels/individual"},
    ),
)


def find_release(folder: Path) -> Release | None:
    return next((release for release in _RELEASES if release.kinds(folder)), None)


def read_recola(folder: Path, release: Release, source: Source, findings: Findings) -> Draft:
    kinds = release.kinds(folder)
    kind = kinds[0] if source.ratings == "auto" else source.ratings
    if kind not in kinds:
        raise OutburstError(
            f"This copy of RECOLA has no {kind} ratings. Set `ratings` to {kinds[0]}."
        )
    sheets = [
        path
        for path in sorted((folder / release.ratings[kind]).glob("[!.]*/[!.]*"))
        if path.suffix.lower() in (".csv", ".arff")
    ]
    attributes = sorted({canonical(path.parent.name) for path in sheets})
    unknown = [name for name in source.targets if canonical(name) not in attributes]
    if unknown and not source.among_others:
        raise OutburstError(f"RECOLA rates {listing(attributes)}, not {listing(unknown)}.")
    wanted = [canonical(name) for name in source.targets] or attributes
    traces: dict[str, list[Trace]] = {}
    # One file for each recording and attribute, as some copies hold both a CSV and an ARFF.
    for (attribute, stem), path in {(canonical(p.parent.name), p.stem): p for p in sheets}.items():
        if attribute in wanted:
            columns = read_traces(folder, path.relative_to(folder).as_posix(), (), findings)
            # Here a column is a rater, and the folder names the attribute.
            traces.setdefault(stem, []).extend(
                replace(column, attribute=attribute, rater=column.attribute) for column in columns
            )
    files = {stem: f"{release.audio}/{stem}.wav" for stem in traces}
    files |= {PurePosixPath(file).stem: file for file in audio_files(folder, release.audio)}
    return Draft(
        f"{release.name}, {'gold standard' if kind == 'gold' else 'individual raters'}",
        make_rows(list(files.values()), speaker=list(files)),
        traces={row: traces[stem] for row, stem in enumerate(files) if stem in traces},
        folds=PAPER_FOLDS,
    )
