"""Commands about a project."""

import importlib
import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from outburst.base.errors import OutburstError
from outburst.base.interrupts import stopping_at_once
from outburst.cli.options import AllowLeaks, Channel, Classes, NoSpeakers, Pattern, Targets, sources

app = Typer()


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where the project goes.")],
    clips: Annotated[
        list[Path] | None,
        Option(help="A manifest, folder or description of labelled clips; repeatable."),
    ] = None,
    targets: Targets = "",
    bursts: Annotated[
        list[Path] | None, Option(help="A manifest of rated recordings, or RECOLA; repeatable.")
    ] = None,
    recipe: Literal["fast", "paper"] = "fast",
    classes: Classes = "",
    channel: Channel = None,
    pattern: Pattern = None,
    no_speakers: NoSpeakers = False,
    allow_leaks: AllowLeaks = False,
) -> None:
    """Make a git and DVC project. With no corpus, it runs a synthetic demo."""
    from outburst.base.tasks import Task
    from outburst.corpora.source import Sources
    from outburst.corpora.splits.rule import SplitRule
    from outburst.project import scaffold

    if not (clips or bursts) and (targets or classes or channel or pattern):
        raise OutburstError(
            "--targets, --classes, --channel and --pattern need --clips or --bursts."
        )
    corpora: dict[Task, Sources] = {}
    first = {"targets": targets, "pattern": pattern}
    if clips:
        corpora["clips"] = sources(clips, classes=classes, channel=channel, **first)
    if bursts:
        corpora["bursts"] = sources(bursts, channel=channel, **({} if clips else first))
    rule = SplitRule(no_speakers=no_speakers, allow_leaks=allow_leaks)
    scaffold.init(folder, corpora, recipe=recipe, rule=rule)
    print(f"Ready: cd {shlex.quote(str(folder))} && dvc repro")


@app.command()
def upgrade() -> None:
    """Bring this project up to date, and show what changed."""
    from outburst.base.workspace import Project
    from outburst.project import upgrade

    print(upgrade.upgrade(Project()))


@app.command()
def repair() -> None:
    """Mend this project after a kill that fell within DVC's own write."""
    from outburst.base.workspace import Project
    from outburst.project import upgrade

    print(upgrade.repair(Project()))


@app.command()
def store(
    free: Annotated[bool, Option("--free", help="Delete what the workspace does not use.")] = False,
) -> None:
    """Show the space that the feature store takes, or free it."""
    from outburst.base.workspace import STORE, Project
    from outburst.store.cache import Store

    project = Project()
    if free and project.store != project.home / STORE:
        raise OutburstError(
            f"{project.store} may serve other projects, whose shards would be lost. Delete it "
            "instead: each project refills it from its own data/ with no encoding."
        )
    kept = Store(project.store)
    total, spare = kept.size(), kept.free(project.data(), dry=not free)
    print(f"{project.store}: {total / 1e6:,.1f} MB")
    if free:
        print(f"Removed {spare / 1e6:,.1f} MB. DVC's cache shares these bytes until `dvc gc`.")
    else:
        print(f"{spare / 1e6:,.1f} MB are not used by the workspace: --free removes them.")


@app.command(hidden=True)
def stage(name: str, task: Annotated[str | None, Argument()] = None) -> None:
    """Run one stage of dvc.yaml."""
    with stopping_at_once():
        from outburst.base.workspace import Project

        importlib.import_module(f"outburst.stages.{name}").run(Project(), *filter(None, [task]))
