"""Fetching a corpus with git."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from outburst.base.errors import OutburstError

URL = "https://github.com/fredbuhl/EmoGator.git"
COMMIT = "51eeca515a95f168ab73391cd9e7c975ab964429"


def get_emogator(folder: Path, *, url: str = URL, commit: str = COMMIT) -> None:
    if not any(folder.glob("data/mp3/??????-??-?.mp3")):
        fetch_corpus("EmoGator", folder, url, commit)


def fetch_corpus(name: str, folder: Path, url: str, commit: str) -> None:
    """Nothing appears in `folder` until all of it has arrived."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise OutburstError(f"{folder} is in use. Name a new or empty folder for {name}.")
    if not shutil.which("git"):
        raise OutburstError(f"Fetching {name} needs git. Install it, and try again.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    steps = (
        ["init", "--quiet"],
        ["fetch", "--depth=1", "--", url, commit],
        ["checkout", "--quiet", "--detach", commit],
    )
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        checkout = Path(scratch, "checkout")
        checkout.mkdir()
        for step in steps:
            environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
            if subprocess.run(["git", *step], cwd=checkout, env=environment).returncode:
                raise OutburstError(
                    f"git could not {step[0]} {name} from {url}. Check the network and the disk."
                )
        # An existing folder is filled, not replaced, as it may be the user's working directory.
        folder.mkdir(exist_ok=True)
        for entry in list(checkout.iterdir()):
            entry.rename(folder / entry.name)
