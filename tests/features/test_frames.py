import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from projects import WHISPER

from outburst.audio import RATE
from outburst.features.egemaps import Egemaps
from outburst.features.extractor import FrameExtractor
from outburst.features.frames import FRAME, frame_count, stream_frames
from outburst.features.speech import Speech


class Sampler(FrameExtractor):
    piece_frames = 7
    margin_frames = 2


class Pausing(Sampler):
    @property
    def cuts_at_pauses(self):
        return True


@pytest.mark.parametrize("seconds", [0.01, 3, 16, 70])
def test_pieces_between_pauses_cover_every_frame_however_the_sound_arrives(seconds):
    sound = np.random.default_rng(0).normal(size=round(seconds * RATE)).astype(np.float32)
    sound[5 * RATE : 45 * RATE] = 0

    def frames(blocks):
        pieces = np.array_split(sound, blocks)
        return [*stream_frames(pieces, Pausing(kind="x"), lambda all: [p[::FRAME] for p in all])]

    assert [len(each) for each in frames(1)] == [len(each) for each in frames(23)]
    np.testing.assert_allclose(np.hstack(frames(23)), np.pad(sound, (0, 1))[::FRAME], atol=0.2)


@given(st.integers(1, 30 * FRAME), st.integers(1, 9))
def test_frame_n_is_sample_640_n_for_any_length_and_blocks(length, blocks):
    sound = np.arange(1, length + 1, dtype=np.float32)
    stretches = stream_frames(
        np.array_split(sound, blocks),
        Sampler(kind="sampler"),
        lambda pieces: [piece[::FRAME] for piece in pieces],
    )
    frames = np.concatenate(list(stretches))
    assert len(frames) == frame_count(length)
    assert np.array_equal(frames, np.pad(sound, (0, 1))[::FRAME])


@pytest.mark.parametrize("name", ["egemaps", WHISPER, "hubert-as-large"])
@pytest.mark.parametrize("second", [4, 30, 32])  # two of them on the border between pieces
def test_a_sound_shows_in_the_frames_at_its_own_time(name, second, small_encoders):
    speech = Speech(model=small_encoders.get(name, name), layers=(0,))
    extractor = (Egemaps() if name == "egemaps" else speech).pinned().for_frames()
    quiet = np.random.default_rng(0).normal(0, 1e-2, (second + 3) * RATE).astype(np.float32)
    loud = quiet.copy()
    around = slice(round((second - 0.3) * RATE), round((second + 0.3) * RATE))
    loud[around] += 0.03 * np.sin(np.arange(len(loud[around])) * 0.12)
    encode = extractor.load_frames("cpu")
    a, b = (np.concatenate([*stream_frames([s], extractor, encode)]) for s in (quiet, loud))
    change = np.abs(a.astype(float) - b).reshape(len(a), -1)
    change = change[:, 10] if name == "egemaps" else change.mean(axis=1)  # 10 is mean loudness
    changed = np.flatnonzero(change > change.max() / 2)
    assert (changed[0] + changed[-1]) / 2 == pytest.approx(25 * second, abs=1)
