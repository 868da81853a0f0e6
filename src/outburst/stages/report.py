import json

import pandas as pd

from outburst.evaluation.results import Results
from outburst.extraction.preprocess import PreparedAudio, audio_settings
from outburst.files import write_whole
from outburst.project import Project
from outburst.reporting.page import Section, render_report
from outburst.reporting.settings import Report
from outburst.reporting.worst import worst_clips


def run(project: Project) -> None:
    sections = []
    for task in project.tasks:
        results = Results.read(task, project.data(task))
        scores = pd.read_parquet(project.data(task, "scores.parquet"))
        curves = pd.read_csv(project.reports(task, "curves.csv"))
        recipe = json.loads((project.model(task) / "model.json").read_bytes())
        worst = []
        if task == "clips":
            folder, audio = project.data(task, "audio"), project.section("report", Report).audio
            prepared, settings = PreparedAudio(folder), audio_settings(folder)
            worst = worst_clips(results, prepared, settings, with_audio=audio)
        sections.append(Section(results, scores, curves, recipe, worst))
    page = render_report(sections, {name: project.params[name] for name in ("train", "split")})
    write_whole(project.reports("index.html"), page.encode())
