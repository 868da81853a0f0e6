"""Commands about a project."""

import importlib
import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from outburst.base.errors import OutburstError
from outburst.base.interrupts import stopping_at_once
from outburst.cli.options import Channel, Classes, Targets, sources

app = Typer()


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where the project goes.")],
    clips: Annotated[Path | None, Option(help="A manifest or folder of labelled clips.")] = None,
    targets: Targets = "",
    bursts: Annotated[
        Path | None, Option(help="A manifest of rated recordings, or RECOLA.")
    ] = None,
    recipe: Literal["fast", "paper"] = "fast",
    classes: Classes = "",
    channel: Channel = None,
) -> None:
    """Make a git and DVC project. With no corpus, it runs a synthetic demo."""
    from outburst.base.tasks import Task
    from outburst.corpora.source import Sources
    from outburst.project import scaffold

    if not (clips or bursts) and (targets or classes or channel):
        raise OutburstError("--targets, --classes and --channel need --clips or --bursts.")
    corpora: dict[Task, Sources] = {}
    if clips:
        corpora["clips"] = sources([clips], targets=targets, classes=classes, channel=channel)
    if bursts:
        corpora["bursts"] = sources([bursts], targets="" if clips else targets, channel=channel)
    scaffold.init(folder, corpora, recipe=recipe)
    print(f"Ready: cd {shlex.quote(str(folder))} && dvc repro")


@app.command()
def store(
    free: Annotated[bool, Option("--free", help="Delete what the workspace does not use.")] = False,
) -> None:
    """Show the space that the feature store takes, or free it."""
    from outburst.base.workspace import Project
    from outburst.store.cache import Store

    project = Project()
    _ = project.params  # only a project has a store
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
