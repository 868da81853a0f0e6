"""Runs every time: checks settings and corpora, and notes what the other stages depend on."""

import json

from outburst.base.progress import say
from outburst.base.tasks import task_module
from outburst.base.workspace import Project
from outburst.corpora.describe import describe_briefly
from outburst.corpora.read import read_corpus
from outburst.corpora.source import Sources
from outburst.evaluation.results import check_columns
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.recordings import COLUMNS
from outburst.project.params import read_params
from outburst.project.stamps import code_stamp
from outburst.project.upgrade import check_format
from outburst.stages import NAMES
from outburst.store.cache import Store


def run(project: Project) -> None:
    Store(project.store).adopt(project.data())
    check_format(project)
    params, corpora = read_params(project), []
    stamps = {"report": [code_stamp("report", project.tasks)]}
    for task in project.tasks:
        source = project.section(f"{task}.corpus", Sources)
        corpus = read_corpus(task, source, params.split, root=project.home, memo=project.memo)
        corpus.write(project.data(task, "corpus"))
        recordings = corpus.items[COLUMNS].drop_duplicates("recording")
        recordings.to_parquet(project.data(task, "recordings.parquet"), index=False)
        corpora.append(corpus)
        say(f"{task}: {describe_briefly(corpus)}")

        extractors = chosen_extractors(project, task)
        needs = task_module(task, "needs").needs(project, corpus, extractors)
        needs["extract"] = [each.signature() for each in extractors.values()]
        # A model names its encoders' folders, so it is made again when they move.
        needs.setdefault("train", []).extend(getattr(e, "model", "") for e in extractors.values())
        stamps |= {f"{s}-{task}": [code_stamp(s, [task]), *needs.get(s, [])] for s in NAMES}
    check_columns(corpora, params.report.by)
    project.data("stamps").mkdir(exist_ok=True)
    for name, stamp in stamps.items():
        project.data("stamps", name).write_text(json.dumps(stamp))
