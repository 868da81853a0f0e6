"""Runs every time: checks settings and corpora, and notes what the other stages depend on."""

import json

from outburst.base.progress import say
from outburst.base.workspace import Project
from outburst.corpora.describe import describe_briefly
from outburst.corpora.read import read_corpus
from outburst.corpora.source import Sources
from outburst.evaluation.results import check_columns
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.recordings import COLUMNS
from outburst.project.params import read_params
from outburst.project.stamps import code_stamp
from outburst.stages import NAMES
from outburst.store.cache import Store


def run(project: Project) -> None:
    Store(project.store).adopt(project.data())
    params = read_params(project)
    corpora = []
    for task in project.tasks:
        source = project.section(f"{task}.corpus", Sources)
        corpus = read_corpus(task, source, params.split, root=project.home, memo=project.memo)
        corpus.write(project.data(task, "corpus"))
        recordings = corpus.items[COLUMNS].drop_duplicates("recording")
        recordings.to_parquet(project.data(task, "recordings.parquet"), index=False)
        corpora.append(corpus)
        say(f"{task}: {describe_briefly(corpus)}")
    check_columns(corpora, params.report.by)

    stamps: dict[str, object] = {stage: code_stamp(stage) for stage in NAMES}
    for task in project.tasks:
        extractors = chosen_extractors(project, task)
        stamps[f"{task}-features"] = {name: each.signature() for name, each in extractors.items()}
        # A model names its encoders' folders, so it is made again when they move.
        folders = [getattr(each, "model", "") for each in extractors.values()]
        stamps[f"{task}-model"] = folders + getattr(params, task).head_needs(project, extractors)
    project.data("stamps").mkdir(exist_ok=True)
    for name, stamp in stamps.items():
        project.data("stamps", name).write_text(json.dumps(stamp))
