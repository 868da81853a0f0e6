import subprocess
from pathlib import Path

import layouts
import pytest
from corpora.reading import read

from outburst.base.errors import OutburstError
from outburst.corpora.layouts.download import get_emogator


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A repository whose newest commit is not the one to fetch."""
    folder = layouts.write_emogator(tmp_path_factory.mktemp("origin"))

    def git(*words):
        settings = ("user.name=Test", "user.email=test@example.org", "commit.gpgsign=false")
        command = ["git", *(word for setting in settings for word in ("-c", setting)), *words]
        return subprocess.check_output(command, cwd=folder, text=True).strip()

    git("init", "--quiet")
    git("add", ".")
    git("commit", "--message=All clips")
    commit = git("rev-parse", "HEAD")
    git("rm", "data/mp3/000001-02-1.mp3")
    git("commit", "--message=One clip fewer")
    return {"url": folder.as_uri(), "commit": commit}


def test_emogator_is_fetched_at_its_commit_and_read_by_its_names(origin, tmp_path):
    get_emogator(tmp_path / "new/emogator", **origin)
    corpus = read(tmp_path / "new/emogator")
    assert len(corpus.items) == 48
    assert corpus.summary.protocol == "5 speaker-disjoint folds"
    assert corpus.summary.targets[0].classes == ("Amusement", "Disgust", "Fear", "Relief")
    assert (corpus.items.speaker[0], corpus.labels.emotion[0]) == ("000001", "Amusement")


def test_emogator_can_fill_the_working_directory_and_is_fetched_once(origin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    get_emogator(Path(), **origin)
    get_emogator(Path(), url=(tmp_path / "nowhere").as_uri())
    assert sorted(path.name for path in Path().iterdir()) == [".git", "data"]


def test_a_failed_fetch_leaves_nothing(tmp_path):
    with pytest.raises(OutburstError, match="could not fetch"):
        get_emogator(tmp_path / "emogator", url=(tmp_path / "nowhere").as_uri())
    assert not list(tmp_path.iterdir())


def test_a_folder_in_use_is_not_touched(origin, tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(OutburstError, match="in use"):
        get_emogator(tmp_path, **origin)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]
