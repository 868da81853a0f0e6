"""The timeline's page in a real browser."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from browser import open_page
from playwright.sync_api import expect

from outburst.audio import RATE
from outburst.exports.sound import data_uri
from outburst.exports.timeline import Timeline, write_timeline

# Keeps what the player sends to the loudspeaker.
LISTEN = """() => {
  const context = new AudioContext({sampleRate: 16000});
  const tap = context.createScriptProcessor(2048, 1, 1);
  window.heard = [];
  tap.onaudioprocess = (event) => heard.push(...event.inputBuffer.getChannelData(0));
  context.createMediaElementSource(document.querySelector("audio")).connect(tap);
  tap.connect(context.destination);
}"""
STOPPED = "document.querySelector('audio').paused && document.querySelector('audio').played.length"


def tone(hertz, seconds):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


def make_page(folder, table, samples, name="talk.wav", **more):
    soundfile.write(folder / name, samples, RATE)
    write_timeline(Timeline(table, folder / name, len(samples) / RATE, **more), folder / "t.html")
    return folder / "t.html"


def pitches(heard):
    """The pitch of each 10 ms that is not silent."""
    frames = np.reshape(heard[: len(heard) // 160 * 160], (-1, 160))
    return np.abs(np.fft.rfft(frames[frames.std(axis=1) > 0.2])).argmax(axis=1) * 100


def test_a_click_plays_just_that_segment_late_in_a_recording(tmp_path, timeline):
    parts = [np.zeros(299 * RATE), tone(500, 1), tone(1000, 0.2), tone(2000, 0.3), tone(3000, 2)]
    table = timeline(("Ann", 1, 9, "early"), ("Ann", 300, 300.5, "late"))
    with open_page(make_page(tmp_path, table, np.concatenate(parts))) as page:
        page.evaluate(LISTEN)
        page.locator(".segment", has_text="late").click()
        page.wait_for_function(STOPPED)
        page.wait_for_function(f"heard.length > {page.evaluate('heard.length') + 4096}")
        heard = pitches(page.evaluate("heard"))
        stopped = page.evaluate("document.querySelector('audio').currentTime")
    assert (heard == 500).sum() <= 4
    assert (heard == 1000).sum() == pytest.approx(20, abs=2)
    assert (heard == 2000).sum() == pytest.approx(30, abs=2)
    # A busy machine may be late to stop.
    assert 300.49 < stopped < 300.75


def test_the_keyboard_chooses_and_plays_and_zoom_keeps_the_times(tmp_path, timeline):
    table = timeline(
        ("Ann", 1, 2, "one"),
        ("Ann", 1.5, 3, "two"),
        ("Bo", 0, 0.5, "three"),
        ("Bo", 2, 2.3, "four"),
        score=[None, 0.25, None, None],
    )
    with open_page(make_page(tmp_path, table, tone(500, 20))) as page:
        page.keyboard.press("ArrowRight")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#facts dt")).to_have_text(["voice", "score"])
        expect(page.locator("#facts dd")).to_have_text(["Ann", "0.25"])
        page.keyboard.press("ArrowDown")
        expect(page.locator("#label")).to_have_text("four")
        expect(page.locator("#facts dt")).to_have_text(["voice"])
        page.keyboard.press("Enter")
        page.wait_for_function(STOPPED)
        assert 1.9 < page.evaluate("document.querySelector('audio').played.start(0)") <= 2

        def box(label):
            return page.locator(".segment", has_text=label).bounding_box()

        before = box("one")
        assert box("two")["y"] >= before["y"] + before["height"]
        page.get_by_label("Zoom in").click()
        second = box("one")["width"]
        assert second == pytest.approx(2 * before["width"], abs=1)
        assert box("four")["x"] - box("one")["x"] == pytest.approx(second, abs=1)
        assert (
            0.28 < (page.locator("#cursor").bounding_box()["x"] - box("four")["x"]) / second < 0.6
        )


def test_odd_names_stay_text(tmp_path, timeline, odd_texts):
    name = "=<img src=x onerror=alert(1)> \"$(x)\" 'a'.wav"
    table = timeline(*((text, 0, 1, text) for text in odd_texts), **{odd_texts[3]: odd_texts})
    with open_page(make_page(tmp_path, table, tone(500, 1), name)) as page:
        assert page.locator("h1").text_content() == name
        assert page.locator(".name").all_text_contents() == odd_texts
        assert page.locator(".segment").all_text_contents() == odd_texts
        page.locator(".segment").nth(4).click()
        assert page.locator("#facts dt").last.text_content() == odd_texts[3]
        assert page.locator("#facts dd").last.text_content() == odd_texts[4]
        assert page.locator("img").count() == 0


def test_a_page_without_segments_still_plays(tmp_path, timeline):
    with open_page(make_page(tmp_path, timeline(), np.zeros(RATE // 4), silent=True)) as page:
        expect(page.locator(".note")).to_have_text("This recording is silent.")
        expect(page.locator("#summary")).to_contain_text("no segments")
        page.get_by_role("button", name="Play").click()
        page.wait_for_function("document.querySelector('audio').ended")


def test_clips_play_from_their_data_uris(tmp_path):
    clips = [tone(500, 1), tone(500, 0)]
    (tmp_path / "t.html").write_text("".join(f'<audio src="{data_uri(c)}"></audio>' for c in clips))
    play = "all => Promise.all(all.map(audio => audio.play().then(() => audio.duration)))"
    with open_page(tmp_path / "t.html") as page:
        assert page.locator("audio").evaluate_all(play) == pytest.approx([1, 0.1], abs=0.08)


def test_the_browser_check_reports_a_faulty_page(tmp_path):
    (tmp_path / "t.html").write_text("<script>console.error('a'); alert('b'); c()</script>")
    complaints = r"(?s)console error: a.*dialog: b.*page error: c"
    with pytest.raises(AssertionError, match=complaints), open_page(tmp_path / "t.html"):
        pass


NOW = "document.querySelector('audio').currentTime"


def test_the_legend_shows_every_label_filters_and_steps(tmp_path, timeline):
    names = [f"feeling {chr(97 + n % 26)}{n // 26}" for n in range(30)] * 2
    table = timeline(*(("A", 2 * n, 2 * n + 1, name) for n, name in enumerate(names)))
    with open_page(make_page(tmp_path, table, np.zeros(120 * RATE))) as page:
        colours = "all => all.map(each => getComputedStyle(each).backgroundColor)"
        assert len(set(page.locator("#legend i").evaluate_all(colours))) == 30
        assert page.locator(".segment").first.evaluate("e => e.scrollWidth <= e.clientWidth")
        page.locator("#legend button", has_text="feeling t0").click()
        assert (page.locator(".segment:visible").count(), page.evaluate(NOW)) == (2, 38)
        page.keyboard.press("n")
        assert page.evaluate(NOW) == 98
        for _ in range(3):
            page.get_by_label("Zoom in").click()
        expect(page.locator("[aria-current]")).to_be_in_viewport()
        page.keyboard.press("Shift+ArrowLeft")
        assert page.evaluate(NOW) == 93
        page.locator("#overview").click()
        page.get_by_role("button", name="Play").click()
        page.wait_for_function(f"{NOW} > 60.2")
        assert page.evaluate(NOW) < 65


def test_ratings_are_curves_and_details_are_few(tmp_path, timeline):
    chances = {f"mood_p_{name}": n / 10 for n, name in enumerate("abcde")}
    table = timeline(("A", 0, 1, "e 0.40"), text="Oh no", joy_pred=0.5, mood_pred="e", **chances)
    curves = pd.DataFrame({"voice": "A", "attribute": "joy", "time": [0, 0.2], "value": 0.5})
    with open_page(
        make_page(tmp_path, table, tone(500, 1), curves=curves, models=("mine",))
    ) as page:
        assert page.get_by_role("img", name="A joy").count() == 1
        page.locator(".segment", has_text="Oh no").click()
        expect(page.locator("#facts dd")).to_have_text(
            ["A", "Oh no", "0.50", "e 40%, d 30%, c 20%"]
        )
        expect(page.locator("#models")).to_contain_text("mine")


def test_a_page_of_one_channel_holds_nothing_of_the_other(tmp_path, timeline):
    both = np.stack([tone(500, 1), tone(2000, 1)], axis=1)
    with open_page(make_page(tmp_path, timeline(("A", 0, 1, "a")), both, channels=(0,))) as page:
        page.evaluate(LISTEN)
        page.locator(".segment").click()
        page.wait_for_function(STOPPED)
        spectrum = np.abs(np.fft.rfft(page.evaluate("heard"), 2 * RATE))
    assert spectrum[990:1010].max() > 100 * spectrum[3990:4010].max()
