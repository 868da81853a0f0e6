import http.server
import threading

import av
import numpy as np
import pytest
import soundfile
from layouts import write_audio

from outburst.audio import RATE, decode
from outburst.audio.decode import AudioError, Part, read_parts


def tone(seconds=1.0, rate=RATE):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate)


def read(path, **part):
    return dict(read_parts(path, [Part(**part)]))[0]


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".ogg", ".webm", ".m4a", ".mp4"])
def test_every_usual_format_keeps_its_pitch_and_length(tmp_path, suffix):
    samples = read(write_audio(tmp_path / f"a{suffix}", tone(rate=44_100), 44_100))
    assert len(samples) == pytest.approx(RATE, abs=800)
    assert np.abs(np.fft.rfft(samples, RATE)).argmax() == 440


def test_a_browsers_webm_with_no_duration_decodes_under_the_name_wav(tmp_path):
    frame = av.AudioFrame.from_ndarray(tone()[None].astype("f"), "flt", "mono")
    frame.sample_rate = RATE
    with av.open(str(tmp_path / "a.wav"), "w", format="webm", options={"live": "1"}) as media:
        track = media.add_stream("libopus", rate=48_000, layout="mono")
        media.mux(track.encode(frame) + track.encode(None))
    assert len(read(tmp_path / "a.wav")) == pytest.approx(RATE, abs=400)


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    with soundfile.SoundFile(tmp_path / "a.wav", "w", RATE, 1) as file:
        file.title = "cafX"
        file.write(tone())
    (tmp_path / "a.wav").write_bytes((tmp_path / "a.wav").read_bytes().replace(b"cafX", b"caf\xe9"))
    assert len(read(tmp_path / "a.wav")) == RATE


def test_stereo_gives_the_mean_or_the_named_channel(tmp_path):
    path = write_audio(tmp_path / "a.wav", np.stack([0 * tone(), tone()]))
    np.testing.assert_allclose(read(path), tone() / 2, atol=1e-4)
    np.testing.assert_allclose(read(path, channel=1), tone(), atol=1e-4)


def test_parts_are_cut_to_the_sample_across_blocks(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 25 * RATE)
    parts = [Part(start=19), Part(start=9.5, end=10.5), Part(start=9, end=21)]
    found = dict(read_parts(write_audio(tmp_path / "a.wav", noise), parts))
    for index, part in enumerate(parts):
        expected = noise[part.first_sample : part.stop_sample]
        np.testing.assert_allclose(found[index], expected, atol=1e-4)


def test_a_playlist_cannot_open_another_file_or_an_address(tmp_path):
    asked = []

    class Listener(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    write_audio(tmp_path / "private.wav", tone())
    with http.server.HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a.mp3"
        playlists = {
            "a.wav": "ffconcat version 1.0\nfile private.wav\n",
            "b.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n",
        }
        for name, text in playlists.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(AudioError, match="unreadable"):
                read(tmp_path / name)
        server.shutdown()
    assert not asked


def test_audio_past_the_limits_is_refused(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "wide.wav", np.zeros((100, 65)), RATE)
    with pytest.raises(AudioError, match=r"channels|unreadable"):
        read(tmp_path / "wide.wav")
    monkeypatch.setattr(decode, "MAX_HOURS", 1 / 3600)
    with pytest.raises(AudioError, match="longer than"):
        read(write_audio(tmp_path / "long.flac", tone(30)))


def test_nan_samples_and_a_cut_off_flac_are_named(tmp_path):
    soundfile.write(tmp_path / "nan.wav", np.full(RATE, np.nan), RATE, "FLOAT")
    with pytest.raises(AudioError, match="NaN"):
        read(tmp_path / "nan.wav")
    soundfile.write(path := tmp_path / "cut.flac", tone(5), RATE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(AudioError, match=r"cut\.flac"):
        read(path)


def write_stamped(path, codec, shift):
    """Four seconds of tone, whose packets' times in seconds are moved by `shift`."""
    frame = av.AudioFrame.from_ndarray(tone(4, 48_000)[None].astype("f"), "flt", "mono")
    frame.sample_rate, frame.pts = 48_000, 0
    with av.open(str(path), "w") as media:
        track = media.add_stream(codec, rate=48_000, layout="mono")
        for packet in track.encode(frame) + track.encode(None):
            packet.pts = packet.dts = packet.pts + round(48_000 * shift(packet.pts / 48_000))
            media.mux(packet)
    return path


@pytest.mark.parametrize(("name", "codec"), [("a.webm", "libopus"), ("a.mp4", "aac")])
def test_a_dropout_stays_as_silence_so_that_later_times_are_right(tmp_path, name, codec):
    samples = read(write_stamped(tmp_path / name, codec, lambda time: 2 * (time > 2)))
    assert len(samples) == pytest.approx(6 * RATE, abs=800)
    loud = [samples[round((second + 0.2) * RATE) :][: RATE // 2].std() > 0.1 for second in range(6)]
    assert loud == [True, True, False, False, True, True]


def test_wandering_time_stamps_add_nothing_and_a_leap_of_days_is_refused(tmp_path):
    wandering = write_stamped(tmp_path / "a.webm", "libopus", lambda time: 0.05 * (time > 2))
    assert len(read(wandering)) == pytest.approx(4 * RATE, abs=400)
    with pytest.raises(AudioError, match="longer than"):
        read(write_stamped(tmp_path / "b.webm", "libopus", lambda time: 1e6 * (time > 2)))


def test_padding_after_an_mp3_and_two_joined_ones_decode(tmp_path):
    content = write_audio(path := tmp_path / "a.mp3", tone(2)).read_bytes()
    for tail, seconds in ((bytes(2000), 2), (content, 4)):
        path.write_bytes(content + tail)
        assert len(read(path)) / RATE == pytest.approx(seconds, abs=0.3)


def test_a_wav_that_is_cut_short_is_named_unless_it_states_no_length(tmp_path):
    content = write_audio(path := tmp_path / "a.wav", tone(3)).read_bytes()[:32_078]
    path.write_bytes(content)
    with pytest.raises(AudioError, match="cut short"):
        read(path)
    size = content.index(b"data") + 4
    path.write_bytes(b"RIFF" + b"\xff" * 4 + content[8:size] + b"\xff" * 4 + content[size + 4 :])
    assert len(read(path)) == pytest.approx(RATE, abs=40)


def test_a_git_lfs_pointer_says_what_to_run(tmp_path):
    (tmp_path / "a.wav").write_text("version https://git-lfs.github.com/spec/v1\nsize 9\n")
    with pytest.raises(AudioError, match="git lfs pull"):
        read(tmp_path / "a.wav")


def write_tracks(path, codec, tracks, rate=44_100):
    with av.open(str(path), "w") as media:
        streams = [media.add_stream(codec, rate=rate, layout="mono") for _ in tracks]
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].astype("f"), "fltp", "mono")
            frame.sample_rate = RATE
            media.mux(stream.encode(frame) + stream.encode(None))
    return path


def test_a_second_sound_track_is_a_second_channel(tmp_path):
    path = write_tracks(tmp_path / "a.mov", "aac", [0 * tone(), tone()])
    assert read(path, channel=0).std() < 0.01 < 0.3 < read(path, channel=1).std()


@pytest.mark.parametrize(("name", "codec"), [("a.flv", "libmp3lame"), ("a.mpg", "mp2")])
def test_older_video_formats_decode(tmp_path, name, codec):
    samples = read(write_tracks(tmp_path / name, codec, [tone()]))
    assert np.abs(np.fft.rfft(samples, RATE)).argmax() == 440


def test_an_mp3_may_change_its_rate(tmp_path):
    parts = [
        write_tracks(tmp_path / "a.mp3", "libmp3lame", [tone(2)], r).read_bytes()
        for r in (RATE, 44_100)
    ]
    (tmp_path / "a.mp3").write_bytes(b"".join(parts))
    assert len(read(tmp_path / "a.mp3")) / RATE == pytest.approx(4, abs=0.3)
