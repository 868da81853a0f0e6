import pytest

from outburst.base.errors import OutburstError
from outburst.exports.timeline import Timeline, check_timeline_path, write_timeline


@pytest.fixture(params=["t.TextGrid", "t.EAF", "t.txt"])
def path(request, tmp_path):
    return tmp_path / request.param


@pytest.fixture
def write(path, timeline):
    def write(label, **options):
        write_timeline(
            Timeline(timeline(("A", 0, 1, label)), path.parent / "a.wav", 2), path, **options
        )
        assert label in path.read_text()

    return write


def test_an_empty_file_and_our_own_are_replaced(path, write):
    path.touch()
    write("first")
    write("second")


@pytest.mark.parametrize("ours_at_first", [False, True])
def test_a_persons_work_is_replaced_only_by_force(path, write, ours_at_first):
    if ours_at_first:
        write("first")
    work = path.read_text().replace("first", "fixed") if ours_at_first else "0\t1\tmine\n"
    path.write_text(work)
    for attempt in (lambda: check_timeline_path(path), lambda: write("second")):
        with pytest.raises(OutburstError, match=f"{path.name} exists.*--force"):
            attempt()
    assert path.read_text() == work
    check_timeline_path(path, force=True)
    write("second", force=True)
    write("third")


def test_an_unwritable_cache_does_not_fail_the_write(tmp_path, monkeypatch, write):
    (tmp_path / "cache").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write("first")
    with pytest.raises(OutburstError, match="--force"):
        write("second")
