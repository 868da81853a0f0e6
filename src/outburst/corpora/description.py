"""From a task's `corpus` section, and the description files that it names, to each corpus."""

import os
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from outburst.base.errors import OutburstError, listing
from outburst.base.workspace import checked
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source, Sources
from outburst.corpora.tables.table import read_text

SUFFIXES = (".yaml", ".yml")


def each_source(given: Sources | Source, root: Path) -> dict[str, Source]:
    """Each corpus by its name, which is empty for a corpus on its own."""
    paths = [given.path] if isinstance(given.path, str) else list(given.path)
    shared = given.model_dump(exclude_defaults=True)
    sources = [_resolve(Source(**shared | {"path": path}), root) for path in paths]
    if len(sources) == 1:
        return {"": sources[0]}
    places = [Path(os.path.abspath(root / os.path.expanduser(path))) for path in paths]
    stems = [place.name if place.is_dir() else place.stem for place in places]
    names = [
        source.name or (stem if stems.count(stem) == 1 else place.parent.name)
        for source, stem, place in zip(sources, stems, places, strict=True)
    ]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise OutburstError(
            f"Two corpora are named {listing(twice)}. List each once, or give one a description "
            "with another `name`."
        )
    for source in sources:
        source._among_others = True
    return dict(sorted(zip(names, sources, strict=True)))


def _resolve(source: Source, root: Path) -> Source:
    file = root.absolute() / os.path.expanduser(source.path)
    if file.suffix.lower() not in SUFFIXES:
        return source
    if file.name == "db.yaml":  # audformat's own header
        return source.model_copy(update={"path": str(file.parent)})
    described = _read_description(file)
    path = file.parent / os.path.expanduser(described.path.replace("\\", "/"))
    return source.over(described).model_copy(update={"path": str(path)})


def _read_description(file: Path) -> Source:
    try:
        given = YAML(typ="safe").load(read_text(file, file.name, Findings()))
    except YAMLError as error:
        raise OutburstError(
            f"{file.name} is not valid YAML. Indent with spaces, and put quotes around a "
            f"pattern or template:\n{error}"
        ) from None
    if not isinstance(given, dict):
        raise OutburstError(f"{file.name} is no description. Begin it with `path: FILE`.")
    settings = {str(key).strip().lower(): value for key, value in given.items()}
    if len(settings) < len(given):
        raise OutburstError(f"{file.name} gives a setting twice. Remove one.")
    return checked("", Source, settings, file=file.name)
