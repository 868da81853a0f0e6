import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
from outburst.audio.voiced import sounding, stretches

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


def test_voiced_stretches_skip_noise_and_clicks_and_fit_a_window():
    power = np.full(3000, 1e-6)
    power[200:300] = power[500:502] = power[1000:2000] = 1e-2
    found = stretches(power, sounding(power), 3.5)
    assert found[0] == (1.95, 3.05)
    assert (found[1][0], found[-1][1]) == (9.95, 20.05)
    assert all(0 < end - start <= 3.5 for start, end in found)
