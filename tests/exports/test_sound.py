import base64
import io

import numpy as np
import soundfile

from outburst.audio import RATE
from outburst.exports.sound import data_uri
from outburst.exports.waveform import Waveform


def test_a_clip_is_small_and_keeps_its_length_and_timing():
    samples = np.zeros(2 * RATE)
    samples[RATE] = 0.9
    mp3 = base64.b64decode(data_uri(samples).partition(",")[2])
    heard, rate = soundfile.read(io.BytesIO(mp3))
    assert abs(len(heard) / rate - 2) < 0.002
    assert abs(np.abs(heard).argmax() / rate - 1) < 0.002
    assert len(mp3) < 10_000


def test_the_waveform_is_the_same_however_the_blocks_fall():
    samples = np.random.default_rng(0).normal(size=(1, RATE))
    whole, parted = Waveform(1), Waveform(1)
    list(whole.follow([samples]))
    passed = list(parted.follow(np.hsplit(samples, [7, 100, 5001])))
    assert np.array_equal(np.hstack(passed), samples)
    assert len(whole.heights()[0]) == 100
    assert parted.heights() == whole.heights()
