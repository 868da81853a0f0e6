import pandas as pd
import pytest
from browser import open_page
from projects import change, computed, copy_project, make_project, metrics, run_stages

from outburst.reporting.typeset import latex

HOSTILE = '=<script>alert(1)</script> $x^$ "&'


def test_the_report_shows_both_tasks_and_holds_no_audio(trained):
    with open_page(trained / "reports/index.html") as page:
        assert f"{metrics(trained)['mean_ccc']:.3f}" in page.locator(".score").first.inner_text()
        assert page.locator("#bursts .score").count() == 4
        assert page.locator("#clips img").count() == 4  # confusion, two scatters and the curves
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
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
    trained, tmp_path, capsys
):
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
    assert len(models) == 9 and models["mean CCC"].nunique() > 5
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
