"""Finding the files that a table names, although it may come from another system."""

import glob
import os
import posixpath
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from outburst.audio.decode import SUFFIXES
from outburst.corpora.tables.spelling import canonical


class Finder:
    """Looks up names relative to `folder`, listing each directory at most once."""

    def __init__(self, folder: Path) -> None:
        self.folder = str(folder)
        self._listings: dict[str, dict[str, list[str]]] = {}

    def find(self, written: str) -> str:
        """The path as the disk spells it; for a file that is not there, as it is written."""
        path = posixpath.normpath(written.replace("\\", "/"))
        steps = path.split("/")
        if re.match(r"[A-Za-z]:/|//", path) and not os.path.exists(path):
            # A Windows drive means nothing here, so its longest tail that exists is taken.
            tails = (self._respell(steps[first:]) for first in range(1, len(steps)))
            return next(filter(None, tails), path)
        if os.path.exists(os.path.join(self.folder, path)):
            return path
        return self._respell(steps) or path

    def match(self, pattern: str) -> dict[str, str]:
        """Each file that a path or pattern names, with the parts that wildcards stand for."""
        path = self.find(pattern)
        if os.path.isfile(os.path.join(self.folder, path)):
            return {path: ""}
        for form in ("NFC", "NFD"):
            path = unicodedata.normalize(form, path)
            found = sorted(Path(name).as_posix() for name in glob.glob(path, root_dir=self.folder))
            if found:
                fixed = re.split(r"(?:[*?]|\[.*?\])+", path)
                shape = re.compile("([^/]*)".join(map(re.escape, fixed)), re.IGNORECASE)
                fits = {name: shape.fullmatch(name) for name in found}
                return {name: "/".join(fit.groups()) if fit else name for name, fit in fits.items()}
        return {}

    def hint(self, paths: Collection[str]) -> str:
        """If none of `paths` exists, a file that the first may mean. It is never used unasked."""
        if not len(paths) or any(os.path.exists(os.path.join(self.folder, p)) for p in paths):
            return ""
        name = glob.escape(posixpath.basename(next(iter(paths))))
        for pattern in (f"{'*/' * depth}{name}{end}" for depth in range(3) for end in ("", ".*")):
            if found := sorted(glob.glob(pattern, root_dir=self.folder)):
                return f"there is {found[0]}. Write each path like that, from the table's folder."
        return ""

    def _respell(self, steps: list[str]) -> str | None:
        path = ""
        for step in steps:
            if step not in ("", ".."):
                entries = self._listing(path).get(canonical(step), [])
                if len(entries) != 1 and step not in entries:
                    return None
                step = step if step in entries else entries[0]
            path = posixpath.join(path, step or "/")
        return path

    def _listing(self, path: str) -> dict[str, list[str]]:
        if path not in self._listings:
            listing = self._listings[path] = {}
            directory = os.path.join(self.folder, path)
            for entry in os.listdir(directory) if os.access(f"{directory}/.", os.R_OK) else ():
                listing.setdefault(canonical(entry), []).append(entry)
        return self._listings[path]


def audio_files(folder: Path, under: str = "") -> list[str]:
    """The audio in and below `folder / under`, relative to `folder`, without hidden files."""
    found = glob.glob(os.path.join(glob.escape(under), "**"), root_dir=folder, recursive=True)
    return sorted(
        name.replace(os.sep, "/")
        for name in found
        if os.path.splitext(name)[1].lower() in SUFFIXES and "__MACOSX" not in name
    )
