"""Commands about corpora."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from outburst.cli.options import Channel, Classes, Targets, source

app = Typer()


@app.command()
def check(
    corpus: Annotated[Path | None, Argument(help="A manifest or corpus folder.")] = None,
    targets: Targets = "",
    classes: Classes = "",
    channel: Channel = None,
) -> None:
    """Look over a corpus, or this project's, and list all its problems."""
    from outburst.base.workspace import Project
    from outburst.corpora.describe import describe
    from outburst.corpora.layouts.detect import guess_task
    from outburst.corpora.read import read_corpus
    from outburst.corpora.source import Source
    from outburst.corpora.splits.rule import SplitRule
    from outburst.project.params import read_params

    if corpus:
        given = source(corpus, targets, classes, channel)
        print(describe(read_corpus(guess_task(corpus), given, SplitRule(), root=Path(), memo=None)))
        return
    project = Project()
    rule = read_params(project).split
    for task in project.tasks:
        given = project.section(f"{task}.corpus", Source)
        print(describe(read_corpus(task, given, rule, root=project.home, memo=project.memo)), "\n")


@app.command()
def get_emogator(folder: Annotated[Path, Argument(help="A new folder.")]) -> None:
    """Download all of EmoGator (Apache-2.0, about 600 MB)."""
    from outburst.corpora.layouts import download

    download.get_emogator(folder)
