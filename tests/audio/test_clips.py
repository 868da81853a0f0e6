import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import voice

from outburst.audio import RATE
from outburst.audio.augment import shift_and_warp
from outburst.audio.clips import (
    Augmentation,
    ClipAudio,
    augmented_copy,
    prepare,
    window,
    window_spans,
)
from outburst.audio.degrade import degraded_copy, over_telephone, with_noise

TONE = np.sin(2 * np.pi * 400 * np.arange(RATE) / RATE).astype(np.float32)


def test_a_clip_is_trimmed_and_levelled_whatever_its_gain():
    quiet, loud = (prepare(np.pad(TONE * gain, RATE), ClipAudio()) for gain in (0.01, 3.0))
    assert len(quiet) == RATE
    assert np.abs(quiet.astype(int) - loud).max() <= 1
    assert 20 * np.log10(loud.max() / 32768) == pytest.approx(-3, abs=0.01)


def test_padding_goes_on_the_left():
    padded = window(prepare(TONE, ClipAudio()), 0, RATE, ClipAudio(pad=True))
    assert len(padded) == 3.5 * RATE
    assert not padded[:-RATE].any() and padded[-100:].any()


@given(st.integers(2, 20 * RATE))
def test_windows_cover_every_sample_of_a_clip(length):
    covered = np.zeros(length, bool)
    for start, stop in window_spans(np.resize([9000, -9000], length), ClipAudio()):
        assert stop - start == min(length, 3.5 * RATE)
        covered[start:stop] = True
    assert covered.all()


@pytest.mark.parametrize(("cents", "tempo"), [(300, 1), (-300, 1.2), (0, 0.8), (137, 0.93)])
def test_pitch_and_tempo_change_independently(cents, tempo):
    changed = shift_and_warp(TONE, cents=cents, tempo=tempo)
    assert len(changed) == round(RATE / tempo)
    pitch = np.abs(np.fft.rfft(changed, 4 * RATE)).argmax() / 4
    assert pitch == pytest.approx(400 * 2 ** (cents / 1200), rel=0.005)


def test_a_copy_follows_its_seed():
    clip = prepare(TONE, ClipAudio())
    first, again, other = (
        augmented_copy(clip, ClipAudio(), Augmentation(), np.random.default_rng(seed))
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_the_papers_rule_cuts_inner_silences_too():
    sound = np.concatenate([TONE, np.zeros(RATE), TONE])
    assert [len(prepare(sound, ClipAudio(pauses=p))) / RATE for p in ("keep", "cut")] == [3, 2]


def test_the_detector_finds_a_clips_ends_in_noise_where_the_level_cannot():
    sound = np.pad(laugh := voice("laugh", 1.2), 3 * RATE)
    noisy = with_noise(sound, np.random.default_rng(0).normal(size=len(sound)), 12, laugh.var())
    assert len(prepare(noisy, ClipAudio())) == len(noisy)
    assert len(prepare(noisy, ClipAudio(trim="voice"))) / RATE == pytest.approx(1.25, abs=0.25)


def test_a_sound_that_is_no_voice_is_trimmed_by_its_level():
    hiss = np.pad(np.random.default_rng(0).normal(0, 0.1, RATE), RATE)
    assert len(prepare(hiss, ClipAudio(trim="voice"))) == RATE


def test_the_telephone_keeps_only_its_band():
    spectrum = np.abs(np.fft.rfft(over_telephone(np.random.default_rng(0).normal(size=RATE))))
    assert spectrum[500:3000].mean() > 20 * max(spectrum[:100].mean(), spectrum[5000:].mean())


def test_a_degraded_copy_follows_its_seed_and_takes_the_given_noise():
    clip, whine = prepare(TONE, ClipAudio()), [np.sin(2 * np.pi * 1500 * np.arange(RATE) / RATE)]

    def copies(noises):
        return [
            degraded_copy(clip, ClipAudio(), noises, np.random.default_rng(n)) for n in range(12)
        ]

    assert all(map(np.array_equal, copies([]), copies([]), strict=True))
    made, given = (sum(np.abs(np.fft.rfft(c, RATE))[1500] for c in copies(n)) for n in ([], whine))
    assert given > 10 * made
