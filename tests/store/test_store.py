import errno
import fcntl
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from outburst.base.errors import OutburstError
from outburst.store import cache, shard
from outburst.store.cache import Store
from outburst.store.reader import Arrays

RECIPE = {"kind": "test"}


@pytest.fixture
def fill(tmp_path):
    """Fills a folder with two keys a shard, and returns the keys that had to be computed."""

    def fill(keys, out="out", signature=RECIPE, fail_at=None, value=None):
        done = set()

        def compute(groups):
            for group in groups:
                if fail_at in group:
                    raise KeyboardInterrupt
                done.update(group)
                yield {key: np.full((3, 2), value or ord(key), np.float32) for key in group}

        seconds = dict.fromkeys(keys, cache.SHARD_SECONDS / 2)
        store = Store(tmp_path / "store")
        store.fill(
            tmp_path / out, label="test", signature=signature, seconds=seconds, compute=compute
        )
        arrays = Arrays(tmp_path / out)
        assert [arrays.read(key)[0, 0] for key in keys] == [*map(ord, keys)]
        return "".join(sorted(done))

    return fill


def test_only_new_keys_or_recipes_are_computed(fill):
    assert [fill("abc"), fill("abc"), fill("abcd")] == ["abc", "", "d"]
    assert fill("ab", signature={"kind": "other"}) == "ab"


def test_many_short_clips_make_few_shards_which_read_without_locks(tmp_path):
    def compute(groups):
        return (dict.fromkeys(group, np.ones(3)) for group in groups)

    seconds, out = dict.fromkeys(map(str, range(1000)), 1.0), tmp_path / "out"
    Store(tmp_path).fill(out, label="test", signature={}, seconds=seconds, compute=compute)
    first, _ = out.iterdir()
    with first.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)  # HDF5 would now fail to lock, as it does on NFS
        assert Arrays(out).read("999").sum() == 3


def test_an_interruption_loses_only_the_shard_in_hand(fill):
    with pytest.raises(KeyboardInterrupt):
        fill("abcd", fail_at="d")
    assert fill("abcd") == "cd"


def test_a_key_that_left_does_not_linger_in_the_out(fill, tmp_path):
    fill("abcd")
    assert fill("acd") == ""
    held = [key for path in (tmp_path / "out").iterdir() for key in shard.open_shard(path).rows]
    assert sorted(held) == [*"acd"]


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:-1] + bytes([b[-1] ^ 1])])
def test_a_damaged_shard_is_never_read_and_alone_is_computed_again(fill, tmp_path, damage):
    fill("abcd")
    path = next((tmp_path / "out").iterdir())
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(OutburstError, match="dvc repro --force"):
        Arrays(tmp_path / "out")
    assert fill("abcd") in ("ab", "cd")


def test_two_runs_at_once_share_the_work(fill):
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(fill, ["abcdefgh"] * 2, ["one", "two"])) == ["", "abcdefgh"]


def test_a_deleted_store_refills_from_the_outs(fill, tmp_path):
    fill("abcd")
    shutil.rmtree(tmp_path / "store")
    Store(tmp_path / "store").adopt(tmp_path / "out")
    assert fill("abcde") == "e"


def test_freeing_keeps_what_is_in_use_or_unfinished(fill, tmp_path):
    fill("ab", signature={"kind": "old"})
    fill("ab")
    with pytest.raises(KeyboardInterrupt):
        fill("abcd", "next", {"kind": "next"}, fail_at="d")
    store = Store(tmp_path / "store")
    before = store.size()
    assert store.free(tmp_path / "out", dry=True) == store.free(tmp_path / "out", dry=False) > 0
    assert store.size() < before
    assert (fill("ab"), fill("abcd", "next", {"kind": "next"})) == ("", "cd")
    assert fill("ab", signature={"kind": "old"}) == "ab"


def test_an_extraction_given_up_for_another_is_freed_but_never_a_running_one(fill, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fill("abcd", signature={"kind": "given up"}, fail_at="d")
    store, freed = Store(tmp_path / "store"), []

    def compute(groups):
        for group in groups:
            yield dict.fromkeys(group, np.ones(3))
            fill("ab")
            freed.append(store.free(tmp_path / "out", dry=False))

    seconds = dict.fromkeys("abcd", cache.SHARD_SECONDS / 2)
    store.fill(tmp_path / "running", label="test", signature={}, seconds=seconds, compute=compute)
    assert freed[0] > 0 and freed[1] == 0
    assert len(list((tmp_path / "running").iterdir())) == 2


def test_a_full_disk_leaves_no_part_of_a_shard(fill, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    fill("ab")
    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space.*\.h5"):
        patch.setattr(os, "fsync", full)
        fill("abcd")
    assert len(list((tmp_path / "store").glob("*.h5*"))) == 1
    assert fill("abcd") == "cd"


def test_an_extraction_that_cannot_fit_is_refused_at_the_start(fill, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=100)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    with pytest.raises(OutburstError, match="Make room"):
        fill("abcdefgh")
    assert not list((tmp_path / "store").glob("*.h5"))


def test_no_infinite_feature_is_stored(fill):
    with pytest.raises(OutburstError, match="NaN or infinite"):
        fill("a", value=np.inf)
