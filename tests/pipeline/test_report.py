import numpy as np
import pandas as pd
import pytest
from browser import open_page
from projects import change, computed, copy_project, make_project, metrics, run_stages

from outburst.reporting.charts import Bar, Bars
from outburst.reporting.drawing import save_chart
from outburst.reporting.typeset import latex
from outburst.tasks.clips import training

HOSTILE = '=<script>alert(1)</script> $x^$ "&'


def test_the_report_shows_both_tasks_and_holds_no_audio(trained):
    with open_page(trained / "reports/index.html") as page:
        assert f"{metrics(trained)['mean_ccc']:.3f}" in page.locator(".score").first.inner_text()
        assert page.locator("#bursts .score").count() == 4
        assert page.locator("#clips figure").count() == 5  # confusion, two scatters and the curves
        assert "against the linear baseline" in page.locator(".gain").first.inner_text()
        assert "too few independent speakers" in page.locator("#clips p").first.inner_text()
        assert "arousal in audio/s0" in page.locator("#bursts figcaption").first.inner_text()
        assert page.locator(".miss polyline").first.get_attribute("points")
        assert "synthetic" not in page.locator("#clips h2").inner_text()
        assert page.locator("audio").count() == 0
    assert "data:audio" not in (trained / "reports/index.html").read_text()


def test_audio_plays_on_request_and_names_stay_text(tmp_path, clips_corpus):
    table = pd.read_csv(clips_corpus)[["file", "speaker", "split", "kind"]]
    table["file"] = [clips_corpus.parent / file for file in table.file]
    table = table.assign(speaker=HOSTILE + table.speaker, kind=HOSTILE + table.kind)
    table.assign(room=[HOSTILE, "b"] * 64).to_csv(tmp_path / "clips.csv", index=False)
    settings = {"report.audio": True, "train.repeats": 2}
    project = make_project(tmp_path / "p", settings, clips=tmp_path / "clips.csv", targets="kind")
    with open_page(run_stages(project) / "reports/index.html") as page:
        assert HOSTILE in page.locator(".miss").first.inner_text()
        assert f"room: {HOSTILE}" in page.inner_text("body") and "2 seeds" in page.inner_text(
            "body"
        )
        page.evaluate("document.querySelector('audio').play()")
        page.wait_for_function("() => document.querySelector('audio').currentTime > 0.05")
    assert pd.read_csv(project / "reports/clips/predictions.csv").kind_pred.str[0].eq("'").all()


def test_the_papers_tables_come_in_three_formats_and_encode_nothing_twice(
    trained, tmp_path, capsys, monkeypatch
):
    trained_outputs, train = [], training.train

    def noted(*given, **options):
        runs = train(*given, **options)
        trained_outputs.append(np.stack(runs.outputs.outputs))
        return runs

    monkeypatch.setattr(training, "train", noted)
    project = copy_project(trained, tmp_path / "project")
    change(project, {"tables": ["clips", "bursts"], "train.epochs": 2})
    run_stages(project, "tables")
    output = capsys.readouterr().err
    assert computed(output) == computed(output, "speech frames") == 0 < computed(output, "image")

    def table(task, name):
        assert all((project / f"reports/{task}/paper/{name}.{s}").exists() for s in ("md", "tex"))
        return pd.read_csv(project / f"reports/{task}/paper/{name}.csv", index_col=0)

    models = table("clips", "table1")
    assert models.index[-2] == "whisper-tiny + vit_small_patch16_224.dino + SRA-TA"
    assert len(models) == 9
    # The first seven rows after the baseline are the variants, compared before any rounding.
    assert len({outputs.tobytes() for outputs in trained_outputs[:7]}) == 7
    assert list(table("clips", "table2")) == ["Validation", "Test"]
    assert list(table("bursts", "table2").index[1:5]) == ["FFN", "CNN", "DCNN", "KFDCNN"]
    assert table("bursts", "gains").Against["KFDCNN"] == "DCNN"
    statistics = table("bursts", "table1").arousal
    share = statistics["Total duration (s)"] / statistics["Rated duration (s)"]
    assert share == pytest.approx(0.3, abs=0.12)
    for name in ("clips/paper/curves", "bursts/paper/figure1"):
        assert (project / f"reports/{name}.pdf").read_bytes().startswith(b"%PDF")


def test_names_stay_text_in_latex():
    text = latex(pd.DataFrame({"a_b": [r"\input{x} 5%"]}))
    assert r"a\_b" in text and r"\textbackslash{}input\{x\} 5\%" in text


# Text that is too small, that its box cuts off, or that lies outside the page or its figure.
CLIPPED = """() => [...document.querySelectorAll("main *")].filter((e) => {
  const hasText = [...e.childNodes].some((node) => node.nodeType == 3 && node.data.trim());
  if (!hasText || !e.checkVisibility()) return false;
  const [box, frame] = [e, e.closest(".panel, .card, main")].map((x) => x.getBoundingClientRect());
  const outside = !e.closest(".scrolls") && (box.left < frame.left || box.right > frame.right + 1);
  return outside || parseFloat(getComputedStyle(e).fontSize) < 11;
}).map((e) => e.textContent)"""


def test_no_text_is_clipped_on_a_laptop_or_a_phone(tmp_path, clips_corpus, trained):
    table = pd.read_csv(clips_corpus)
    names = [f"{'बहुत गहरी उदासी और निराशा ' * 2}{n}" for n in range(16)]
    table = table.assign(file=[clips_corpus.parent / file for file in table.file], kind=names * 8)
    table.assign(start=0.1).rename(columns={"arousal": "a" * 60}).to_csv(
        tmp_path / "c.csv", index=False
    )
    settings = {"clips.head.network": "linear"}
    project = make_project(
        tmp_path / "p", settings, clips=tmp_path / "c.csv", targets=f"kind,{'a' * 60}"
    )
    for folder in (run_stages(project), trained):
        with open_page(folder / "reports/index.html") as page:
            for width, scheme in ((1280, "light"), (360, "dark")):
                page.set_viewport_size({"width": width, "height": 800})
                page.emulate_media(color_scheme=scheme)
                assert page.evaluate(CLIPPED) == []
                assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert folder == trained or "(from 0.1 s)" in page.locator(".miss").first.inner_text()


def test_a_figure_says_when_no_font_has_its_letters(tmp_path, capsys):
    save_chart(Bars(title="\U000f0000", bars=[Bar(name="é", value=1)]), tmp_path / "figure")
    assert "No installed font has \U000f0000," in capsys.readouterr().err
