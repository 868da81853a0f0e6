"""Commands about corpora."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from outburst.cli.options import AllowLeaks, Channel, Classes, NoSpeakers, Pattern, Targets, sources

app = Typer()


@app.command()
def check(
    corpora: Annotated[
        list[Path] | None, Argument(help="Manifests, corpus folders or descriptions.")
    ] = None,
    targets: Targets = "",
    classes: Classes = "",
    channel: Channel = None,
    pattern: Pattern = None,
    no_speakers: NoSpeakers = False,
    allow_leaks: AllowLeaks = False,
) -> None:
    """Look over a corpus, or this project's, and list all its problems."""
    from outburst.base.workspace import Project
    from outburst.corpora.describe import describe
    from outburst.corpora.read import guess_task, read_corpus
    from outburst.corpora.source import Sources
    from outburst.corpora.splits.rule import SplitRule

    if corpora:
        given = sources(corpora, targets=targets, classes=classes, channel=channel, pattern=pattern)
        task, rule = (
            guess_task(given, Path()),
            SplitRule(no_speakers=no_speakers, allow_leaks=allow_leaks),
        )
        print(describe(read_corpus(task, given, rule, root=Path(), memo=None)))
        return
    project = Project()
    rule = project.section("split", SplitRule)
    for task in project.tasks:
        given = project.section(f"{task}.corpus", Sources)
        print(describe(read_corpus(task, given, rule, root=project.home, memo=project.memo)), "\n")


@app.command()
def get_emogator(folder: Annotated[Path, Argument(help="A new folder.")]) -> None:
    """Download all of EmoGator (Apache-2.0, about 600 MB)."""
    from outburst.corpora.layouts import download

    download.get_emogator(folder)
