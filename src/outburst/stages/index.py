"""Runs every time: checks settings and corpora, and notes what the other stages depend on."""

import json

from outburst.corpora.describe import describe_briefly
from outburst.corpora.read import read_corpus
from outburst.corpora.source import Source
from outburst.evaluation.results import check_columns
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.recordings import COLUMNS
from outburst.features.speech import tunable
from outburst.params import read_params
from outburst.plugins import is_plugin, plugin_digest
from outburst.progress import say
from outburst.project import Project
from outburst.stages import NAMES
from outburst.stamps import code_stamp
from outburst.store.cache import Store


def run(project: Project) -> None:
    Store(project.store).adopt(project.data())
    params = read_params(project)
    corpora = []
    for task in project.tasks:
        source = project.section(f"{task}.corpus", Source)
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
        stamps[f"{task}-features"] = {name: each.recipe() for name, each in extractors.items()}
        # A model names its encoders' folders, so it is made again when they move.
        used = [getattr(each, "model", "") for each in extractors.values()]
        stamps[f"{task}-model"] = used
        if task == "clips" and params.clips:
            head = params.clips.head
            used += [plugin_digest(head.network)] if is_plugin(head.network) else []
            if head.fine_tune:
                tunable(extractors, head.fine_tune)
    project.data("stamps").mkdir(exist_ok=True)
    for name, stamp in stamps.items():
        project.data("stamps", name).write_text(json.dumps(stamp))
