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
        self._by_stem: dict[str, dict[str, list[str]]] = {}

    def find_audio(self, written: str, under: str | None) -> str:
        """As `find`, within the folder `under` at any depth, and with a missing suffix found."""
        under = self.find(os.path.expanduser(under)) if under else None
        path = self.find(posixpath.join(under or "", written.replace("\\", "/")))
        if os.path.isfile(os.path.join(self.folder, path)):
            return path
        if posixpath.splitext(path)[1].lower() not in SUFFIXES:
            spellings = (self._respell(f"{path}{suffix}".split("/")) for suffix in SUFFIXES)
            if found := next(filter(None, spellings), None):
                return found
        return (under and self._search(written, under)) or path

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
                where = posixpath.dirname(found[0]) or "."
                return f"there is {found[0]}. Write each path like that, or set `audio: {where}`."
        return ""

    def _search(self, written: str, under: str) -> str | None:
        """The one file in `under` whose path ends most like `written`."""
        if under not in self._by_stem:
            self._by_stem[under] = {}
            for file in audio_files(Path(self.folder), under):
                self._by_stem[under].setdefault(_steps(file)[0], []).append(file)
        steps = _steps(written)
        files = self._by_stem[under].get(steps[0], [])
        for depth in range(2, len(steps) + 1):
            files = [file for file in files if _steps(file)[:depth] == steps[:depth]] or files
        return posixpath.normpath(files[0]) if len(files) == 1 else None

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


def _steps(path: str) -> list[str]:
    """A path's stem and then its folders, innermost first."""
    stem, suffix = posixpath.splitext(canonical(path).replace("\\", "/"))
    return (stem if suffix in SUFFIXES else stem + suffix).split("/")[::-1]


def audio_files(folder: Path, under: str = "") -> list[str]:
    """The audio in and below `folder / under`, relative to `folder`, without hidden files."""
    found = glob.glob(os.path.join(glob.escape(under), "**"), root_dir=folder, recursive=True)
    return sorted(
        name.replace(os.sep, "/")
        for name in found
        if os.path.splitext(name)[1].lower() in SUFFIXES and "__MACOSX" not in name
    )
